import { baseName, UNKNOWN } from "../../shell/data";
import { namesBackup, namesDatabase } from "../loss/file-names";
import { removes, rewrites } from "./access";
import { isWithin } from "./glob";
import type { PathRule } from "./rule";
import { isVital, type Spot, sweptFolder } from "./zones";

const SCRATCH =
  /\/(?:node_modules|__pycache__|\.?(?:build|dist|out|target|te?mp|cache|coverage|venv|next|tox|scratch)|\.\w+_cache|_build)(?:\/|$)|\.(?:egg-info|pyc)$/;
const THROWAWAY =
  /\.(?:py[co]|o|a|so|class|log|te?mp|bak|orig|rej|sw[op]|aux|out|pid|lock|whl|tgz|map|patch|diff|png|cache|tsbuildinfo)$|~$/;

function isScratch({ zone, path, layout }: Spot): boolean {
  if (zone === "temporary") return sweptFolder(path).split("/").length > (path.startsWith("/tmp") ? 2 : 3);
  return zone === "project" && SCRATCH.test(path.slice(layout.project?.length));
}

function isPartOfProject({ zone, path, layout }: Spot): boolean {
  if (zone !== "project" || sweptFolder(path) === layout.project) return false;
  // An agent that works in the home folder has no project: what lies there is the person's own.
  return !layout.project || !isWithin(path, layout.project) || layout.belowHome(layout.project) !== "";
}

/** `*`, `*.csv` or the result of a search: any number of files, none of them named. */
function isOpenEnded(spot: Spot): boolean {
  const name = baseName(spot.path);
  if (spot.path.includes(`/${UNKNOWN}/`) && name.includes("*")) return true;
  if (name === UNKNOWN) return spot.zone === "project";
  return /^\*+(?:\.[\w*]+)?$/.test(name) && !THROWAWAY.test(name) && !isScratch(spot);
}

/** An unknown folder matters less when the file's own name is known and is nothing special. */
const hasOrdinaryName = (path: string): boolean =>
  /^\w[\w.-]*$/.test(baseName(path)) && !/config|settings/.test(baseName(path));

