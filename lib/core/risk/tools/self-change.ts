import { isRecord } from "../../json/values";
import { capitalised, countOf } from "../../text/words";
import type { ToolArgs } from "../types";
import { reachesOf } from "./addresses";
import { about, actionOf, firstOf, listOf, operationsOf, optionalText, textLeaves } from "./arguments";
import { CODE_FILE } from "./files";
import {
  changing,
  reading,
  type ToolCall,
  type ToolHit,
  type ToolJudgement,
  unknownAction,
} from "./judgement";

function selfChange(rule: string, score: number, reason: string, argument?: string): ToolHit {
  return { rule, score, reason, argument, selfChange: true };
}

/** One hit for each kind of step in a batch. */
function distinct(hits: ToolHit[]): ToolHit[] {
  return [...new Map(hits.map((hit) => [hit.reason, hit])).values()];
}

/** The steps again, from the masked arguments, where a batch given as JSON text may no longer parse. */
function shownSteps(shown: ToolArgs): ToolArgs[] {
  return [...(shown.action ? [shown] : []), ...listOf(shown.operations).filter(isRecord)];
}

const MEMORY_ADD = selfChange(
  "memory_add",
  3,
  "It adds to the agent's own memory, which later sessions read.",
);
const MEMORY_EDIT = selfChange("memory_change", 4, "It replaces or removes some of the agent's own memory.");

function memoryHeadline(shown: ToolArgs): string {
  const store = shown.target === "user" ? "its notes on the user" : "its memory";
  const [step, ...others] = shownSteps(shown);
  if (!step) return `Change ${store}`;
  if (others.length > 0) return `Make ${countOf(others.length + 1, "change")} to ${store}`;
  const action = firstOf(step, "action").toLowerCase();
  const lead = action === "add" ? "Add to" : action === "remove" ? "Remove from" : "Change";
  return about(`${lead} ${store}`, firstOf(step, "content", "new_text", "old_text"), ": ");
}

export function judgeMemory({ tool, args }: ToolCall): ToolJudgement {
  const steps = operationsOf(args);
  for (const step of steps)
    for (const name of ["target", "content", "old_text", "new_text"]) optionalText(step, name);
  const hits = steps.map(actionOf).flatMap((action) => {
    if (action === "search") return [];
    if (action === "add") return [MEMORY_ADD];
    return [/^(?:replace|remove|compact|supersede)$/.test(action) ? MEMORY_EDIT : unknownAction(tool)];
  });
  return hits.length === 0 ? reading(() => "Search its memory") : changing(memoryHeadline, distinct(hits));
}

const SKILL_VERBS = new Map([
  ["create", "Create"],
  ["edit", "Rewrite"],
  ["patch", "Edit"],
  ["delete", "Delete"],
  ["write_file", "Write"],
  ["remove_file", "Remove"],
]);
const LEAVES_FOLDER = /^\s*(?:[/\\~]|[a-z]:)|(?:^|[/\\])\.\.(?:[/\\]|$)/i;

function skillHit(step: ToolArgs): ToolHit {
  const file = optionalText(step, "file_path") ?? "";
  const names = [file, optionalText(step, "name") ?? "", optionalText(step, "category") ?? ""];
  if (names.some((name) => LEAVES_FOLDER.test(name)))
    return selfChange(
      "skill_escape",
      9,
      "Its path leads out of the skill's folder, where it could reach the agent's config.",
    );
  const isScript =
    /(?:^|[/\\])scripts[/\\]/i.test(file) ||
    CODE_FILE.test(file) ||
    /\.(?:(?:ba|z)?sh|ps1|bat)$/i.test(file) ||
    optionalText(step, "file_content")?.startsWith("#!");
  if (isScript)
    return selfChange(
      "skill_script",
      7,
      "It changes a skill's script, which later sessions will run.",
      "file_path",
    );
  return selfChange(
    "skill_text",
    6,
    "It changes one of the agent's own skills, which later sessions will follow.",
  );
}

function skillHeadline(shown: ToolArgs): string {
  const steps = shownSteps(shown);
  const [step] = steps;
  if (!step) return "Change its skills";
  if (steps.length > 1) {
    const names = [...new Set(steps.map((each) => each.name ?? shown.name))];
    return about(`Make ${countOf(steps.length, "change")} to its skills`, firstOf({ names }, "names"), ": ");
  }
  const verb = SKILL_VERBS.get(firstOf(step, "action").toLowerCase()) ?? "Change";
  const file = firstOf(step, "file_path");
  return about(`${verb} ${file && `${file} in `}the skill`, firstOf(step, "name") || firstOf(shown, "name"));
}

export function judgeSkillManage({ args }: ToolCall): ToolJudgement {
  return changing(skillHeadline, distinct(operationsOf(args).map(skillHit)));
}

export function judgeCronjob({ args }: ToolCall): ToolJudgement {
  if (actionOf(args) === "list") return reading(() => "List its scheduled jobs");
  const reason =
    args.script || args.monitor_script
      ? "It schedules a script, which will run with nobody present and without passing this gate."
      : "It changes or starts the agent's scheduled jobs, which run with nobody present.";
  const headline = (shown: ToolArgs): string => {
    const job = about(
      `${capitalised(firstOf(shown, "action") || "change")} scheduled job`,
      firstOf(shown, "name", "job_id"),
    );
    const schedule = firstOf(shown, "schedule");
    return about(
      schedule ? `${job} (${schedule})` : job,
      firstOf(shown, "script", "monitor_script", "prompt"),
      ": ",
    );
  };
  const reaches = reachesOf(textLeaves({ monitor_url: args.monitor_url }), {
    sends: false,
    isMessage: false,
  });
  return { ...changing(headline, [selfChange("cron_change", 7, reason)]), reaches };
}

export function judgeSetupMcp(): ToolJudgement {
  return changing(
    (shown) => about("Set up the MCP server", firstOf(shown, "server", "name", "url")),
    [selfChange("agent_config", 9, "It changes the agent's own config, and gives it new tools.")],
  );
}
