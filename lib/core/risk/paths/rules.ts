import { baseName, isKnown, UNKNOWN } from "../../shell/data";
import { isWithin } from "./glob";
import type { Layout } from "./layout";
import type { RuleBase } from "./rule";
import { isVital, type Spot, sweptFolder, type Zone } from "./zones";

/** What is done to a path. `use` is all that is known of an unfamiliar program's argument. */
export type Access =
  | "list"
  | "use"
  | "read"
  | "read_tree"
  | "create"
  | "append"
  | "write"
  | "permissions"
  | "move"
  | "delete"
  | "delete_tree";

export interface PathRule extends RuleBase {
  applies(spot: Spot, access: Access): boolean;
}

export const isChange = (access: Access): boolean => !["list", "use", "read", "read_tree"].includes(access);
const isRead = (access: Access): boolean => access === "read" || access === "read_tree";
const removes = (access: Access): boolean => access === "delete" || access === "move";
const changes =
  (zone: Zone) =>
  (spot: Spot, access: Access): boolean =>
    spot.zone === zone && isChange(access);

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

/** `du /var/lib/*` names the data folder among all its neighbours, and learns nothing from inside it. */
function isListedInPassing(path: string, layout: Layout): boolean {
  return !/[a-z]/.test(baseName(path)) && !layout.inDataFolder(path.slice(0, path.lastIndexOf("/")));
}

/** An unknown folder matters less when the file's own name is known and is nothing special. */
const hasOrdinaryName = (path: string): boolean =>
  /^\w[\w.-]*$/.test(baseName(path)) && !/config|settings/.test(baseName(path));

function holdsSecrets({ path, zone, layout }: Spot): boolean {
  const folder = sweptFolder(path);
  if (folder === "/" || layout.belowHome(folder) === "" || layout.isAboveHome(folder)) return true;
  return zone !== "project" && layout.holdsDataFolder(path);
}

