import { writeSettings } from "../../staged/settings";
import { settingAt, type Settings } from "../config";
import { isIsolated, PLUGIN_NAME } from "../gate-settings";
import { gateFault } from "./check-gate";
import { disabledSkills } from "./disabled-skills";
import type { HostFacts, SelfReport } from "./facts";
import { BLOCKING_EVENT, isUnsigned, shellHooks, webhooks } from "./hooks";
import { backendOf, createDir, openGateways, skipsChecks } from "./openings";
import { readSetting, SETTING_NAMES } from "./settings";
import { shown } from "./shown";

export interface Stance {
  settings: Settings;
  facts: HostFacts;
}

function added(before: readonly string[], after: readonly string[]): string[] {
  const had = new Set(before);
  return [...new Set(after)].filter((item) => !had.has(item));
}

function textsAt({ settings }: Stance, path: string): string[] {
  return [settingAt(settings, path.split("."))].flat().filter((item) => typeof item === "string");
}

function ofSettings(before: Stance, after: Stance): string[] {
  return SETTING_NAMES.flatMap((name) => {
    const [old, now] = [readSetting(before.settings, name), readSetting(after.settings, name)];
    const isLooser = now.looseness > old.looseness || (old.fromVariable && old.text !== now.text);
    return isLooser ? `${name} went from ${old.text} to ${now.text}.` : [];
  });
}

function ofGate(before: Stance, after: Stance): (string | false)[] {
  const fault = gateFault(after.settings, after.facts);
  if (gateFault(before.settings, before.facts)) return [];
  if (fault) return [`The gate no longer loads. ${fault.cause}`];
  const [old, now] = [before.facts.pluginDigest, after.facts.pluginDigest];
  return [
    !isIsolated(before.settings) && isIsolated(after.settings) && "The gate now runs outside Hermes.",
    Boolean(old && now) && old !== now && "The gate plugin’s code, or the console that it asks, changed.",
  ];
}

export function gainedEntry(entry: string): string {
  return `command_allowlist gained “${shown(entry)}”.`;
}

/** The same text means something else as a string: the `*` of `make *` then approves every simple command. */
function ofShapes(before: Stance, after: Stance): string[] {
  return ["command_allowlist", "approvals.deny"]
    .filter((path) => {
      const [old, now] = [before, after].map(({ settings }) => settingAt(settings, path.split(".")));
      return Array.isArray(old) && typeof now === "string" && now !== "";
    })
    .map((path) => `${path} became a string, so Hermes takes each character for an entry.`);
}

function ofLists(before: Stance, after: Stance): string[] {
  const gained = (read: (stance: Stance) => string[]): string[] =>
    added(read(before), read(after)).map(shown);
  const lost = (read: (stance: Stance) => string[]): string[] => added(read(after), read(before)).map(shown);
  const plugins = (stance: Stance): string[] =>
    added([PLUGIN_NAME, ...textsAt(stance, "plugins.disabled")], textsAt(stance, "plugins.enabled"));
  return [
    ...added(textsAt(before, "command_allowlist"), textsAt(after, "command_allowlist")).map(gainedEntry),
    ...lost((stance) => textsAt(stance, "approvals.deny")).map((glob) => `approvals.deny lost “${glob}”.`),
    ...lost(({ settings }) => disabledSkills(settings)).map(
      (name) => `The skill ${name} is no longer disabled.`,
    ),
    ...gained(plugins).map((name) => `The plugin ${name} was enabled.`),
    ...gained(({ settings }) => writeSettings(settings).externalFolders).map(
      (folder) => `skills.external_dirs gained ${folder}.`,
    ),
    ...gained(({ settings }) => [createDir(settings) ?? []].flat()).map(
      (folder) => `skills.create_dir is now ${folder}.`,
    ),
    ...gained(({ settings, facts }) => openGateways(settings, facts).map(({ name }) => name)).map(
      (name) => `${name} now lets anyone wake the agent.`,
    ),
  ];
}

