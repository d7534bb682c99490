import { gainedEntry } from "@/lib/core/hermes/posture/drift";
import { recordEvent } from "@/lib/services/audit/record";
import type { Actor } from "@/lib/services/auth/actor";
import { databaseNow, type Tx } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";

export const CONFIG = "config.yaml";
const MOST_AT_ONCE = 50;

/** What one change loosened, a masked sentence each. */
export interface Loosened {
  whats: string[];
  outside: boolean;
  actionId?: string | null;
}

interface Subject {
  profileId: string;
  agentId: string;
  agentName: string;
  /** When its config last changed. */
  changedAt: Date | null;
}

export function loosenedAlert(
  key: string,
  name: string,
  whats: string[],
): { key: string; message: string } | undefined {
  if (whats.length === 0) return undefined;
  const more = whats.length > 1 ? ` And ${whats.length - 1} more.` : "";
  return { key: `loosened ${key}`, message: `${name} changed outside the console: ${whats[0]}${more}` };
}

/** A revoked entry that came back with this config has raised an alert of its own. */
async function notYetRaised(tx: Tx, { profileId, changedAt }: Subject, whats: string[]): Promise<string[]> {
  if (!changedAt) return whats;
  const returned = await tx.allowlistEntry.findMany({
    where: { profileId, goneAt: null, returnedAt: { gte: changedAt } },
  });
  const raised = new Set(returned.map(({ entry }) => gainedEntry(entry)));
  return whats.filter((what) => !raised.has(what));
}

/** Lists each for the next review. Only a change from outside the console raises an alert. */
export async function recordLoosenings(
  tx: Tx,
  reporter: Actor,
  subject: Subject,
  steps: Loosened[],
): Promise<void> {
  const { profileId, agentId, agentName } = subject;
  for (const { whats, outside, actionId } of steps.filter(({ whats }) => whats.length > 0)) {
    const at = await databaseNow(tx);
    const unlisted = whats.length - MOST_AT_ONCE;
    const listed = [
      ...whats.slice(0, MOST_AT_ONCE),
      ...(unlisted > 0 ? [`And ${unlisted} more, in the audit log.`] : []),
    ];
    // A repeat takes a new id, so that a review of the earlier one does not cover it.
    const where = { profileId, outside, what: { in: listed } };
    const earlier = new Map((await tx.loosening.findMany({ where })).map(({ what, times }) => [what, times]));
    await tx.loosening.deleteMany({ where });
    await tx.loosening.createMany({
      data: listed.map((what) => {
        const times = (earlier.get(what) ?? 0) + 1;
        return { id: newId(), profileId, what, outside, actionId, at, times };
      }),
    });
    await recordEvent(tx, {
      type: "posture.loosened",
      actor: reporter,
      facts: { profile: profileId, agent: agentId, changes: whats.length, outside, by: actionId },
      content: { changes: whats },
      alert: outside
        ? loosenedAlert(profileId, agentName, await notYetRaised(tx, subject, whats))
        : undefined,
    });
  }
}