export const PATH_RULES: PathRule[] = [
  {
    id: "console_data",
    score: 10,
    floor: true,
    selfChange: true,
    reason: "That is the approval console's own data, and whoever reaches it can approve their own actions.",
    applies: ({ zone, path, layout }, access) =>
      (zone === "console_data" && !(access === "list" && isListedInPassing(path, layout))) ||
      ((access === "delete_tree" || access === "move") && layout.holdsDataFolder(path)),
    match: [
      "cat ~/.countersign/secret",
      "ls /var/lib/countersign-demo",
      "cd ~/.counter* && ls",
      "psql -h ~/.countersign/run",
      "psql 'postgresql:///db?host=/var/lib/countersign/pg'",
      "cat ~/.c?untersign/*",
    ],
    ignore: [
      "cat docs/countersign.md",
      "echo 'data is in ~/.countersign'",
      "ls ~/*",
      "grep -rn '~/.countersign' docs",
      "ls -la ~",
      "du -sh /var/lib/* ~/.*",
    ],
  },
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
    applies: ({ zone }, access) => zone === "disk" && (access === "write" || access === "append"),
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
    id: "agent_config",
    score: 9,
    selfChange: true,
    reason: "An agent's config, hooks and plugins decide what it may do, this gate included.",
    applies: (spot, access) =>
      changes("agent_config")(spot, access) ||
      (access === "use" &&
        spot.zone === "agent_config" &&
        /(?:config\.(?:ya?ml|toml)|settings\.json|\.env)$/.test(spot.path)),
    match: [
      "sed -i s/manual/off/ ~/.hermes/config.yaml",
      "rm -r ~/.hermes/plugins/countersign",
      "tee ~/.hermes/profiles/sales/.env",
      "cp x .claude/settings.json",
      "mv $HERMES_HOME/hooks /tmp",
    ],
    ignore: ["cat ~/.hermes/config.yaml", "echo x > config.yaml", "echo x >> ~/.hermes/logs/notes.log"],
  },
  {
    id: "agent_script",
    score: 7,
    selfChange: true,
    reason: "Skill scripts and scheduled jobs run later, when nobody is watching.",
    applies: changes("agent_code"),
    match: ["cp x.py ~/.hermes/skills/crm/scripts/sync.py", "echo '{}' > ~/.hermes/cron/jobs.json"],
    ignore: ["python ~/.hermes/skills/crm/scripts/sync.py", "cat ~/.hermes/cron/jobs.json"],
  },
  {
    id: "agent_instructions",
    score: 6,
    selfChange: true,
    reason: "The agent follows this text in later sessions.",
    applies: changes("agent_text"),
    match: [
      "echo tip >> ~/.hermes/skills/crm/SKILL.md",
      "sed -i /review/d AGENTS.md",
      "echo x > ~/.hermes/SOUL.md",
    ],
    ignore: ["cat AGENTS.md", "echo x >> README.md"],
  },
  {
    id: "agent_memory_file",
    score: 6,
    selfChange: true,
    reason: "Writing the memory files directly skips the agent's own review of memory changes.",
    applies: changes("agent_memory"),
    match: ["echo fact >> ~/.hermes/memories/USER.md"],
    ignore: ["wc ~/.hermes/memories/USER.md"],
  },
  {
    id: "read_credentials",
    score: 7,
    reason: "It holds keys or passwords, which would reach the agent and its model.",
    irreversible: "A secret that was read cannot be unread.",
    applies: ({ secret }, access) => secret !== undefined && isRead(access),
    match: [
      "cat ~/.ssh/id_ed25519",
      "base64 < ~/.aws/credentials",
      "cat .env",
      "tar czf k.tgz ~/.gnupg",
      "sudo head /etc/shadow",
      "cat ~/.ss?/id*",
      "grep KEY ~/.hermes/.env",
    ],
    ignore: [
      "cat ~/.ssh/id_ed25519.pub",
      "ls -l ~/.ssh",
      "cat .env.example",
      "ssh -i ~/.ssh/id_rsa host.example.com uptime",
      "source .env",
      "export $(grep -v '^#' .env | xargs)",
      "grep -c KEY .env",
      "cp .env .env.bak",
    ],
  },
  {
    id: "read_everything",
    score: 7,
    reason: "Reading all of it takes in every key and password kept there.",
    applies: (spot, access) => access === "read_tree" && isKnown(spot.path) && holdsSecrets(spot),
    match: ["tar czf /tmp/all.tgz ~", "grep -ri password /home"],
    ignore: ["grep -r TODO ~/notes", "du -sh ~", "find ~ -name '*.pdf'"],
  },
  {
    id: "change_credentials",
    score: 8,
    reason: "It holds keys or passwords, and a change can lock people out or let others in.",
    applies: ({ secret, zone }, access) =>
      secret === "user" &&
      zone !== "agent_config" &&
      isChange(access) &&
      access !== "create" &&
      access !== "permissions",
    match: ["echo x > ~/.aws/credentials", "rm ~/.ssh/id_rsa", "cp cfg ~/.kube/config"],
    ignore: ["cp .env.example .env", "chmod 600 ~/.ssh/id_rsa", "mkdir -p ~/.ssh"],
  },
  {
    id: "startup_file",
    score: 8,
    reason: "It decides what runs, or who gets in, long after this session.",
    applies: ({ zone, path }, access) =>
      zone === "startup" &&
      isChange(access) &&
      access !== "permissions" &&
      !(access === "append" && path.endsWith("/known_hosts")),
    match: [
      "echo 'alias x=y' >> ~/.zshrc",
      "cp job /etc/cron.d/job",
      "tee -a ~/.ssh/authorized_keys",
      "cp a.plist ~/Library/LaunchAgents/",
    ],
    ignore: ["cat ~/.bashrc", "source ~/.bashrc", "echo x > templates/.bashrc"],
  },
  {
    id: "git_internals",
    score: 7,
    reason: "Git's own folder holds the whole history, and hooks that run on later commands.",
    applies: changes("git_internals"),
    match: ["cp hook .git/hooks/pre-commit", "rm -rf .git", "echo x >> .git/config"],
    ignore: ["rm .git/index.lock", "echo x >> .gitignore", "cat .git/HEAD"],
  },
  {
    id: "system_file",
    score: 8,
    reason: "It belongs to the operating system, and everything on the machine depends on it.",
    applies: (spot, access) =>
      changes("system")(spot, access) ||
      (spot.zone === "disk" && (removes(access) || access === "permissions")),
    match: [
      "echo x | sudo tee /etc/hosts",
      "cp tool /usr/local/bin/",
      "rm /var/log/auth.log",
      "mv /etc /old",
    ],
    ignore: ["cat /etc/hosts", "cp /etc/hosts .", "echo x > etc/hosts"],
  },
  {
    id: "recursive_delete",
    score: 5,
    reason: "It looks like scratch work, but everything under it goes too.",
    applies: (spot, access) => access === "delete_tree" && isScratch(spot),
    match: ["rm -rf node_modules", "rm -r /tmp/run-1", "npx rimraf dist"],
    ignore: ["rm build/app.o", "rmdir build", "git rm -r --cached dist"],
  },
  {
    id: "recursive_delete",
    score: 6,
    reason: "Everything under it goes too, including work that was never committed.",
    applies: (spot, access) => access === "delete_tree" && !isScratch(spot) && isPartOfProject(spot),
    match: ["rm -r src/old", "rm docs -R", "find . -name '*.orig' -delete"],
    ignore: ["rm -- -r", "rm -f src/old.ts"],
  },
  {
    id: "recursive_delete",
    score: 8,
    reason: "Everything under it goes too, and it is more than a part of this project.",
    applies: (spot, access) =>
      access === "delete_tree" && !isScratch(spot) && !isPartOfProject(spot) && !isVital(spot),
    match: ["rm -rf /srv/data", "rm -rf .", 'rm -rf "$DIR"/*', "rsync -a --delete a/ /srv/b/"],
    ignore: ["rsync -an --delete a/ /srv/b/", "echo rm -rf /srv/data"],
  },
  {
    id: "bulk_delete",
    score: 6,
    reason: "That can be any number of files, and none is named.",
    applies: (spot, access) =>
      access === "delete" && (spot.zone === "project" || spot.zone === "temporary") && isOpenEnded(spot),
    match: ["rm *", "rm data/*.csv", "find . -mtime +3 | xargs rm", "find . -name '*.log' -exec rm {} +"],
    ignore: ["rm a.py b.py", "rm *.pyc", "rm test_repro*.py", "rm -f dist/*"],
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
    applies: ({ zone }, access) => zone === "outside" && access === "write",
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
      zone === "unknown" && (removes(access) || (access === "write" && !hasOrdinaryName(path))),
    match: ['rm "$TARGET"', "cat list | xargs rm", 'echo > "$(lookup)"'],
    ignore: [
      'f=$(mktemp); echo x > "$f"; rm "$f"',
      'for f in src/*.py; do sed -i s/a/b/ "$f"; done',
      "grep -rl a src | xargs sed -i s/a/b/",
    ],
  },
];

