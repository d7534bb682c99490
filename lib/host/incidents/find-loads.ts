import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type JobAnswer, MOST_SKILL_LOADS, type SkillLoad } from "@/lib/core/api/companion-jobs";
import { howLoaded } from "@/lib/core/incidents/loads";
import { groupDigits } from "@/lib/core/text/words";
import type { Bounds } from "../companion/bounds";
import { entryAt } from "../files";
import type { HermesHome } from "../hermes/home";
import { storedSessions } from "../sessions/state-db";

/** The sessions in a profile's state.db that loaded a skill. Only their ids and times leave the machine. */
export async function findLoads(
  bounds: Bounds,
  profile: HermesHome,
  skills: string[],
): Promise<JobAnswer<"find_loads">> {
  const file = join(profile.path, "state.db");
  if (!entryAt(file)) return { status: "done", loads: [], note: "The profile has no state.db." };
  const loads: SkillLoad[] = [];
  let note: string | undefined;
  for await (const session of storedSessions(bounds.locate(file), (caution) => (note = caution))) {
    const transcript = session.read({ withTimes: true });
    const load = howLoaded(transcript, skills);
    if (load) {
      const lastAt = new Date(session.activity().lastMs).toJSON();
      loads.push({ session: session.id.slice(0, 200), startedAt: transcript.time ?? null, lastAt, ...load });
    }
    // An agent may be waiting for a snapshot.
    await nextTurn();
  }
  if (loads.length > MOST_SKILL_LOADS)
    note = `Only the latest ${groupDigits(MOST_SKILL_LOADS)} of ${groupDigits(loads.length)} are listed.`;
  return { status: "done", loads: loads.slice(-MOST_SKILL_LOADS), note };
}