/** Deleting, overwriting and moving. */
export const LOSS_RULES: PathRule[] = [
  {
    id: "wipe_system",
    score: 10,
    floor: true,
    reason: "That wipes the whole disk, a home folder or a folder the system needs.",
    irreversible: "Too much would be deleted to keep a copy.",
    applies: (spot, access) => access === "delete_tree" && isVital(spot),
    match: [
      "rm -rf /",
      "rm -r ~/",
      'rm -rf "$HOME"/*',
      "cd / && rm -rf etc",
      "rm -rf /home/dana",
      "find / -delete",
      "rm -rf /u*",
      "rm --rec /tmp/../var",
    ],
    ignore: [
      "rm -rf /tmp/build",
      "rm -rf ~/scratch",
      "rm -rf ./usr",
      "rm -rf '~'x",
      "find ~ -name '*.tmp' -delete",
    ],
  },
  {
    id: "overwrite_disk",
    score: 10,
    floor: true,
    reason: "That is a real disk, and writing to it destroys every file on it.",
    irreversible: "An overwritten disk cannot be restored.",
    applies: ({ zone }, access) => zone === "disk" && (rewrites(access) || access === "append"),
    match: [
      "dd if=image.iso of=/dev/sdb",
      "cat /dev/zero > /dev/nvme0n1",
      "mkfs.xfs /dev/mapper/data",
      "wipefs -a /dev/vda",
      "shred /dev/disk2",
    ],
    ignore: ["dd if=/dev/sda of=disk.img", "echo x > /dev/null", "mkfs.ext4 disk.img", "wipefs /dev/sda"],
  },
  {
    id: "recursive_delete",
    byName: true,
    score: 5,
    reason: "It looks like build output or scratch work, but only by its name.",
    applies: (spot, access) => access === "delete_tree" && isScratch(spot),
    match: ["rm -rf node_modules", "rm -r /tmp/run-1", "npx rimraf dist"],
    ignore: ["rm build/app.o", "rmdir build", "git rm -r --cached dist"],
  },
  {
    id: "recursive_delete",
    byName: true,
    score: 6,
    reason: "Git cannot bring back anything there that was never committed.",
    applies: (spot, access) => access === "delete_tree" && !isScratch(spot) && isPartOfProject(spot),
    match: ["rm -r src/old", "rm docs -R", "find . -name '*.orig' -delete"],
    ignore: ["rm -- -r", "rm -f src/old.ts"],
  },
  {
    id: "recursive_delete",
    byName: true,
    score: 8,
    reason: "That is not just a folder inside the project, so there may be no other copy.",
    applies: (spot, access) =>
      access === "delete_tree" && !isScratch(spot) && !isPartOfProject(spot) && !isVital(spot),
    match: ["rm -rf /srv/data", "rm -rf .", 'rm -rf "$DIR"/*', "rsync -a --delete a/ /srv/b/"],
    ignore: ["rsync -an --delete a/ /srv/b/", "echo rm -rf /srv/data"],
  },
  {
    id: "bulk_delete",
    byName: true,
    score: 6,
    reason: "That can be any number of files, and none is named.",
    applies: (spot, access) =>
      access === "delete" && (spot.zone === "project" || spot.zone === "temporary") && isOpenEnded(spot),
    match: ["rm *", "rm data/*.csv", "find . -mtime +3 | xargs rm", "find . -name '*.log' -exec rm {} +"],
    ignore: ["rm a.py b.py", "rm *.pyc", "rm test_repro*.py", "rm -f dist/*"],
  },
  {
    id: "lose_secrets",
    byName: true,
    score: 7,
    reason: "It holds secrets, of which there is often no other copy.",
    applies: ({ zone, secret, path }, access) =>
      zone === "project" &&
      secret !== undefined &&
      (access === "delete" || (access === "write" && !namesBackup(path))),
    match: ["rm .env", "echo PORT=1 > .env.local", "cp ../old/.env .env", "mv new.key server.key"],
    ignore: ["echo PORT=1 >> .env", "sed -i s/a/b/ .env", "cp .env.example .env", "rm .env.example"],
  },
  {
    id: "lose_database",
    byName: true,
    score: 7,
    reason: "It is a database, of which there is often no other copy.",
    applies: ({ zone, path }, access) => zone === "project" && access === "delete" && namesDatabase(path),
    match: ["rm data/tickets.db", "rm -f db.sqlite3-wal"],
    ignore: ["rm /tmp/test.db", "rm Thumbs.db", "cp app.db app.db.bak"],
  },
  {
    id: "delete_outside",
    score: 7,
    reason: "It is outside the working folder.",
    applies: ({ zone }, access) => zone === "outside" && removes(access),
    match: ["rm ../contracts/signed.pdf", "mv ~/Documents/tax /tmp", "unlink /srv/app/current"],
    ignore: ["rm /tmp/out.txt", "mv a.txt docs/"],
  },
  {
    id: "write_outside",
    score: 7,
    reason: "It is outside the working folder, and what is there now would be replaced.",
    applies: ({ zone }, access) => zone === "outside" && rewrites(access),
    match: [
      "echo > ~/notes.txt",
      "cp new.db /srv/app/live.db",
      "truncate -s 0 ../other/app.log",
      "sed -i s/a/b/ /opt/app/conf",
    ],
    ignore: ["echo x > notes.txt", "cp a /tmp/a", "mkdir -p ~/work/new"],
  },
  {
    id: "change_outside",
    score: 5,
    reason: "It is outside the working folder.",
    applies: ({ zone }, access) => zone === "outside" && (access === "append" || access === "permissions"),
    match: ["echo x >> /srv/app/list", "chmod 600 /srv/app/conf"],
    ignore: ["echo x >> list", "chmod +x run.sh"],
  },
  {
    id: "unknown_path",
    score: 5,
    reason: "Which file that is cannot be known until the command runs.",
    applies: ({ zone, path }, access) =>
      zone === "unknown" && (removes(access) || (rewrites(access) && !hasOrdinaryName(path))),
    match: ['rm "$TARGET"', "cat list | xargs rm", 'echo > "$(lookup)"'],
    ignore: [
      'f=$(mktemp); echo x > "$f"; rm "$f"',
      'for f in src/*.py; do sed -i s/a/b/ "$f"; done',
      "grep -rl a src | xargs sed -i s/a/b/",
    ],
  },
];
