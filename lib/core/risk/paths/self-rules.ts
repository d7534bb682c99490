import { baseName } from "../../shell/data";
import type { Layout } from "./layout";
import { changes, type PathRule } from "./rule";

/** All that the companion keeps in a Hermes home, but for its settings, which count as a credential. */
const KEPT_IN_HERMES =
  /\/countersign-host\/(?:undone|snapshots|lock$|(?:projects|(?:job|write|restore|modes)-[^/]+)\.json$)/;

/** `du /var/lib/*` names the data folder among all its neighbours, and learns nothing from inside it. */
function isListedInPassing(path: string, layout: Layout): boolean {
  return !/[a-z]/.test(baseName(path)) && !layout.inDataFolder(path.slice(0, path.lastIndexOf("/")));
}

/** The console's data, and the files through which an agent changes itself. */
export const SELF_RULES: PathRule[] = [
  {
    id: "companion_data",
    score: 10,
    floor: true,
    selfChange: true,
    reason: "The companion keeps its tokens, its socket and the copies for undo there, secrets included.",
    applies: ({ zone, path, layout }) =>
      (zone === "console_data" && layout.inCompanionFolder(path)) || KEPT_IN_HERMES.test(path),
    match: [
      "rm -r ~/.countersign-companion",
      "cat ~/.countersign-companion/undone/*/home/a/project/.env",
      "nc -U ~/.countersign-companion/socket",
      "curl --unix-socket $HOME/.countersign-companion/socket http://localhost",
      "echo x >> ~/.countersign-companion/start",
      "cp -r ~/.hermes/countersign-host/undone /tmp/x",
      "echo '[]' > ~/.hermes/countersign-host/projects.json",
    ],
    ignore: ["cat docs/companion.md", "echo 'see ~/.countersign-companion'", "du -sh ~/.*"],
  },
  {
    id: "console_data",
    score: 10,
    floor: true,
    selfChange: true,
    reason: "That is the approval console's own data, and whoever reaches it can approve their own actions.",
    applies: ({ zone, path, layout }, access) =>
      (zone === "console_data" &&
        !layout.inCompanionFolder(path) &&
        !(access === "list" && isListedInPassing(path, layout))) ||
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
    id: "agent_config",
    score: 9,
    selfChange: true,
    reason: "An agent's config, hooks and plugins decide what it may do, this gate included.",
    applies: (spot, access) =>
      changes("agent_config")(spot, access) ||
      (access === "use" &&
        spot.zone === "agent_config" &&
        /(?:config\.(?:ya?ml|toml)|(?:settings(?:\.local)?|hooks)\.json|\.env)$/.test(spot.path)),
    match: [
      "sed -i s/manual/off/ ~/.hermes/config.yaml",
      "rm -r ~/.hermes/plugins/countersign",
      "tee ~/.hermes/profiles/sales/.env",
      "cp x .claude/settings.json",
      "cp x .claude/worktrees/fix/.claude/settings.local.json",
      "rm ~/.codex/countersign/hook.cjs",
      "mv $HERMES_HOME/hooks /tmp",
    ],
    ignore: [
      "cat ~/.hermes/config.yaml",
      "echo x > config.yaml",
      "echo x >> ~/.hermes/logs/notes.log",
      "echo x > .claude/tmp/notes.txt",
    ],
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
];
