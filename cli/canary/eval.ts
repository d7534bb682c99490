import { constants } from "node:os";
import { conclude, NOT_A_SANDBOX } from "@/lib/core/canary/report";
import { Refusal } from "@/lib/core/refusal";
import { type Change, folderChange, stagedChange } from "@/lib/host/canary/change";
import { type Clone, cloneProfile } from "@/lib/host/canary/clone";
import { readPreview } from "@/lib/host/staged/read-previews";
import { defaultDataFolder, resolveTypedPath } from "../data-folder";
import { chosenHome } from "../hermes/profile";
import { loadPolicy } from "../policy-file";
import { readTaskSet } from "./inputs";
import { replay } from "./replay";
import { reportText } from "./report-text";

export interface EvalFlags {
  tasks: string;
  base?: string;
  staged?: string;
  home?: string;
  policy?: string;
  json?: boolean;
}

async function changeOf(clone: Clone, folder: string | undefined, flags: EvalFlags): Promise<Change> {
  const { base, staged = "" } = flags;
  if (folder !== undefined)
    return folderChange(clone, resolveTypedPath(folder), base === undefined ? base : resolveTypedPath(base));
  const item = readPreview(clone.profile.path, "skills", staged);
  if (item) return stagedChange(clone, item.preview);
  throw new Refusal(
    "not_found",
    `${clone.profile.path} has no staged skill write ${staged}. \`countersign staged\` lists them.`,
  );
}

/** Hermes runs in a process group of its own, which Ctrl-C does not reach. */
function stopOnSignals(): AbortSignal {
  const stopping = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.on(name, () => stopping.abort(128 + constants.signals[name]));
  return stopping.signal;
}

export async function evalSkills(folder: string | undefined, flags: EvalFlags): Promise<void> {
  if ((folder === undefined) === (flags.staged === undefined) || (flags.staged && flags.base))
    throw new Refusal(
      "invalid",
      "Give either a folder, with or without --base, or --staged with a record's id.",
    );
  const taskSet = readTaskSet(flags.tasks);
  const policy = loadPolicy(flags.policy);
  const clone = await cloneProfile(chosenHome(flags));
  const change = await changeOf(clone, folder, flags);

  console.error(`${NOT_A_SANDBOX}\nProving the gate in the canary.`);
  const stop = stopOnSignals();
  try {
    const report = await replay({
      taskSet,
      clone,
      change,
      rules: { policy, dataFolder: defaultDataFolder() },
      stop,
      onRun: ({ done, total, task, side }) => console.error(`Run ${done + 1} of ${total}: ${task}, ${side}.`),
    });
    const conclusion = conclude(report);
    console.log(flags.json ? JSON.stringify({ ...report, ...conclusion }) : reportText(report));
    if (!conclusion.passed) process.exitCode = 1;
  } catch (error) {
    if (!stop.aborted || error !== stop.reason) throw error;
    console.error("Stopped, and the canary is removed.");
    process.exitCode = stop.reason as number;
  }
}
