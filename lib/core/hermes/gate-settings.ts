// The settings of Hermes that put Countersign in front of its tools, and those that work against it.
import { type Subsystem, SUBSYSTEMS } from "../staged/types";
import { scalarText, listAt, parseConfig, settingAt, type Settings } from "./config";
import { type ConfigEdit, editConfig, isApplied } from "./config-edit";
import { type EditRecord, recordEdit, undoEdits } from "./config-undo";

export const PLUGIN_NAME = "countersign";

const ENABLED = ["plugins", "enabled"];
const TRANSPORT = ["security", "approval", "transport"];
const SINGLE_QUERY = ["approvals", "single_query_mode"];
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

/** None of these lets anything through that Hermes would stop, with the plugin or without it. */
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
  /** Of all the edits that are in the file after this step. */
  records: EditRecord[];
}

/** A config's text, and the records of the edits that `connect` has made to it. */
export type Edited = Pick<ConnectStep, "after" | "records">;

/** Each edit is made on the result of the one before. */
function plan(start: Edited, changes: Pick<GateChange, "edit" | "why">[]): ConnectStep[] {
  const steps: ConnectStep[] = [];
  for (const { edit, why } of changes) {
    const { after: before, records } = steps.at(-1) ?? start;
    const { text, record } = recordEdit(before, edit);
    steps.push({ why, before, after: text, records: [...records, record] });
  }
  return steps;
}

function withoutTransport(source: string): string {
  const isSelected = settingAt(parseConfig(source).settings, TRANSPORT) === PLUGIN_NAME;
  return isSelected ? editConfig(source, { op: "unset", path: TRANSPORT }) : source;
}

/** Earlier releases also edited these. The rest are made again, so that their records restore the very bytes. */
function planTakeBack({ after: before, records }: Edited, keepSingleQuery: boolean): ConnectStep[] {
  const { settings } = parseConfig(before);
  const retired = [TRANSPORT, ...(keepSingleQuery ? [] : [SINGLE_QUERY])].map((path) => path.join());
  const isRetired = ({ path }: ConfigEdit): boolean => retired.includes(path.join());
  const standing = records.map(({ edit }) => edit).filter((edit) => isApplied(settings, edit));
  if (!standing.some(isRetired) && withoutTransport(before) === before) return [];

  const why =
    "Take back what an earlier release set. Hermes's own guard then works as it did before, " +
    "in observe mode and whenever the plugin is not loaded.";
  const bare: Edited = { after: withoutTransport(undoEdits(before, records)), records: [] };
  const kept = standing.filter((edit) => !isRetired(edit)).map((edit) => ({ edit, why }));
  return [{ ...(plan(bare, kept).at(-1) ?? bare), why, before }];
}

/** The edits that a config still needs. */
export function planConnect(start: Edited, { keepSingleQuery = false } = {}): ConnectStep[] {
  const takenBack = planTakeBack(start, keepSingleQuery);
  const current = takenBack[0] ?? start;
  return [...takenBack, ...plan(current, missingChanges(parseConfig(current.after).settings))];
}

/** The edits that turn on whichever write gates are off. */
export function planWriteGates(start: Edited): ConnectStep[] {
  const gates = writeGates(parseConfig(start.after).settings);
  return plan(
    start,
    SUBSYSTEMS.filter((subsystem) => !gates[subsystem]).map((subsystem) => ({
      edit: { op: "set", path: [subsystem, "write_approval"], value: true },
      why: `Hermes parks each change to its ${subsystem} until a person has reviewed the diff in the console.`,
    })),
  );
}

/** With or without records, nothing may still name the plugin: a missing transport denies every prompt. */
export function planDisconnect(source: string, records: readonly EditRecord[]): string {
  return withoutTransport(
    editConfig(undoEdits(source, records), { op: "remove", path: ENABLED, value: PLUGIN_NAME }),
  );
}

export const ISOLATED =
  "plugins.isolation is host, so the plugin runs outside Hermes. It cannot see a call's folder, who is present " +
  "or an interrupt, and Hermes asks again about approved commands.";

export function isIsolated(settings: Settings): boolean {
  return (
    scalarText(settingAt(settings, ["plugins", "isolation"]))
      .trim()
      .toLowerCase() === "host"
  );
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
      is("approvals.single_query_mode", "approve"),
      "approvals.single_query_mode is approve. If the plugin is ever not loaded, `chat -q` runs flagged commands unasked.",
    ],
    [
      listAt(settings, ["hooks", "pre_tool_call"]).length > 0,
      "hooks.pre_tool_call has shell hooks. One can change a call after the console released it, or ask a second time.",
    ],
  ];
  return warnings.filter(([applies]) => applies).map(([, warning]) => warning);
}