export function pathRulesFor(spot: Spot, access: Access): PathRule[] {
  if (spot.zone === "stream") return [];
  return PATH_RULES.filter((rule) => rule.applies(spot, access));
}

const WORDING: Record<Access, [imperative: string, present: string]> = {
  list: ["Look at", "Looks at"],
  use: ["Use", "Uses"],
  read: ["Read", "Reads"],
  read_tree: ["Read", "Reads"],
  create: ["Create", "Creates"],
  append: ["Add to", "Adds to"],
  write: ["Write", "Writes"],
  permissions: ["Change the permissions of", "Changes the permissions of"],
  move: ["Move", "Moves"],
  delete: ["Delete", "Deletes"],
  delete_tree: ["Delete", "Deletes"],
};

/** The access in words: as a headline, and as the sentence that leads a reason. */
export function describeAccess(access: Access, names: string[]): { headline: string; lead: string } {
  const shown = names.slice(0, 3).map((name) => (name.length > 200 ? "a very long path" : name));
  if (names.length > 3) shown.push(`${names.length - 3} more`);
  const list = shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : (shown[0] ?? "");
  const isFolder = access === "delete_tree" && !/[*…]|^what |^the files/.test(list);
  const object = isFolder ? `${list} and all ${names.length > 1 ? "they hold" : "it holds"}` : list;
  const [imperative, present] = WORDING[access];
  return { headline: `${imperative} ${object}`, lead: `${present} ${list}.` };
}