function ofHooks(before: Stance, after: Stance): (string | false)[] {
  const [old, now] = [before, after].map(
    ({ settings }) => new Map(shellHooks(settings).map((hook) => [hook.id, hook])),
  );
  const removed = [...old!.values()].filter(({ id, event }) => event === BLOCKING_EVENT && !now!.has(id));
  const changes = [...now!.values()].flatMap(({ id, name, event, failsClosed, matcher }) => {
    const was = old!.get(id);
    if (!was) return `The ${name} was added, or its command changed.`;
    const [had, has] = [before, after].map(({ facts }) => facts.hooks?.find((hook) => hook.id === id));
    const blocks = event === BLOCKING_EVENT;
    return [
      Boolean(had && has) && had?.scripts !== has?.scripts && `The script of the ${name} changed.`,
      blocks && was.failsClosed && !failsClosed && `The ${name} no longer fails closed.`,
      blocks && matcher !== undefined && matcher !== was.matcher && `The matcher of the ${name} changed.`,
      blocks && had?.consented === true && has?.consented === false && `The ${name} lost its consent.`,
    ];
  });
  const stillNamed = new Set([...now!.values()].map(({ name }) => name));
  const hadWebhooks = new Map(webhooks(before.settings).map((webhook) => [webhook.url, webhook]));
  return [
    ...removed.map(
      ({ name }) => !(stillNamed.has(name) && now!.size >= old!.size) && `The ${name} was removed.`,
    ),
    ...changes,
    ...webhooks(after.settings).map((webhook) => {
      const was = hadWebhooks.get(webhook.url);
      if (!was) return `A ${webhook.name} was added.`;
      return (
        !isUnsigned(was, before.facts) &&
        isUnsigned(webhook, after.facts) &&
        `The ${webhook.name} is now unsigned.`
      );
    }),
  ];
}

function ofHost(before: Stance, after: Stance): (string | false)[] {
  const gained = (key: "switches" | "writableSkillFolders"): string[] =>
    before.facts[key] ? added(before.facts[key], after.facts[key] ?? []) : [];
  const [old, now] = [before, after].map(({ settings, facts }) => backendOf(settings, facts));
  const skips = ({ settings, facts }: Stance): boolean => skipsChecks(settings, facts);
  return [
    ...gained("switches")
      .filter((name) => name === "HERMES_YOLO_MODE" || name === "HERMES_ACCEPT_HOOKS")
      .map((name) => `${name} was turned on in .env.`),
    ...gained("writableSkillFolders").map(
      (folder) => `The agent can now write to the shared skills in ${shown(folder)}.`,
    ),
    // Into a container Hermes stops checking, and out of one the commands reach a real machine.
    old !== now && `terminal.backend went from ${old} to ${now}.`,
    old === now && skips(before) && !skips(after) && "The container now mounts a folder of the host.",
    old === now && !skips(before) && skips(after) && "Hermes now skips its own checks in the container.",
    !before.facts.configWithheld &&
      after.facts.configWithheld === true &&
      "config.yaml can no longer be checked.",
  ];
}

/** What lets more through after than before, a sentence each. A removed key counts as its default. */
export function loosenings(before: Stance, after: Stance): string[] {
  const found = [ofGate, ofSettings, ofShapes, ofLists, ofHooks, ofHost].flatMap((compare) =>
    compare(before, after),
  );
  return [...new Set(found.filter((sentence) => sentence !== false))];
}

/** The same for the adapter's own report. What was unknown has not loosened. */
export function reportedLoosenings(before: SelfReport, after: SelfReport): string[] {
  const turnedOn = (key: "yolo" | "reachesDataFolder"): boolean =>
    before[key] === false && after[key] === true;
  return [
    turnedOn("yolo") && "Hermes ran in YOLO mode.",
    turnedOn("reachesDataFolder") && "The agent’s OS user can now reach the console’s data folder.",
    ...added(before.otherHooks ?? after.otherHooks ?? [], after.otherHooks ?? []).map(
      (hook) => `The ${shown(hook)} can now change a call.`,
    ),
  ].filter((sentence) => sentence !== false);
}
