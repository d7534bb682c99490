import { whyNotTheirs } from "@/lib/actions/routing";
import { loadShown } from "@/lib/actions/shown";
import { GRANT_LIMITS, sessionGrantRequestSchema, type WireGrant } from "@/lib/core/api/grants";
import type { Audience } from "@/lib/core/grants/scope";
import { NO_SECRETS } from "@/lib/core/grants/secrets";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { oneLine } from "@/lib/core/text/escape";
import { MASK } from "@/lib/core/text/mask";
import { secondsAfter } from "@/lib/core/time";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db, lockByName, transaction, type Tx } from "@/lib/services/db/client";
import type { Action } from "@/lib/services/db/generated/client";
import { findById } from "@/lib/services/db/ids";
import { insertGrant } from "./create";
import { APPROVED_STATES } from "./past-calls";
import { mayRevoke } from "./revoke";
import { toWireGrant, WITH_AGENT } from "./wire";

export interface SessionOffer {
  possible: boolean;
  /** Only a secret in the call stands in the way. */
  holdsSecret: boolean;
  /** The grant that already allows it, or did. */
  grant: WireGrant | null;
  mayRevoke: boolean;
}

function findAction(tx: Tx, id: string): Promise<Action> {
  return findById("action", id, (where) => tx.action.findUnique({ where }));
}

async function obstacleTo(tx: Tx, action: Action, now: Date): Promise<string | undefined> {
  if (
    action.kind !== "tool_call" ||
    action.deciderKind !== "person" ||
    !APPROVED_STATES.includes(action.state)
  )
    return "Only a call that a person has approved can be allowed for its session.";
  if (!action.session) return "This call names no session.";
  if (action.rule === "scoring_error") return "This call could not be judged, so a person decides each time.";
  const shown = (await loadShown([action], tx))(action.id);
  if (secondsAfter(action.createdAt, GRANT_LIMITS.sessionHours * 3600) < now || !shown.display)
    return `This approval is more than ${GRANT_LIMITS.sessionHours} hours old.`;
  if (shown.page) return "The same call would do something else on another page.";
  return JSON.stringify([shown.args, action.session]).includes(MASK) ? NO_SECRETS : undefined;
}

/** One approval gives one grant, so that an approver cannot bring back what a security lead revoked. */
async function earlierGrant(
  tx: Tx,
  actor: Actor,
  action: Action,
  now: Date,
): Promise<Pick<SessionOffer, "grant" | "mayRevoke">> {
  const { id, digest, stateDigest, scriptsDigest, session, context, parentSession } = action;
  const twin = {
    digest,
    stateDigest,
    ...(scriptsDigest && { reviewed: { has: scriptsDigest } }),
    session,
    contexts: { has: context ?? "unstated" },
    subagents: parentSession !== null,
  };
  const grant = await tx.grant.findFirst({
    where: { OR: [{ sourceId: id }, { ...twin, revokedAt: null, expiresAt: { gt: now } }] },
    include: WITH_AGENT,
    orderBy: { createdAt: "desc" },
  });
  return { grant: grant && toWireGrant(grant, now), mayRevoke: grant !== null && mayRevoke(actor, grant) };
}

export async function readSessionOffer(actor: Actor, actionId: string): Promise<SessionOffer> {
  requireAbility(actor, "read");
  const [action, now] = [await findAction(db(), actionId), await databaseNow()];
  const obstacle = await obstacleTo(db(), action, now);
  const earlier = await earlierGrant(db(), actor, action, now);
  return {
    ...earlier,
    possible: !whyNotTheirs(actor, action) && !obstacle && !earlier.grant,
    holdsSecret: obstacle === NO_SECRETS,
  };
}

/** The same agent, session and context as this call's, for a working day. */
export function restOfSession({
  agentId,
  session,
  context,
  parentSession,
}: Action): Audience & { minutes: number } {
  const [contexts, subagents] = [[context ?? "unstated"], parentSession !== null];
  return { agentId, session, contexts, subagents, minutes: GRANT_LIMITS.sessionHours * 60 };
}

/** The one grant an approver may make: the identical call, by the same agent, in the same session and context. */
export async function allowForSession(actor: Actor, input: unknown): Promise<WireGrant> {
  requireAbility(actor, "decide");
  const { actionId } = parseOrRefuse(sessionGrantRequestSchema, input);
  return transaction(async (tx) => {
    const action = await findAction(tx, actionId);
    const notTheirs = action.routedTo !== null && whyNotTheirs(actor, action);
    if (notTheirs) throw notTheirs;
    const { id: sourceId, digest, stateDigest, tool } = action;
    await lockByName(tx, `session grant ${digest}`);
    const now = await databaseNow(tx);
    const obstacle = await obstacleTo(tx, action, now);
    if (obstacle) throw new Refusal("conflict", obstacle);
    const { grant } = await earlierGrant(tx, actor, action, now);
    if (grant?.status === "live") return grant;
    if (grant)
      throw new Refusal("conflict", "The grant from this approval has ended. It takes a new approval.");
    const draft = {
      name: oneLine(action.headline, 120),
      reason: "",
      tool,
      pattern: null,
      paths: [],
      hosts: [],
      scripts: "reviewed" as const,
      reviewed: action.scriptsDigest ? [action.scriptsDigest] : [],
      ...restOfSession(action),
      maxUses: null,
    };
    return insertGrant(tx, actor, draft, { sourceId, digest, stateDigest });
  });
}
