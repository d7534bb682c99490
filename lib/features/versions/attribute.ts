import { loadShown } from "@/lib/actions/shown";
import { JOBS_FILE } from "@/lib/core/hermes/cron";
import { readConfig } from "@/lib/core/hermes/posture/read-config";
import type { ToolArgs } from "@/lib/core/risk/types";
import { memoryFileOf } from "@/lib/core/staged/memory/apply";
import { type MemoryFile, writeSettings } from "@/lib/core/staged/settings";
import type { FileChange } from "@/lib/core/staged/types";
import { secondsAfter } from "@/lib/core/time";
import { editsBy } from "@/lib/core/versions/edits";
import type { FileEdit } from "@/lib/core/versions/file-edit";
import { areJobsAsked } from "@/lib/core/versions/jobs";
import { matchMemory } from "@/lib/core/versions/memory";
import { replay } from "@/lib/core/versions/replay";
import { fileText, type Match } from "@/lib/core/versions/text";
import { currentFile } from "@/lib/profiles/current-file";
import { loadContents, namedIn } from "@/lib/services/contents";
import type { Tx } from "@/lib/services/db/client";
import type { Comparison, Profile } from "@/lib/services/db/generated/client";

/** The tools whose effect on an agent's own files can be told from their arguments. A shell's cannot. */
const WRITING_TOOLS = ["memory", "skill_manage", "write_file", "patch", "cronjob", "cronjob_manage"];
/** For a report's time on its way. */
const SLACK_SECONDS = 5;
const MOST_CALLS = 500;

interface Writer {
  id: string;
  tool: string;
  args: ToolArgs;
  editsOf(path: string): FileEdit[];
}

export interface Credit {
  actionId: string;
  comparison: Comparison;
}

/** The released calls that write files and may have run between two times, oldest first. */
export async function writersBetween(tx: Tx, profile: Profile, from: Date, to: Date): Promise<Writer[]> {
  const calls = await tx.action.findMany({
    where: {
      agentId: profile.agentId,
      kind: "tool_call",
      tool: { in: WRITING_TOOLS },
      rule: { not: "will_stage" },
      createdAt: { lte: to },
      OR: [
        { state: "released" },
        {
          state: { in: ["settled", "unknown", "reversing"] },
          endedAt: { gte: secondsAfter(from, -SLACK_SECONDS) },
        },
      ],
    },
    orderBy: [{ endedAt: "desc" }, { createdAt: "desc" }],
    take: MOST_CALLS,
  });
  const shown = await loadShown(calls, tx);
  return calls.reverse().map(({ id, tool }) => {
    const call = { ...shown(id), tool };
    return { id, tool, args: call.args, editsOf: editsBy(call, profile.home) };
  });
}

/** Whether it is a call of the tool that Hermes has for this file alone. */
function isOwnTool({ tool, args }: Writer, path: string): boolean {
  if (tool === "memory") return path === `memories/${memoryFileOf(args)}` && args.action !== "search";
  return tool.startsWith("cronjob") && path === JOBS_FILE && args.action !== "list";
}

async function memoryLimit(tx: Tx, profileId: string, path: string): Promise<number> {
  const read = readConfig((await currentFile(profileId, "config.yaml", tx))?.bytes ?? null);
  const { memoryLimits } = writeSettings("config" in read ? read.config.settings : {});
  return memoryLimits[path.slice("memories/".length) as MemoryFile];
}

/** The call that asked for what the file now holds, if one did. `arrived` are contents that are not stored yet. */
export async function creditFor(
  tx: Tx,
  profileId: string,
  writers: Writer[],
  change: FileChange<string>,
  arrived = new Map<string, Uint8Array>(),
): Promise<Credit | undefined> {
  const { path } = change;
  const editing = writers.filter((writer) => writer.editsOf(path).length > 0);
  const own = writers.filter((writer) => isOwnTool(writer, path));
  const latest = own.at(-1) ?? editing.at(-1);
  if (!latest) return undefined;
  const stored = await loadContents(namedIn([change]), tx);
  const [before, after] = [change.before, change.after].map((id) =>
    id === null ? null : (arrived.get(id) ?? stored.get(id)),
  );
  if (after === undefined) return { actionId: latest.id, comparison: "awaited" };
  const [was, is] = [before && fileText(before), after && fileText(after)];
  if (is === undefined) return undefined;

  const edits = editing.map((writer) => writer.editsOf(path));
  const replayed = replay(path, was, is, edits);
  if (replayed) return { actionId: editing[replayed.index]!.id, comparison: replayed.match };
  if (own.length === 0 || before === undefined || was === undefined) return undefined;
  const asked = own.map(({ args }) => args);
  let match: Match | undefined;
  if (path !== JOBS_FILE)
    match = matchMemory(was ?? "", is ?? "", asked, await memoryLimit(tx, profileId, path));
  else if (areJobsAsked(before, after, asked)) match = "partly";
  return match && { actionId: latest.id, comparison: match };
}
