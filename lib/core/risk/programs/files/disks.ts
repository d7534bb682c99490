import { baseName, derive, isKnown, joinPath } from "../../../shell/data";
import { type Behaviour, unfamiliar } from "../../commands/behaviour";
import type { Call } from "../../commands/call";
import { survey } from "../../paths/zones";
import { ALWAYS, type Programs, when } from "../program";

const onDevices =
  (writes: (call: Call) => boolean): Behaviour =>
  (call) => {
    unfamiliar(call);
    if (writes(call))
      call.touch(
        call.operands.filter(({ value }) => value.startsWith("/") || call.step.cwd === "/dev"),
        "write",
      );
  };

const diskutil: Behaviour = (call) => {
  if (!/^(?:erase|zero|random|secureerase|partitiondisk|reformat)/.test(call.words[0] ?? "")) return;
  const disks = call.operands.filter(({ value }) => /^(?:\/dev\/)?r?disk\d/.test(value));
  call.touch(
    disks.map((disk) => derive(disk, `/dev/${baseName(disk.value)}`)),
    "write",
  );
};

/** Making a file system inside an image file of the project touches no volume. */
function formatsOwnImage({ operands, options, step, inspector }: Call): boolean {
  const isOwnImage = (path: string): boolean =>
    isKnown(path) &&
    path.endsWith(".img") &&
    ["project", "temporary"].includes(
      survey(joinPath(step.cwd, path), inspector.ledger.layout, step.frame.remote !== undefined).zone,
    );
  const others = operands.filter(({ value }) => !isOwnImage(value));
  return (
    others.length < operands.length &&
    others.every((operand) => options.isDoubtful(operand) && /^\w+$/.test(operand.value))
  );
}

const PARTITIONS = "* !-l|--list|-p|--print|-d|--dump";
const erasesDevice = onDevices((call) =>
  call.mentions(/^(?:luksFormat|luksErase|erase|mklabel|mktable|format|sanitize)$/),
);

export const DISKS: Programs = {
  "mkfs mke2fs": {
    behaviour: onDevices((call) => !call.has("-n") || call.program !== "mke2fs"),
    holds: { format_volume: when("*", (call) => !formatsOwnImage(call)) },
    examples: {
      format_volume: ["mkfs.ext4 /dev/loop0", "mkfs.ext4 /srv/vm/root.img", "mkfs.ext4 -L a.img /dev/loop0"],
      passes: ["mkfs -t ext4 out/root.img"],
    },
  },
  "mkswap mkdosfs mkntfs newfs blkdiscard pvcreate": {
    behaviour: onDevices(() => true),
    holds: { format_volume: "*" },
  },
  "lvremove vgremove pvremove lvreduce": {
    holds: { format_volume: "*" },
    examples: { format_volume: ["lvremove -y vg0/data"] },
  },
  wipefs: {
    behaviour: onDevices((call) => call.has("-a", "--all", "-o", "--offset") && !call.has("-n", "--no-act")),
    holds: { format_volume: "-a|--all|-o !-n|--no-act" },
  },
  "zfs zpool": {
    holds: { format_volume: "destroy|rollback|labelclear !-n" },
    examples: {
      format_volume: ["zfs destroy -r tank/data"],
      passes: ["zfs list", "zfs destroy -n tank/data"],
    },
  },
  btrfs: { holds: { format_volume: "subvolume|device delete|remove" } },
  cryptsetup: {
    behaviour: erasesDevice,
    holds: { format_volume: "luksformat|lukserase|erase|luksremovekey|lukskillslot" },
  },
  nvme: { behaviour: erasesDevice },
  mdadm: {
    holds: { format_volume: "--zero-superblock|--create|--stop|-S|--fail|--remove" },
    examples: { passes: ["mdadm --detail /dev/md0"] },
  },
  hdparm: { holds: { format_volume: "--security-erase|--security-erase-enhanced" } },
  badblocks: { behaviour: onDevices((call) => call.has("-w")) },
  diskutil: {
    behaviour: diskutil,
    help: "",
    holds: {
      format_volume: "apfs? erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat|delete*",
      change_mounts: "unmount*|eject",
    },
    examples: { format_volume: ["diskutil apfs deleteVolume disk3s2"], passes: ["diskutil list"] },
  },
  fdisk: {
    reads: "-l|--list",
    holds: { change_partitions: PARTITIONS },
    examples: { change_partitions: ["fdisk /dev/sdb"], passes: ["fdisk -l /dev/sda"] },
  },
  "sfdisk gdisk cfdisk": { holds: { change_partitions: PARTITIONS } },
  sgdisk: {
    behaviour: onDevices((call) => call.has("-Z", "-z", "--zap-all", "--zap", "-o", "--clear")),
    holds: { change_partitions: [PARTITIONS, "-d|--delete"] },
  },
  parted: {
    behaviour: erasesDevice,
    reads: "-l|--list",
    holds: { change_partitions: "** rm|mkpart|mklabel|resizepart" },
    examples: { change_partitions: ["parted /dev/sdb rm 1"], passes: ["parted /dev/sda print"] },
  },
  "resize2fs grub-install": { holds: { change_partitions: "*" } },
  "fsck e2fsck xfs_repair": { holds: { change_partitions: "* !-n|-N" } },
  mount: {
    machineWide: true,
    reads: "$ !-a",
    holds: { change_mounts: ["*", "-a"] },
    examples: { change_mounts: ["mount -o remount,ro /"], passes: ["mount", "mount | grep sda"] },
  },
  "umount swapoff": {
    machineWide: true,
    holds: { change_mounts: ALWAYS },
    examples: { change_mounts: ["umount /mnt/data", "swapoff -a"] },
  },
};
