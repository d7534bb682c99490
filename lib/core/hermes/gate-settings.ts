// The settings of Hermes that put Countersign in front of its tools, and those that work against it.
import { type Subsystem, SUBSYSTEMS } from "../staged/types";
import { scalarText, listAt, parseConfig, settingAt, type Settings } from "./config";
import { type ConfigEdit, editConfig, isApplied } from "./config-edit";
import { type EditRecord, recordEdit, undoEdits } from "./config-undo";

export const PLUGIN_NAME = "countersign";

const ENABLED = ["plugins", "enabled"];
const TRANSPORT = ["security", "approval", "transport"];
const HOOK_TIMEOUT = ["plugins", "hook_callback_timeout"];
// A full hold, and the time to propose and claim it.
const HOOK_SECONDS = 330;

export interface GateChange {
  edit: ConfigEdit;
  why: string;
  /** What goes wrong while the change is not made. */
  without: string;
  /** Whether calls go unchecked or are wrongly refused without it. */
  essential: boolean;
}

const SINGLE_QUERY: GateChange = {
  edit: { op: "set", path: ["approvals", "single_query_mode"], value: "approve" },
  why:
    "Leave `hermes chat -q` to the console, whose policy blocks risky calls there by default. Otherwise Hermes " +
    "refuses every script and flagged command in that mode, even an approved one. The cost: if the plugin is ever " +
    "not loaded, `chat -q` runs flagged commands unasked. To leave this setting alone, add --keep-single-query.",
  without:
    "In `hermes chat -q`, Hermes refuses scripts and flagged commands even when the console releases them.",
  essential: false,
};

const CHANGES: GateChange[] = [
  {
    edit: { op: "add", path: ENABLED, value: PLUGIN_NAME },
    why: "Load the plugin, which asks the console before every tool call.",
    without: "plugins.enabled does not list countersign, so no call is checked.",
    essential: true,
  },
  {
    edit: { op: "remove", path: ["plugins", "disabled"], value: PLUGIN_NAME },
    why: "A plugin listed as disabled never loads.",
    without: "plugins.disabled lists countersign, so no call is checked.",
    essential: true,
  },
  {
    edit: { op: "set", path: HOOK_TIMEOUT, value: HOOK_SECONDS },
    why: "Give a person five minutes. Newer versions of Hermes stop waiting for any hook after 30 seconds.",
    without: `plugins.hook_callback_timeout is not ${HOOK_SECONDS} or more, so some holds may end early.`,
    essential: false,
  },
  {
    edit: { op: "set", path: TRANSPORT, value: PLUGIN_NAME },
    why: "Ask once: the plugin answers Hermes's own prompt, with yes only for a call that the console released.",
    without: "security.approval.transport is not countersign, so Hermes asks again about approved commands.",
    essential: true,
  },
  SINGLE_QUERY,
];

function isNeeded(settings: Settings, { edit }: GateChange): boolean {
  const value = settingAt(settings, edit.path);
  const longEnough =
    edit.path === HOOK_TIMEOUT && typeof value === "number" && (value === 0 || value >= HOOK_SECONDS);
  return !longEnough && !isApplied(settings, edit);
}

export function missingChanges(settings: Settings): GateChange[] {
  return CHANGES.filter((change) => isNeeded(settings, change));
}

/** As Hermes reads them: true, or one of these words in a string. The number 1 is off. */
export function writeGates(settings: Settings): Record<Subsystem, boolean> {
  const isOn = (subsystem: Subsystem): boolean => {
    const value = settingAt(settings, [subsystem, "write_approval"]);
    const word = typeof value === "string" ? value.trim().toLowerCase() : "";
    return value === true || ["on", "true", "yes", "1", "approve", "enabled"].includes(word);
  };
  return { skills: isOn("skills"), memory: isOn("memory") };
}

export interface ConnectStep {
  why: string;
  before: string;
  after: string;
  record: EditRecord;
}

/** Each edit is made on the result of the one before. */
function plan(source: string, changes: Pick<GateChange, "edit" | "why">[]): ConnectStep[] {
  const steps: ConnectStep[] = [];
  for (const { edit, why } of changes) {
    const before = steps.at(-1)?.after ?? source;
    const { text, record } = recordEdit(before, edit);
    steps.push({ why, before, after: text, record });
  }
  return steps;
}

/** The edits that `source` still needs. */
export function planConnect(source: string, { keepSingleQuery = false } = {}): ConnectStep[] {
  const missing = missingChanges(parseConfig(source).settings);
  return plan(source, keepSingleQuery ? missing.filter((change) => change !== SINGLE_QUERY) : missing);
}

/** The edits that turn on whichever write gates are off. */
export function planWriteGates(source: string): ConnectStep[] {
  const gates = writeGates(parseConfig(source).settings);
  return plan(
    source,
    SUBSYSTEMS.filter((subsystem) => !gates[subsystem]).map((subsystem) => ({
      edit: { op: "set", path: [subsystem, "write_approval"], value: true },
      why: `Hermes parks each change to its ${subsystem} until a person has reviewed the diff in the console.`,
    })),
  );
}

/** With or without records, nothing may still name the plugin: a missing transport denies every prompt. */
export function planDisconnect(source: string, records: readonly EditRecord[]): string {
  const text = editConfig(undoEdits(source, records), { op: "remove", path: ENABLED, value: PLUGIN_NAME });
  const selected = settingAt(parseConfig(text).settings, TRANSPORT) === PLUGIN_NAME;
  return selected ? editConfig(text, { op: "unset", path: TRANSPORT }) : text;
}

/** Settings that are the owner's to choose, but weaken the gate or ask a person twice. */
export function settingWarnings(settings: Settings): string[] {
  const is = (path: string, ...words: string[]): boolean =>
    words.includes(
      scalarText(settingAt(settings, path.split(".")))
        .trim()
        .toLowerCase(),
    );
  const warnings: [boolean, string][] = [
    [
      is("approvals.mode", "off", "false"),
      "approvals.mode is off. The gate still works, but if the plugin is ever not loaded, Hermes asks nobody.",
    ],
    [
      is("approvals.cron_mode", "approve"),
      "approvals.cron_mode is approve. If the plugin is ever not loaded, cron jobs run flagged commands unasked.",
    ],
    [
      is("security.approval.transport_fallback", "builtin"),
      "security.approval.transport_fallback is builtin. If the plugin is ever not loaded, anyone at Hermes's own prompt can approve.",
    ],
    [
      listAt(settings, ["hooks", "pre_tool_call"]).length > 0,
      "hooks.pre_tool_call has shell hooks. One can change a call after the console released it, or ask a second time.",
    ],
  ];
  return warnings.filter(([applies]) => applies).map(([, warning]) => warning);
}
