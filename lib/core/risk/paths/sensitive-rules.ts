import { isKnown } from "../../shell/data";
import { type Access, isChange, removes } from "./access";
import { changes, type PathRule } from "./rule";
import { type Spot, sweptFolder } from "./zones";

const isRead = (access: Access): boolean => access === "read" || access === "read_tree";

function holdsSecrets({ path, zone, layout }: Spot): boolean {
  const folder = sweptFolder(path);
  if (folder === "/" || layout.belowHome(folder) === "" || layout.isAboveHome(folder)) return true;
  return zone !== "project" && layout.holdsDataFolder(path);
}

/** Credentials, and files that the machine or its tools run. */
export const SENSITIVE_RULES: PathRule[] = [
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
      "cat ~/.hermes/plugins/countersign/settings.json",
      "cat ~/.claude/countersign/settings.json",
      "cat ~/.gem*/countersign/*.json",
      "grep -r csa ~/.codex/countersign",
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
      !(access === "create" && path.endsWith("/.ssh")) &&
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
    reason: "Git keeps the whole history there, or hooks that run on later commands.",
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
];
