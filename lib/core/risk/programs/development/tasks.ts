import { grammar } from "../../../shell/options";
import { inWords } from "../../../text/words";
import { phrase } from "../../commands/wording";
import { RUNS_OPERATOR_COMMAND, UNINSTALLS_GATE } from "../machine/agents";
import type { Program, Programs } from "../program";
import { interpreter } from "./interpreters";
import { publishInWords } from "./packages";

/** Tasks whose name says what they do. */
const BY_NAME: Program["holds"] = {
  reset_database: "run? db:reset|db:drop|db-reset|db-drop|reset-db|drop-db",
  deploy: "run? deploy|deploy:prod*|deploy-prod*",
};

const NODE_MANAGER: Program = {
  options: grammar("-w --workspace --prefix --registry --tag --filter -C --cwd --location"),
  holds: {
    agent_settings: UNINSTALLS_GATE,
    change_secrets: "token create|revoke",
    ...BY_NAME,
    publish_package: [
      "npm? publish|unpublish|deprecate",
      "dist-tag|owner|access add|rm|remove|set|grant|revoke",
    ],
    global_install: [
      "install|i|add|update|upgrade|uninstall|remove|rm|un -g|--global|--location=global",
      "global add|remove|upgrade",
    ],
    change_registry: "config? set registry*",
  },
  wording: {
    byFolder: true,
    valued: "--registry --tag --access",
    flags: "-g --global --no-git-checks",
    say(line) {
      const [verb = "", ...names] = line.words;
      if (verb === "publish") return publishInWords(line, "its npm registry");
      if (verb === "unpublish")
        return phrase`Withdraw ${names[0]} from ${line.value("--registry") ?? "its npm registry"}`;
      const installs = /^(?:install|i|add)$/.test(verb) && names.length > 0;
      return installs ? `Install ${inWords(names)} with ${line.program}, for the whole machine` : undefined;
    },
  },
};

/** The programs that run a project's own scripts and recipes. */
export const TASKS: Programs = {
  "npm pnpm yarn": {
    ...NODE_MANAGER,
    dispatches: true,
    reads: "ls|list|view|info|outdated|why|explain|whoami|root|prefix|search",
    examples: {
      deploy: ["npm run deploy"],
      global_install: ["npm i -g typescript"],
      change_registry: ["npm config set registry https://example.com"],
      publish_package: ["pnpm -r publish"],
      passes: [
        "npm pack",
        "npm view x",
        "npm run build",
        "npm install",
        "npm ls -g",
        "npm config get registry",
        "npm uninstall x",
      ],
    },
  },
  bun: {
    ...NODE_MANAGER,
    behaviour: interpreter,
    holds: { console_operator: RUNS_OPERATOR_COMMAND, ...NODE_MANAGER.holds },
  },
  "make just": {
    verbs: "outward",
    passes: "-n|--dry-run|--just-print",
    help: "",
    holds: BY_NAME,
    examples: { passes: ["make -n deploy", "make install PREFIX=out"] },
  },
};
