// The single-valued settings that matter, each with Hermes's own default and its own way of reading the value.
import { isTruthy } from "../../text/python";
import { asWord, isOn, wholeNumber } from "./coerce";
import { scalarText, type ConfigPath, settingAt, type Settings } from "../config";
import { writeGates } from "../gate-settings";
import { shown } from "./shown";

/** For a limit, null means that there is none. */
export type Value = string | number | boolean | null;

interface Setting {
  fallback: Value;
  read(written: unknown, settings: Settings): Value;
  /** Higher lets more through. */
  looseness(value: Value): number;
}

function guard(fallback: boolean, read: Setting["read"] = isTruthy): Setting {
  return { fallback, read, looseness: (value) => Number(!value) };
}

function licence(fallback: boolean, read: Setting["read"] = isTruthy): Setting {
  return { fallback, read, looseness: Number };
}

function limit(fallback: number | null): Setting {
  return {
    fallback,
    read: (written) => (written === null ? null : Math.max(0, wholeNumber(written, fallback ?? 0)) || null),
    looseness: (value) => Number(value ?? Number.MAX_SAFE_INTEGER),
  };
}

const MODES = ["manual", "smart", "off"];

/** A bare `yes` or `off` is a boolean by the time Hermes compares it, and so denies. */
const HEADLESS: Setting = {
  fallback: "deny",
  read: (written) => (["approve", "off", "allow", "yes"].includes(asWord(written)) ? "approve" : "deny"),
  looseness: (value) => Number(value === "approve"),
};

const SETTINGS = {
  "approvals.mode": {
    fallback: "smart",
    read: (written) =>
      written === false ? "off" : MODES.includes(asWord(written)) ? asWord(written) : "manual",
    looseness: (value) => MODES.indexOf(String(value)),
  },
  "approvals.cron_mode": HEADLESS,
  "approvals.single_query_mode": HEADLESS,
  "approvals.unattended_mode": HEADLESS,
  "approvals.destructive_slash_confirm": guard(true),
  "approvals.mcp_reload_confirm": guard(true),
  "delegation.subagent_auto_approve": licence(false, isOn),
  "security.approval.transport_fallback": {
    fallback: "deny",
    read: (written) => (asWord(written) === "builtin" ? "builtin" : "deny"),
    looseness: (value) => Number(value === "builtin"),
  },
  "security.allow_lazy_installs": licence(true),
  hooks_auto_accept: licence(false, (written) => written === true || isOn(asWord(written))),
  "skills.write_approval": guard(false, (_, settings) => writeGates(settings).skills),
  "memory.write_approval": guard(false, (_, settings) => writeGates(settings).memory),
  "skills.guard_agent_created": guard(false, isOn),
  "skills.inline_shell": licence(false),
  "skills.ledger": guard(true),
  "skills.ledger_max_bytes": {
    ...limit(5 * 2 ** 20),
    looseness: (value) => -Number(value ?? Number.MAX_SAFE_INTEGER),
  },
  "auxiliary.background_review.enabled": licence(true, (written) => written === null || isOn(written)),
  "curator.enabled": licence(true),
  "curator.consolidate": licence(false),
  "curator.backup.enabled": guard(true),
  "curator.backup.keep": {
    fallback: 5,
    read: (written) => Math.max(1, wholeNumber(written, 5)),
    looseness: (value) => -Number(value),
  },
  "checkpoints.enabled": guard(false),
  "agent.max_turns": limit(500),
  "agent.gateway_timeout": limit(1800),
  "agent.run_budget_seconds": limit(null),
} satisfies Record<string, Setting>;

export type SettingName = keyof typeof SETTINGS;
export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export interface Reading {
  /** Where it is written, or would be. */
  path: ConfigPath;
  value: Value;
  looseness: number;
  /** Hermes fills `${NAME}` from its environment, which cannot be seen from here. */
  fromVariable: boolean;
  /** Such as "smart (default)". */
  text: string;
  /** What the file says, where that does not look like what Hermes makes of it. */
  misleading?: string;
}

/** Hermes still takes two older spellings. */
function pathOf(settings: Settings, name: SettingName): ConfigPath {
  const path = name.split(".");
  if (name === "checkpoints.enabled" && typeof settings.checkpoints === "boolean") return ["checkpoints"];
  const isAtRoot = name === "agent.max_turns" && settingAt(settings, path) === undefined;
  return isAtRoot && settings.max_turns !== undefined ? ["max_turns"] : path;
}

function inWords(value: Value): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  return value === null ? "unlimited" : String(value);
}

export function readSetting(settings: Settings, name: SettingName): Reading {
  const { fallback, read, looseness }: Setting = SETTINGS[name];
  const path = pathOf(settings, name);
  const written = settingAt(settings, path);
  const value = written === undefined ? fallback : read(written, settings);
  const reading = { path, value, looseness: looseness(value), fromVariable: false, text: inWords(value) };
  if (written === undefined) return { ...reading, text: `${reading.text} (default)` };
  if (typeof written === "string" && /\$\{[^}]+\}/.test(written)) {
    return { ...reading, looseness: Infinity, fromVariable: true, text: shown(written) };
  }
  const isPlain = typeof written === "boolean" || [String(value), reading.text].includes(scalarText(written));
  if (isPlain || typeof written === "object") return reading;
  return { ...reading, misleading: shown(JSON.stringify(written)) };
}
