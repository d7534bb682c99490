import { listAt, settingAt, type Settings } from "../config";
import { type GateChange, isIsolated, ISOLATED, missingChanges, PLUGIN_NAME } from "../gate-settings";
import { always } from "./baselines";
import { byEdits, type Concern, type Fix, type Subject } from "./check";
import type { HostFacts } from "./facts";

const CONNECT: Fix = {
  step: "Run this on the agent’s machine, as the user that runs Hermes, then restart Hermes.",
  command: "countersign connect hermes",
};

const PLUGIN_FAULTS = {
  missing: "The plugin’s folder, plugins/countersign, is missing.",
  link: "plugins/countersign is a link, and Hermes registers no hooks for a linked plugin.",
  unconnected: "The plugin has no usable settings.json, so it cannot ask a console.",
};

const ISOLATION_PATH = ["plugins", "isolation"];
const ISOLATION: Concern = {
  rule: "gate_isolated",
  weights: always("high"),
  title: "The gate runs outside Hermes",
  cause: `${ISOLATED} The fix also brings every other plugin into Hermes’s process.`,
  at: ISOLATION_PATH,
  fix: byEdits({ op: "set", path: ISOLATION_PATH, value: "in_process" }),
};

function missingAt(settings: Settings, ...keys: string[]): GateChange[] {
  return missingChanges(settings).filter(({ edit }) => keys.includes(edit.path.at(-1)!));
}

/** Why Hermes would not load the gate at its next start. Undefined if nothing known says so. */
export function gateFault(settings: Settings, facts: HostFacts): { cause: string; fix: Fix } | undefined {
  if (facts.plugin && facts.plugin !== "installed")
    return { cause: PLUGIN_FAULTS[facts.plugin], fix: CONNECT };
  if (facts.switches?.includes("HERMES_SAFE_MODE")) {
    return {
      cause: "HERMES_SAFE_MODE is on in .env, and in safe mode Hermes loads no plugin.",
      fix: { step: "Remove the HERMES_SAFE_MODE line from the profile’s .env, then restart Hermes." },
    };
  }
  const missing = missingAt(settings, "enabled", "disabled");
  if (missing.length === 0) return undefined;
  return {
    cause: missing.map(({ without }) => without).join(" "),
    fix: facts.plugin ? byEdits(...missing.map(({ edit }) => edit)) : CONNECT,
  };
}

/** `expected` says that a console has enrolled this profile. A profile that nobody connected is no emergency. */
export function checkGate({ settings, facts }: Subject, expected: boolean): Concern[] {
  const fault = gateFault(settings, facts);
  if (fault) {
    const wasConnected =
      expected ||
      (facts.plugin ?? "missing") !== "missing" ||
      listAt(settings, ["plugins", "enabled"]).includes(PLUGIN_NAME);
    return [
      {
        rule: "gate_not_loaded",
        weights: wasConnected ? always("critical") : ["medium", "high", "high"],
        title: wasConnected ? "The gate is not loaded" : "The gate is not installed",
        bypass: true,
        ...fault,
      },
    ];
  }
  const concern = (key: string, part: Pick<Concern, "rule" | "weights" | "title">): Concern[] =>
    missingAt(settings, key).map(({ edit, without }) => ({
      ...part,
      cause: without,
      at: edit.path,
      fix: byEdits(edit),
    }));
  return [
    ...(isIsolated(settings) ? [ISOLATION] : []),
    ...concern("hook_callback_timeout", {
      rule: "gate_timeout",
      weights: ["low", "low", "medium"],
      title: "Newer versions of Hermes may cut a hold short",
    }),
  ];
}

export interface Explained {
  setting: string;
  why: string;
}

/** What `connect` set on purpose. Without the gate these explain nothing, and the checks treat them as any other. */
export function explainConnect({ settings, gated }: Subject): Explained[] {
  if (!gated) return [];
  const timeout = settingAt(settings, ["plugins", "hook_callback_timeout"]);
  const made: [boolean, string, string][] = [
    [
      true,
      "plugins.enabled lists countersign",
      "Loads the gate, which asks the console before every tool call.",
    ],
    [
      missingAt(settings, "hook_callback_timeout").length === 0,
      `plugins.hook_callback_timeout: ${Number(timeout)}`,
      "Leaves a person the full five minutes to answer.",
    ],
  ];
  return made.filter(([isSet]) => isSet).map(([, setting, why]) => ({ setting, why }));
}
