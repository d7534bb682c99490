import { setTimeout as sleep } from "node:timers/promises";
import { isRefusal } from "@/lib/core/refusal";
import { findProfiles } from "@/lib/host/companion/profiles";
import { causeOf } from "../terminal";
import { auditInChild } from "./conduct-audit";
import { ProfileFeed } from "./conduct-profile";
import type { SideTask, SideTaskSetting } from "./side-task";

const LOOK_MS = 5000;
/** A profile rests for thirty times as long as its last update took, so a large state.db is copied rarely. */
const REST_MS = { perMsSpent: 30, longest: 15 * 60_000, afterFirst: 60_000, afterFailure: 30_000 };

export interface ConductFeedOptions {
  sendConversations?: boolean;
}

interface Fed {
  feed: ProfileFeed;
  restsUntil: number;
  complaint?: string;
}

function complaintOf(error: unknown, profile: string): string {
  const cause =
    isRefusal(error) && error.details.status === 404
      ? "The console is older than this companion, or does not know the profile yet."
      : causeOf(error);
  return `The conduct findings of ${profile} were not sent. ${cause}`;
}

/** Never throws: findings are no reason to end the connection that snapshots and writes depend on. */
export function conductFeed({ bounds, log }: SideTaskSetting, options: ConductFeedOptions): SideTask {
  const setting = { bounds, conversations: options.sendConversations === true, audit: auditInChild };
  return async (connection) => {
    const { signal } = connection;
    const known = new Map<string, Fed>();

    async function update(profile: string): Promise<void> {
      const fed = known.get(profile) ?? {
        feed: new ProfileFeed({ ...setting, profile }, connection),
        restsUntil: 0,
      };
      known.set(profile, fed);
      const started = performance.now();
      if (started < fed.restsUntil || signal.aborted) return;
      const complaint = await fed.feed.update().then(
        () => undefined,
        (error: unknown) => complaintOf(error, profile),
      );
      if (complaint && complaint !== fed.complaint && !signal.aborted) log(complaint);
      fed.complaint = complaint;
      // The first update may audit the whole history, which says little of what the next will cost.
      const longest = fed.restsUntil === 0 ? REST_MS.afterFirst : REST_MS.longest;
      const rest = Math.min((performance.now() - started) * REST_MS.perMsSpent, longest);
      fed.restsUntil = performance.now() + Math.max(rest, complaint ? REST_MS.afterFailure : 0);
    }

    while (!signal.aborted) {
      try {
        for (const { path } of findProfiles(bounds).profiles) await update(path);
      } catch {
        // The home cannot be listed, which the companion's own report runs into and logs.
      }
      await sleep(LOOK_MS, undefined, { signal }).catch(() => undefined);
    }
  };
}
