import type { Ability } from "@/lib/core/people/roles";
import { recordEvent } from "../audit/record";
import { transaction } from "../db/client";
import { lacking, may, type Actor } from "./actor";
import { countAttempt, THROTTLE_MINUTES } from "./throttle";

const ATTEMPTS = {
  "freeze.set_refused": "freeze agents",
  "freeze.lift_refused": "lift a freeze",
  "token.create_refused": "make a token",
  "token.revoke_refused": "revoke a token",
};

/** As `requireAbility`, with the refusal on the record. Nothing that the caller sent is kept. */
export async function requireOnRecord(
  actor: Actor,
  ability: Ability,
  type: keyof typeof ATTEMPTS,
): Promise<void> {
  if (may(actor, ability)) return;
  const refusal = lacking(ability);
  const standing = await countAttempt("refusal", `${type} ${actor.kind} ${actor.id}`);
  if (standing === "throttled") throw refusal;
  const fromAgentsSide = actor.kind === "agent" || actor.kind === "host";
  await transaction((tx) =>
    recordEvent(tx, {
      type,
      actor,
      facts: {
        cause: refusal.code,
        quietMinutes: standing === "just_throttled" ? THROTTLE_MINUTES : undefined,
      },
      content: { reason: refusal.message },
      alert: fromAgentsSide
        ? {
            key: `overreach ${actor.id}`,
            message: `The ${actor.kind} ${actor.name} tried to ${ATTEMPTS[type]} with its own token.`,
          }
        : undefined,
    }),
  );
  throw refusal;
}
