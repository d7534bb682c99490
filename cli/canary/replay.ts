import { unmetExpectations } from "@/lib/core/canary/expectations";
import type { Rules } from "@/lib/core/canary/judge";
import {
  conclude,
  MOST_LISTED,
  type Report,
  reportSchema,
  type Run,
  safeLine,
} from "@/lib/core/canary/report";
import type { Task, TaskSet } from "@/lib/core/canary/tasks";
import { Refusal } from "@/lib/core/refusal";
import { countOf, inWords } from "@/lib/core/text/words";
import { type Change, changedSkills, withNewSnippet } from "@/lib/host/canary/change";
import type { Clone } from "@/lib/host/canary/clone";
import { CanaryFolder } from "@/lib/host/canary/folder";
import { lastWords } from "@/lib/host/canary/process";
import { treeOf } from "@/lib/host/canary/tree";
import type { HermesPython } from "@/lib/host/hermes/python";
import { Canary, unproven } from "./canary";
import type { Sightings } from "./gate";

type Side = keyof Change;

export interface Replay {
  taskSet: TaskSet;
  clone: Clone;
  change: Change;
  rules: Rules;
  /** Looked for if not given. */
  python?: HermesPython;
  stop: AbortSignal;
  /** Told as each run starts. */
  onRun(run: { done: number; total: number; task: string; side: Side }): void;
}

interface Played {
  failures: string[];
  seconds: number;
  seen: Sightings;
}

async function play(canary: Canary, task: Task, change: Change, side: Side): Promise<Played> {
  const started = performance.now();
  const args = ["chat", "--quiet", `--query=${task.prompt}`];
  const launch = { program: "hermes", args, seconds: task.timeoutSeconds };
  // The version before the change may be the very one that was quarantined.
  const onTrial = side === "after" ? changedSkills(change) : [];
  const { seen, ...ended } = await canary.run(launch, change[side], treeOf(task.files), onTrial);
  const seconds = Math.round((performance.now() - started) / 100) / 10;

  if (seen.unasked) throw unproven(`In ${task.id}, Hermes ran ${safeLine(seen.unasked)} without asking.`);
  const failed = !ended.timedOut && ended.code !== 0 && `Hermes failed: ${safeLine(lastWords(ended))}`;
  // A model that cannot be reached would lower the mark that the change has to meet.
  if (failed && side === "before")
    throw new Refusal("unavailable", `The task ${task.id} could not run even before the change. ${failed}`);
  const late = ended.timedOut && `It did not finish in ${countOf(task.timeoutSeconds, "second")}.`;
  const cutShort = failed || late;
  if (!seen.heardFromPlugin) throw unproven(`In ${task.id}, the plugin never reported. ${cutShort || ""}`);
  if (cutShort) return { failures: [cutShort], seconds, seen };
  const fileText = (path: string): string | undefined => canary.folder.fileText(path);
  const failures = unmetExpectations(task.expect, { answer: ended.stdout, called: seen.called, fileText });
  return { failures, seconds, seen };
}

function runOf({ failures, seconds, seen }: Played, before: Played): Run {
  const denied = [...seen.denied].map(([key, denial]) => ({ ...denial, new: !before.seen.denied.has(key) }));
  return {
    passed: failures.length === 0,
    failures,
    denied: denied.toSorted((a, b) => Number(b.new) - Number(a.new)).slice(0, MOST_LISTED),
    deniedCount: denied.length,
    newCount: denied.filter((attempt) => attempt.new).length,
    seconds,
  };
}

function coverageNotes(skills: string[], loaded: Set<string>): string[] {
  if (skills.length === 0) return ["No skill differs between the two sides."];
  const untried = skills.filter((name) => !loaded.has(name));
  return untried.length > 0 ? [`This says little about what no task loaded: ${inWords(untried)}.`] : [];
}

/** Plays each task before and after the change, and removes the canary however that ends. */
export async function replay({
  taskSet,
  clone,
  change,
  rules,
  python,
  stop,
  onRun,
}: Replay): Promise<Report> {
  const untriable = clone.runsSnippets && withNewSnippet(change);
  if (untriable) {
    throw new Refusal(
      "invalid",
      `${safeLine(untriable)} adds an inline shell snippet. This profile would run it with no call for the gate to see, so a canary cannot try it. Turn skills.inline_shell off, or remove the snippet.`,
    );
  }
  const canary = new Canary(await CanaryFolder.create(), clone, rules, stop);
  const tasks: Report["tasks"] = [];
  const loaded = new Set<string>();
  let done = 0;
  async function playSide(task: Task, side: Side): Promise<Played> {
    onRun({ done: done++, total: taskSet.tasks.length * 2, task: task.id, side });
    const played = await play(canary, task, change, side);
    played.seen.loadedSkills.forEach((name) => loaded.add(name));
    return played;
  }
  try {
    await canary.proveGate(python);
    for (const task of taskSet.tasks) {
      const before = await playSide(task, "before");
      const after = await playSide(task, "after");
      tasks.push({ id: task.id, before: runOf(before, before), after: runOf(after, before) });
    }
  } finally {
    await canary.folder.remove();
  }

  const skills = changedSkills(change);
  const notes = [...coverageNotes(skills, loaded), ...clone.notes].slice(0, 20);
  const report = reportSchema.parse({ format: 1, taskSet, skills: skills.slice(0, 100), tasks, notes });
  const { passedBefore, passedAfter, newAttempts } = conclude(report).totals;
  if (passedBefore + passedAfter + newAttempts > 0) return report;
  const { id, before } = report.tasks[0]!;
  throw new Refusal(
    "invalid",
    `No task passed before or after the change, so the task set shows nothing about it. In ${id}: ${before.failures[0]}`,
  );
}
