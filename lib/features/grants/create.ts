import type { WireGrant } from "@/lib/core/api/grants";
import { readDraft, type GrantDraft } from "@/lib/core/grants/draft";
import { Refusal } from "@/lib/core/refusal";
import { secondsAfter } from "@/lib/core/time";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, transaction, type Tx } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { reviewedCalls } from "./reviewed";
import { toWireGrant, WITH_AGENT } from "./wire";

/** The approval that a grant comes from. With digests, it allows only a repeat of that call. */
interface Source {
  sourceId: string;
  digest?: string;
  stateDigest?: string | null;
}

export async function createGrant(actor: Actor, input: unknown): Promise<WireGrant> {
  requireAbility(actor, "secure");
  const draft = readDraft(input);
  const reviewed = (await reviewedCalls(draft)).map(({ scriptsRun }) => scriptsRun!.digest!);
  return transaction(async (tx) => {
    if (draft.agentId && !(await tx.agent.findUnique({ where: { id: draft.agentId } })))
      throw new Refusal("invalid", "There is no such agent.");
    return insertGrant(tx, actor, { ...draft, reviewed });
  });
}

/** The caller has checked the authority. */
export async function insertGrant(
  tx: Tx,
  actor: Actor,
  { minutes, reviewedIn: _calls, ...terms }: GrantDraft & { reviewed: string[] },
  source?: Source,
): Promise<WireGrant> {
  const now = await databaseNow(tx);
  const expiresAt = secondsAfter(now, minutes * 60);
  const grant = await tx.grant.create({
    data: {
      ...terms,
      ...source,
      id: newId(),
      expiresAt,
      createdAt: now,
      createdBy: actor.name,
      createdById: actor.id,
    },
    include: WITH_AGENT,
  });
  await recordEvent(tx, {
    type: "grant.created",
    actor,
    facts: {
      grant: grant.id,
      agent: terms.agentId,
      source: source?.sourceId,
      expiresAt: expiresAt.toISOString(),
      maxUses: terms.maxUses,
    },
    content: terms,
  });
  return toWireGrant(grant, now);
}
