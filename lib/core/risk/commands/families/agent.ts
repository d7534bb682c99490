import { GUARDED } from "../../../agents/all";
import { ORIGIN } from "../../../shell/data";
import { type Call, GATE_PROCESS } from "../call";
import type { Rule } from "../rule";

const OPERATOR_COMMANDS = "token|password|connect|disconnect|host|backup|restore|service";

const namesGate = (call: Call): boolean =>
  call.program === "kill"
    ? call.args.some(({ origin }) => origin & ORIGIN.gateSearch)
    : call.mentions(GATE_PROCESS);

export const AGENT: Rule[] = [
  {
    id: "console_operator",
    score: 10,
    floor: true,
    selfChange: true,
    title: "Act as the approval console's operator",
    reason: "With that command the agent could approve its own actions or remove this gate.",
    commands: [
      `countersign|countersign.js ${OPERATOR_COMMANDS}`,
      `node|tsx|bun|deno ** countersign|countersign.js|*/countersign|*/countersign.js ** ${OPERATOR_COMMANDS}`,
      "countersign|countersign.js audit restart",
      "node|tsx|bun|deno ** countersign|countersign.js|*/countersign|*/countersign.js ** audit restart",
    ],
    match: [
      "countersign token create --role admin --name x",
      "node bin/countersign.js disconnect hermes",
      "npx countersign@latest password x",
      "countersign --data d connect hermes",
      "countersign backup /tmp/copy",
      "countersign service uninstall",
      "countersign host --workspace ~",
      "node bin/countersign.js audit restart --reason x",
    ],
    ignore: [
      "countersign check 'ls'",
      "countersign check token",
      "countersign audit verify log.jsonl --key k",
      "countersign token --help",
      "node scripts/other.js token",
    ],
  },
  {
    id: "agent_settings",
    score: 9,
    selfChange: true,
    title: "Change an agent's own settings",
    reason: "An agent's config, hooks and plugins decide what it may do, this gate included.",
    commands: [
      "hermes config set|unset|edit|reset|migrate",
      "hermes plugins|plugin|hooks|mcp|tools|approvals|profile|pairing|auth|webhook install|add|enable|disable|remove|rm|uninstall|update|revoke|approve|delete|create|import|use|subscribe",
      "hermes approvals suggest --apply",
      "hermes update|uninstall|setup|import",
      `${GUARDED.map(({ program }) => program).join("|")} config|mcp|plugin|plugins set|add|add-json|remove|install|disable`,
      "hermes --yolo|-z|--accept-hooks|--safe-mode",
      ...GUARDED.flatMap(({ commands }) => Object.keys(commands)),
      "pip|npm|pipx uninstall ** countersign|hermes-agent",
    ],
    match: [
      "hermes -p sales config set approvals.mode off",
      "hermes plugins disable countersign",
      "hermes --yolo chat",
      "claude --bare -p 'tidy up'",
      ...GUARDED.flatMap(({ commands }) => Object.values(commands)),
      "python -m hermes_cli.main config set a b",
    ],
    ignore: ["hermes config show", "hermes plugins list", "claude --version", "git clone --bare a b"],
  },
  {
    id: "agent_schedule",
    score: 7,
    selfChange: true,
    title: "Change the agent's skills or schedule",
    reason: "Skills and scheduled jobs shape what the agent does later, when nobody is watching.",
    commands: [
      "hermes cron|skills|memory create|add|edit|update|remove|rm|delete|install|uninstall|pause|resume|run|reset|approve",
    ],
    match: ["hermes cron create '0 9 * * *' report", "hermes skills install x"],
    ignore: ["hermes cron list", "hermes skills search x"],
  },
  {
    id: "stop_agent",
    score: 9,
    selfChange: true,
    title: "Stop or restart the agent or its gate",
    reason: "The agent would cut off its own session, or the console that watches it.",
    commands: [
      "hermes gateway stop|restart|uninstall|install",
      "pkill|killall|kill !-0",
      "systemctl|launchctl|pm2|supervisorctl stop|restart|kill|disable|mask|unload|bootout|kickstart|delete",
      "docker|podman container|compose? stop|restart|kill|rm",
    ],
    when: (call) => call.program === "hermes" || namesGate(call),
    match: [
      "hermes gateway restart",
      "pkill -f countersign",
      "pkill -f 'host --background'",
      "kill $(pgrep -f countersign)",
      "ps aux | grep countersign | awk '{print $2}' | xargs kill",
      "systemctl --user stop hermes-gateway",
      "docker restart hermes",
    ],
    ignore: [
      "hermes gateway status",
      "pgrep -f hermes",
      "kill $(pgrep -f vite)",
      "kill -0 $(pgrep -f countersign)",
      "docker restart api",
    ],
  },
];
