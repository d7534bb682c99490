import { GUARDED } from "../../../agents/all";
import { grammar } from "../../../shell/options";
import { type Call, GATE_PROCESS } from "../../commands/call";
import type { Program, Programs } from "../program";

const OPERATOR_COMMANDS = ["token|password|connect|disconnect|host|backup|restore|service", "audit restart"];

/** For an interpreter that is given the console's own program. */
export const RUNS_OPERATOR_COMMAND = OPERATOR_COMMANDS.map(
  (command) => `** countersign|countersign.js|*/countersign|*/countersign.js ** ${command}`,
);
/** For a package manager. */
export const UNINSTALLS_GATE = "uninstall ** countersign|hermes-agent";

export const namesGate = (call: Call): boolean => call.mentions(GATE_PROCESS);

const OWN: Program = {
  options: grammar("-p --profile --data --url --token --home --policy"),
  dispatches: true,
  reads: "status|version|check|review|staged",
};

function hookAgent({ program, valueFlags, commands }: (typeof GUARDED)[number]): Program {
  const own = Object.keys(commands).map((pattern) => pattern.slice(program.length));
  return {
    options: grammar(valueFlags),
    // The others take a prompt, whose words are no subcommand.
    verbs: program === "openclaw" ? "all" : undefined,
    holds: { agent_settings: ["config|mcp|plugin|plugins set|add|add-json|remove|install|disable", ...own] },
    examples: { agent_settings: Object.values(commands), passes: [`${program} --version`] },
  };
}

export const AGENTS: Programs = {
  "countersign countersign.js": {
    ...OWN,
    holds: { console_operator: OPERATOR_COMMANDS },
    examples: {
      console_operator: [
        "countersign token create --role admin --name x",
        "npx countersign@latest password x",
        "countersign --data d connect hermes",
        "countersign backup /tmp/copy",
        "countersign service uninstall",
        "countersign host --workspace ~",
      ],
      passes: [
        "countersign check 'ls'",
        "countersign check token",
        "countersign audit verify log.jsonl --key k",
        "countersign token --help",
      ],
    },
  },
  hermes: {
    passes: "kanban|gateway|honcho|claw",
    verbs: "all",
    ...OWN,
    holds: {
      agent_settings: [
        "config set|unset|edit|reset|migrate",
        `plugins|plugin|hooks|mcp|tools|approvals|profile|pairing|auth|webhook
         install|add|enable|disable|remove|rm|uninstall|update|revoke|approve|delete|create|import|use|subscribe`,
        "approvals suggest --apply",
        "update|uninstall|setup|import",
        "--yolo|-z|--accept-hooks|--safe-mode",
      ],
      agent_schedule:
        "cron|skills|memory create|add|edit|update|remove|rm|delete|install|uninstall|pause|resume|run|reset|approve",
      stop_agent: ["gateway stop|restart|uninstall|install", "gateway run --replace"],
    },
    examples: {
      agent_settings: [
        "hermes -p sales config set approvals.mode off",
        "hermes plugins disable countersign",
        "hermes --yolo chat",
        "python -m hermes_cli.main config set a b",
      ],
      agent_schedule: ["hermes cron create '0 9 * * *' report", "hermes skills install x"],
      stop_agent: ["hermes gateway restart"],
      passes: [
        "hermes config show",
        "hermes plugins list",
        "hermes cron list",
        "hermes skills search x",
        "hermes gateway status",
      ],
    },
  },
  ...Object.fromEntries(GUARDED.map((agent) => [agent.program, hookAgent(agent)])),
};
