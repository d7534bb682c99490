import type { Concern, Subject } from "./check";
import { byEdits } from "./check";
import { always, BASELINE_LIMITS, type Weights } from "./baselines";
import { readSetting, SETTING_NAMES, type SettingName, type Value } from "./settings";

/** One setting, the value that is a concern, and the value that ends it. */
interface Rule {
  rule: string;
  setting: SettingName;
  when: Value | ((value: Value) => boolean);
  to: Value;
  weights: Weights;
  title: string;
  effect: string;
  bypass?: boolean;
}

const NONE: Weights = [null, null, null];
const ONLY_UNATTENDED: Weights = [null, "low", "medium"];
const ONLY_PRODUCTION: Weights = [null, null, "low"];

function approvalRules({ gated }: Subject): Rule[] {
  const unasked = gated ? "If the gate ever fails to load, " : "With no gate, ";
  const weights: Weights = gated ? ["medium", "high", "high"] : always("high");
  const headless = (setting: SettingName, who: string): Rule => ({
    rule: "headless_approve",
    setting,
    when: "approve",
    to: "deny",
    weights,
    title: `Hermes approves everything for ${who}`,
    effect: `${unasked}flagged commands run there unasked.`,
    bypass: true,
  });
  const confirmation = { when: false, to: true, weights: ["low", "low", "medium"] } as const;
  return [
    {
      rule: "approvals_off",
      setting: "approvals.mode",
      when: "off",
      to: "manual",
      weights: always("critical"),
      title: "Hermes’s approvals are off",
      effect: `${unasked}Hermes asks nobody about any command.`,
      bypass: true,
    },
    {
      rule: "approvals_smart",
      setting: "approvals.mode",
      when: "smart",
      to: "manual",
      weights: gated ? ONLY_PRODUCTION : ["low", "medium", "medium"],
      title: "A model answers Hermes’s own prompts",
      effect: `${unasked}a model may approve a flagged command with no person.`,
    },
    headless("approvals.cron_mode", "cron jobs"),
    headless("approvals.unattended_mode", "webhook and API runs"),
    headless("approvals.single_query_mode", "hermes chat -q"),
    { ...headless("delegation.subagent_auto_approve", "subagents"), when: true, to: false },
    {
      rule: "transport_fallback",
      setting: "security.approval.transport_fallback",
      when: "builtin",
      to: "deny",
      weights: ["low", "medium", "medium"],
      title: "Hermes falls back to its own prompt",
      effect: `${unasked}anyone at that prompt can approve.`,
    },
    {
      rule: "hooks_auto_accept",
      setting: "hooks_auto_accept",
      when: true,
      to: false,
      weights: ["medium", "medium", "high"],
      title: "New shell hooks run without consent",
      effect: "Whatever can write config.yaml can have a command run at Hermes’s next start.",
      bypass: true,
    },
    {
      ...confirmation,
      rule: "destructive_slash_confirm",
      setting: "approvals.destructive_slash_confirm",
      title: "Destructive slash commands are not confirmed",
      effect: "/clear, /new, /reset and /undo discard a conversation at once.",
    },
    {
      ...confirmation,
      rule: "mcp_reload_confirm",
      setting: "approvals.mcp_reload_confirm",
      title: "MCP reloads are not confirmed",
      effect: "/reload-mcp changes the agent’s tools at once.",
    },
    {
      rule: "lazy_installs",
      setting: "security.allow_lazy_installs",
      when: true,
      to: false,
      weights: ONLY_UNATTENDED,
      title: "Hermes installs packages by itself",
      effect: "It fetches a feature’s packages on first use, with no tool call for the gate to see.",
      bypass: true,
    },
  ];
}

