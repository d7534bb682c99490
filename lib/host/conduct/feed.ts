import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/core/errors";
import type { SideTask } from "../companion/companion";
import { findProfiles } from "../companion/profiles";
import { type FeedSetting, ProfileFeed } from "./profile-feed";

const LOOK_MS = 5000;
/** A profile rests for thirty times as long as its last update took, so a large state.db is copied rarely. */
const REST_MS = { perMsSpent: 30, longest: 15 * 60_000, afterFirst: 60_000, afterFailure: 30_000 };

interface Fed {
  feed: ProfileFeed;
  restsUntil: number;
  complaint?: string;
}

/** Never throws: findings are no reason to end the connection that snapshots and writes depend on. */
export function conductFeed(setting: Omit<FeedSetting, "profile">, log: (line: string) => void): SideTask {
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
        (error: unknown) => `The conduct findings of ${profile} were not sent. ${messageOf(error)}`,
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
        for (const { path } of findProfiles(setting.bounds).profiles) await update(path);
      } catch {
        // The home cannot be listed, which the companion's own report runs into and logs.
      }
      await sleep(LOOK_MS, undefined, { signal }).catch(() => undefined);
    }
  };
}
