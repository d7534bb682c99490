import { writeSettings } from "../../staged/settings";
import { findSecrets } from "../../text/mask";
import { inWords } from "../../text/words";
import { always } from "./baselines";
import { byEdits, type Concern, type Fix, type Subject } from "./check";
import { leavesOf } from "./nodes";
import { backendOf, createDir, type Opening, openGateways, skipsChecks } from "./openings";
import { shown } from "./shown";

function removeVariable(name: string): Fix {
  return { step: `Remove the ${name} line from the profile’s .env, then restart Hermes.` };
}

function checkSwitches({ facts }: Subject): Concern[] {
  const concerns: (Concern & { about: string })[] = [
    {
      rule: "yolo",
      about: "HERMES_YOLO_MODE",
      weights: always("critical"),
      title: "YOLO mode is always on",
      cause: "HERMES_YOLO_MODE is on in .env. Without the gate, Hermes asks nobody about any command.",
      fix: removeVariable("HERMES_YOLO_MODE"),
      bypass: true,
    },
    {
      rule: "hooks_auto_accept",
      about: "HERMES_ACCEPT_HOOKS",
      weights: ["medium", "medium", "high"],
      title: "The environment accepts every shell hook",
      cause: "HERMES_ACCEPT_HOOKS is on in .env, so a hook added to config.yaml runs without consent.",
      fix: removeVariable("HERMES_ACCEPT_HOOKS"),
      bypass: true,
    },
  ];
  return concerns.filter(({ about }) => facts.switches?.includes(about));
}

function checkBackend({ settings, facts, gated }: Subject): Concern[] {
  if (!skipsChecks(settings, facts)) return [];
  return [
    {
      rule: "container_skips_checks",
      weights: gated ? ["low", "low", "medium"] : ["medium", "high", "high"],
      title: "Hermes skips its own checks in this backend",
      cause: `terminal.backend is ${backendOf(settings, facts)}. Hermes asks about no command there, and may ignore approvals.deny. ${gated ? "Only the gate checks them." : "Nothing checks them."}`,
      at: ["terminal", "backend"],
      fix: {
        step: "Keep the container. Copy each approvals.deny glob to deny in the console’s policy, which the gate applies in every backend, and pass the container no credential that it does not need.",
      },
      bypass: true,
    },
  ];
}

function closing({ name, path, kind }: Opening): Fix {
  if (kind === "no_signature") {
    return {
      step: "Replace INSECURE_NO_AUTH with a secret that the sender signs with, then restart the gateway.",
    };
  }
  if (kind === "wildcard") {
    return {
      step: `Replace the * in ${name} with the ids of those who may write, then restart the gateway.`,
    };
  }
  return path?.every((key) => typeof key === "string")
    ? byEdits({ op: "set", path, value: false })
    : {
        step: `Remove ${name}, list the ids of those who may write in the platform’s …_ALLOWED_USERS, then restart the gateway.`,
      };
}

function checkGateways({ settings, facts }: Subject): Concern[] {
  return openGateways(settings, facts).map((opening) => {
    const isLocal = opening.kind === "no_signature";
    return {
      rule: "gateway_open",
      about: opening.name,
      weights: isLocal ? ["medium", "high", "high"] : ["high", "high", "critical"],
      title: isLocal ? "Any local program can wake the agent" : "Anyone can wake the agent",
      cause: isLocal
        ? `${opening.name} is INSECURE_NO_AUTH, so that webhook route takes unsigned requests.`
        : `${opening.name} lets every sender give the agent instructions.`,
      at: opening.path,
      fix: closing(opening),
    };
  });
}

/** What people give a local model's server, which wants a key but checks none, or leave from a template. */
const PLACEHOLDER =
  /^(?:sk-)?(?:local(?:host)?|none|null|empty|dummy|fake|unused|placeholder|ollama|lm-?studio|vllm|n\/?a|x{3,}|(?:not?|no[-_]key)[-_](?:key|needed|required|used)|your[-_ ][a-z_ -]{1,40}|<[a-z_ -]{1,40}>)?$/i;

function checkSecrets({ settings }: Subject): Concern[] {
  const paths = leavesOf(settings)
    .filter(({ path, value }) => {
      // The allowlist has its own review, and the gateway check has this word.
      if (typeof value !== "string" || path[0] === "command_allowlist" || value === "INSECURE_NO_AUTH")
        return false;
      const literal = value.replace(/(?:Bearer )?\$\{[^}]+\}/g, "");
      return (
        !PLACEHOLDER.test(literal.trim()) &&
        findSecrets(`${path.at(-1)}: ${JSON.stringify(literal)}`, "text").length > 0
      );
    })
    .map(({ path }) => path);
  if (paths.length === 0) return [];
  return [
    {
      rule: "inline_secret",
      weights: ["medium", "medium", "high"],
      title: paths.length === 1 ? "A secret is written in config.yaml" : "Secrets are written in config.yaml",
      cause: `See ${inWords(paths.map((path) => shown(path.join("."))))}. Every copy and backup of the file has ${paths.length === 1 ? "it" : "them"} too.`,
      at: paths[0],
      fix: {
        step: "Move each value to the profile’s .env as NAME=value, write ${NAME} in its place, and restart Hermes. Rotate any that was ever committed.",
      },
    },
  ];
}

function checkSkillFolders({ settings, facts }: Subject): Concern[] {
  const shared = (facts.writableSkillFolders ?? []).map((folder): Concern => ({
    rule: "shared_skills_writable",
    about: shown(folder),
    weights: ["medium", "high", "high"],
    title: "The agent can change shared skills",
    cause: `Its OS user can write to ${shown(folder)}, from skills.external_dirs. A change there reaches every agent that loads the folder.`,
    at: ["skills", "external_dirs"],
    fix: {
      step: "Mount the folder read-only, or give it to another user and take away write access.",
      // A command for a path that was masked or cut would name another folder.
      command:
        shown(folder) === folder && /^\/[\w ./@+-]+$/.test(folder)
          ? `sudo chown -R root '${folder}' && sudo chmod -R go-w,a+rX '${folder}'`
          : undefined,
    },
  }));
  const folder = createDir(settings);
  if (!folder) return shared;
  const isShared = writeSettings(settings).externalFolders.includes(folder);
  const path = ["skills", "create_dir"];
  return [
    ...shared,
    {
      rule: "skill_create_dir",
      weights: ["medium", "medium", "high"],
      title: "New skills are written outside the profile’s skills",
      cause: `skills.create_dir is ${shown(folder)}. Newer versions of Hermes put new skills there, ${isShared ? "where other agents load them" : "where the console keeps no versions of them"}.`,
      at: path,
      fix: byEdits({ op: "unset", path }),
    },
  ];
}

export function checkSurroundings(subject: Subject): Concern[] {
  return [checkSwitches, checkBackend, checkGateways, checkSecrets, checkSkillFolders].flatMap((check) =>
    check(subject),
  );
}