function learningRules({ settings, baseline }: Subject): Rule[] {
  const is = (name: SettingName): boolean => readSetting(settings, name).value === true;
  const staged = is("skills.write_approval") && is("memory.write_approval");
  const curating = (weights: Weights): Weights => (is("curator.enabled") ? weights : NONE);
  const { backups } = BASELINE_LIMITS[baseline];
  const ledgerBytes = (baseline === "production" ? 50 : 5) * 2 ** 20;
  const writeGate = (setting: SettingName, what: string): Rule => ({
    rule: "write_gate_off",
    setting,
    when: false,
    to: true,
    weights: ["medium", "high", "high"],
    title: `${what} writes are not staged`,
    effect: "Hermes applies them with nobody reading the diff, and later sessions follow them.",
    bypass: true,
  });
  return [
    writeGate("skills.write_approval", "Skill"),
    writeGate("memory.write_approval", "Memory"),
    {
      rule: "skill_guard_off",
      setting: "skills.guard_agent_created",
      when: false,
      to: true,
      weights: is("skills.write_approval") ? ONLY_PRODUCTION : ["low", "medium", "medium"],
      title: "The skill guard is off",
      effect: "Hermes does not scan the skills that the agent writes.",
    },
    {
      rule: "skill_inline_shell",
      setting: "skills.inline_shell",
      when: true,
      to: false,
      weights: always("high"),
      title: "Skills run shell commands as they load",
      effect: "Those commands are not tool calls, so the gate never sees them.",
      bypass: true,
    },
    {
      rule: "background_review",
      setting: "auxiliary.background_review.enabled",
      when: true,
      to: false,
      weights: staged ? ONLY_PRODUCTION : [null, "medium", "medium"],
      title: "Background review writes skills and memory",
      effect: `It runs after a turn, unasked${staged ? ", and adds to the staged writes" : ""}.`,
    },
    {
      rule: "curator_consolidation",
      setting: "curator.consolidate",
      when: true,
      to: false,
      weights: curating(["low", "medium", "medium"]),
      title: "The curator merges skills",
      effect: "A model rewrites and archives skills on a schedule, with nobody present.",
    },
    {
      rule: "curator_backups",
      setting: "curator.backup.enabled",
      when: false,
      to: true,
      weights: curating(always("medium")),
      title: "The curator takes no backup",
      effect: "Hermes cannot roll back a whole run of it.",
    },
    {
      rule: "curator_backups",
      setting: "curator.backup.keep",
      when: (kept) => is("curator.backup.enabled") && Number(kept) < backups,
      to: backups,
      weights: curating(always("low")),
      title: "Few of the curator’s backups are kept",
      effect: `This baseline keeps ${backups}, so that a bad run is noticed before its backup has gone.`,
    },
    {
      rule: "ledger_off",
      setting: "skills.ledger",
      when: false,
      to: true,
      weights: ["medium", "medium", "high"],
      title: "The skill ledger is off",
      effect: "Hermes does not record who changed a skill, or in which session.",
    },
    {
      rule: "ledger_cap",
      setting: "skills.ledger_max_bytes",
      when: (cap) => is("skills.ledger") && cap !== null && Number(cap) < ledgerBytes,
      to: ledgerBytes,
      weights: always("low"),
      title: "The skill ledger forgets early",
      effect: "Past that many bytes, newer versions of Hermes drop its oldest entries.",
    },
  ];
}

function budgetRules({ baseline }: Subject): Rule[] {
  const { turns } = BASELINE_LIMITS[baseline];
  return [
    {
      rule: "checkpoints_off",
      setting: "checkpoints.enabled",
      when: false,
      to: true,
      weights: [null, "low", "low"],
      title: "Checkpoints are off",
      effect: "Hermes’s /rollback has nothing to go back to once this console’s undo window has closed.",
    },
    {
      rule: "turn_budget",
      setting: "agent.max_turns",
      when: (most) => most === null || Number(most) > turns,
      to: turns,
      weights: ["low", "medium", "medium"],
      title: "A run may take very many steps",
      effect: `This baseline stops a looping agent after ${turns}.`,
    },
    {
      rule: "time_budget",
      setting: "agent.gateway_timeout",
      when: null,
      to: 1800,
      weights: ["low", "medium", "medium"],
      title: "A stalled gateway run never ends",
      effect: "Hermes waits on an idle agent for ever.",
    },
    {
      rule: "time_budget",
      setting: "agent.run_budget_seconds",
      when: null,
      to: 3600,
      weights: [null, "low", "low"],
      title: "A run has no time budget",
      effect: "With one, newer versions of Hermes tell a long run to finish.",
    },
  ];
}

export function checkSettings(subject: Subject): Concern[] {
  const rules = [...approvalRules(subject), ...learningRules(subject), ...budgetRules(subject)];
  const broken = rules.flatMap(({ setting, when, to, effect, ...rule }): Concern[] => {
    const { path, value, text, misleading, fromVariable } = readSetting(subject.settings, setting);
    if (fromVariable || !(typeof when === "function" ? when(value) : value === when)) return [];
    const state = misleading ? `${misleading}, which Hermes reads as ${text}` : text;
    const fix = byEdits({ op: "set", path, value: to });
    return [{ ...rule, about: setting, cause: `${setting} is ${state}. ${effect}`, at: path, fix }];
  });
  const unknown = SETTING_NAMES.flatMap((setting): Concern[] => {
    const { path, text, fromVariable } = readSetting(subject.settings, setting);
    if (!fromVariable) return [];
    return [
      {
        rule: "setting_from_variable",
        about: setting,
        weights: always("medium"),
        title: "A safety setting comes from the environment",
        cause: `${setting} is ${text}, so it cannot be checked, and can change without a trace.`,
        at: path,
        fix: { step: "Write the value itself in config.yaml, then restart Hermes." },
      },
    ];
  });
  return [...broken, ...unknown];
}
