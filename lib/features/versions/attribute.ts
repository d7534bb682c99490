import { callWrites, FILE_WRITING_TOOLS } from "@/lib/core/files/writers";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import { secondsAfter } from "@/lib/core/time";
import type { Tx } from "@/lib/services/db/client";
import type { Profile } from "@/lib/services/db/generated/client";
import { loadShown } from "../gate/shown";

/** For the report's time on its way, and for a file system's coarse clock. */
const SLACK_SECONDS = 5;
const MOST_CALLS = 500;

/**
 * Returns a way to find the released call that made a change: one that writes that file and was running when
 * the file was written. A call explains one change to a file, so that it cannot cover for a later edit.
 */
export async function callFinder(
  tx: Tx,
  profile: Profile,
  since: Date,
): Promise<(path: string, writtenAt?: Date) => string | undefined> {
  const calls = await tx.action.findMany({
    where: {
      agentId: profile.agentId,
      kind: "tool_call",
      tool: { in: FILE_WRITING_TOOLS },
      rule: { not: "will_stage" },
      OR: [
        { state: "released" },
        { state: "settled", endedAt: { gte: secondsAfter(since, -SLACK_SECONDS) } },
      ],
    },
    include: { versions: { select: { path: true } } },
    orderBy: { createdAt: "desc" },
    take: MOST_CALLS,
  });
  const shown = await loadShown(calls, tx);
  const candidates = calls.map((action) => {
    const call = { ...shown(action.id), tool: action.tool };
    const changedPaths = assess(call, DEFAULT_POLICY).subjects.map((subject) =>
      subject.replace(/^path:/, ""),
    );
    return { action, call, changedPaths };
  });
  return (path, writtenAt) =>
    candidates.find(({ action: { createdAt, holdEndedAt, endedAt, versions }, call, changedPaths }) => {
      const ranThen =
        !writtenAt ||
        (secondsAfter(holdEndedAt ?? createdAt, -SLACK_SECONDS) <= writtenAt &&
          (!endedAt || writtenAt <= secondsAfter(endedAt, SLACK_SECONDS)));
      return (
        ranThen &&
        !versions.some((version) => version.path === path) &&
        callWrites(call, changedPaths, profile.home, path)
      );
    })?.action.id;
}
