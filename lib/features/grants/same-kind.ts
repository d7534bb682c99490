// Asking once: an approval that also allows the same kind of call for the rest of its session.
import { loadShown } from "@/lib/actions/shown";
import type { Locked } from "@/lib/actions/transition";
import { readCandidate } from "@/lib/core/grants/cover";
import { type SameKind, sameKindAs } from "@/lib/core/grants/same-kind";
import { kindInWords } from "@/lib/core/grants/scope";
import type { Policy } from "@/lib/core/policy";
import { Refusal } from "@/lib/core/refusal";
import { oneLine } from "@/lib/core/text/escape";
import { inertLine } from "@/lib/core/text/inert";
import { lacking, may, type Actor } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import { lockByName } from "@/lib/services/db/client";
import { insertGrant } from "./create";
import { restOfSession } from "./session";
import type { AssessedCall } from "./spend";

/** What a held call's card offers. It is stored with what was shown, so the grant is the one that was read. */
export function offerFor(call: AssessedCall, policy: Policy): SameKind | undefined {
  const { proposal, assessment, evidence } = call;
  // A grant names the session as it is stored.
  if (!proposal.session || inertLine(proposal.session) !== proposal.session) return undefined;
  return sameKindAs(readCandidate(proposal, policy, config.dataFolder), assessment.findings, evidence);
}

/** Makes the offered grant in the transaction that approves the call. After a refusal nothing has changed. */
export async function grantSameKind(actor: Actor, { tx, action, now }: Locked): Promise<Refusal | undefined> {
  if (!may(actor, "secure")) return lacking("secure");
  const { sameKind } = (await loadShown([action], tx))(action.id);
  if (!sameKind)
    return new Refusal("conflict", "This call offers no grant for its session, so nothing was decided.");
  const { minutes, ...audience } = restOfSession(action);
  const { kind, pattern, paths } = sameKind;
  // Several such calls may be waiting, and revoking must end the one grant that they share.
  await lockByName(tx, `same kind for ${action.agentId}`);
  const twins = await tx.grant.count({
    where: {
      ...audience,
      contexts: { equals: audience.contexts },
      kind,
      pattern,
      paths: { equals: paths },
      revokedAt: null,
      expiresAt: { gt: now },
    },
  });
  if (twins > 0) return undefined;
  const name = oneLine(kindInWords(sameKind), 120);
  const draft = { ...sameKind, ...audience, minutes, name, reason: "", maxUses: null };
  await insertGrant(tx, actor, { ...draft, scripts: "reviewed", reviewed: [] }, { sourceId: action.id });
  return undefined;
}
