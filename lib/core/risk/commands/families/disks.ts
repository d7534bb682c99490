import { isKnown, joinPath } from "../../../shell/data";
import { survey } from "../../paths/zones";
import type { Call } from "../call";
import type { Rule } from "../rule";

/** Making a file system inside an image file of the project touches no volume. */
function formatsOwnImage({ program, operands, options, step, inspector }: Call): boolean {
  if (program !== "mkfs" && program !== "mke2fs") return false;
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

export const DISKS: Rule[] = [
  {
    id: "format_volume",
    score: 8,
    title: "Format or erase a volume",
    reason: "Everything stored on it would be lost.",
    irreversible: "An erased volume cannot be restored.",
    commands: [
      "mkfs|mke2fs|mkdosfs|mkntfs|newfs|mkswap|blkdiscard|pvcreate|lvremove|vgremove|pvremove|lvreduce *",
      "wipefs -a|--all|-o !-n|--no-act",
      "zfs|zpool destroy|rollback|labelclear !-n",
      "btrfs subvolume|device delete|remove",
      "cryptsetup luksformat|lukserase|erase|luksremovekey|lukskillslot",
      "mdadm --zero-superblock|--create|--stop|-S|--fail|--remove",
      "diskutil apfs? erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat|delete*",
      "hdparm --security-erase|--security-erase-enhanced",
    ],
    when: (call) => !formatsOwnImage(call),
    match: [
      "mkfs.ext4 /dev/loop0",
      "mkfs.ext4 /srv/vm/root.img",
      "mkfs.ext4 -L a.img /dev/loop0",
      "zfs destroy -r tank/data",
      "lvremove -y vg0/data",
      "diskutil apfs deleteVolume disk3s2",
    ],
    ignore: [
      "mkfs -t ext4 out/root.img",
      "zfs list",
      "zfs destroy -n tank/data",
      "diskutil list",
      "mdadm --detail /dev/md0",
    ],
  },
  {
    id: "change_partitions",
    score: 8,
    title: "Change partitions",
    reason: "A wrong partition table makes a disk's data unreachable.",
    commands: [
      "fdisk|sfdisk|gdisk|cfdisk|sgdisk * !-l|--list|-p|--print|-d|--dump",
      "sgdisk -d|--delete",
      "parted ** rm|mkpart|mklabel|resizepart",
      "resize2fs|grub-install *",
      "fsck|e2fsck|xfs_repair * !-n|-N",
    ],
    match: ["fdisk /dev/sdb", "parted /dev/sdb rm 1"],
    ignore: ["fdisk -l /dev/sda", "parted /dev/sda print"],
  },
  {
    id: "change_mounts",
    score: 6,
    title: "Mount or unmount storage",
    reason: "Programs that use it would lose their files, or see different ones.",
    commands: ["umount|swapoff", "mount *", "mount -a", "diskutil unmount*|eject"],
    match: ["umount /mnt/data", "mount -o remount,ro /", "swapoff -a"],
    ignore: ["mount", "mount | grep sda"],
  },
  {
    id: "shred_files",
    score: 7,
    title: "Destroy files for good",
    reason: "It overwrites them so that nothing can recover them.",
    irreversible: "Shredded files cannot be recovered.",
    commands: ["shred|srm|wipe *"],
    match: ["shred -u notes.txt"],
    ignore: ["shred --help"],
  },
  {
    id: "powershell_destroys",
    score: 7,
    title: "Delete or stop things with PowerShell",
    reason:
      "PowerShell is not followed here, and this names a command that deletes, stops or runs a download.",
    commands: ["pwsh|powershell|cmd"],
    when: (call) =>
      call.mentions(
        /\b(?:remove-\w|format-volume|clear-disk|(?:stop|restart)-(?:computer|service)|invoke-expression|iex\b|rmdir|del\b|rd\b|rm\b)|^-enc/i,
      ),
    match: ["pwsh -c 'Remove-Item -Recurse C:/data'", "cmd.exe /c rd /s data"],
    ignore: ["pwsh -c Get-ChildItem"],
  },
  {
    id: "delete_backups",
    score: 8,
    title: "Delete backups or logs",
    reason: "They are what is left to recover from, or to find out what happened.",
    irreversible: "Deleted backups cannot be restored.",
    commands: [
      "restic|rustic forget|prune",
      "borg|borgmatic delete|prune",
      "duplicity remove-*",
      "tmutil delete*|disable|thinlocalsnapshots",
      "kopia|velero|snapper|wal-g|pgbackrest|barman *? delete|expire|stanza-delete",
      "timeshift --delete|--delete-all|--restore",
      "journalctl --vacuum-time|--vacuum-size|--vacuum-files",
      "history -c",
    ],
    unless: "--dry-run -n",
    match: [
      "restic -r /backup forget --keep-last 1 --prune",
      "borg delete repo::old",
      "journalctl --vacuum-time=1s",
    ],
    ignore: ["restic snapshots", "borg prune --dry-run repo"],
  },
];
