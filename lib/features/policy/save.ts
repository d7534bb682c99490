import { z } from "zod";
import { parsePolicy, type Policy, type PolicyError } from "@/lib/core/policy";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { transaction, type Tx } from "@/lib/services/db/client";

const draftSchema = z.object({
  text: z.string(),
  note: z.string().trim().max(200).default(""),
  baseVersion: z.int32(),
});
export type PolicyDraft = z.output<typeof draftSchema>;

export function refuseErrors(errors: PolicyError[], source: string = "The policy"): Refusal {
  const listed = errors.map(({ line, message }) => `line ${line}: ${message}`).join(" ");
  return new Refusal("invalid", `${source} was refused, ${listed}`, { errors });
}

export function compileOrRefuse(text: string, source?: string): Policy {
  const parsed = parsePolicy(text);
  if (!parsed.ok) throw refuseErrors(parsed.errors, source);
  return parsed.policy;
}

export async function savePolicy(actor: Actor, input: unknown): Promise<number> {
  requireAbility(actor, "secure");
  const draft = parseOrRefuse(draftSchema, input);
  return transaction((tx) => appendPolicy(tx, actor, draft));
}

/** Puts a new version in force, unless someone else's has come since `baseVersion`. */
export async function appendPolicy(
  tx: Tx,
  actor: Actor,
  { text, note, baseVersion }: PolicyDraft,
  fileName?: string,
): Promise<number> {
  compileOrRefuse(text, fileName);
  if (text.includes("\0") || !text.isWellFormed())
    throw new Refusal("invalid", "The policy holds a NUL character or a lone surrogate.");
  const version = baseVersion + 1;
  const { count } = await tx.instance.updateMany({
    where: { policyVersion: baseVersion },
    data: { policyVersion: version },
  });
  if (count === 0) {
    throw new Refusal(
      "conflict",
      "Someone saved another version meanwhile. Your draft is unchanged: compare it with theirs, then save again.",
    );
  }
  await tx.policyVersion.create({
    data: { version, text, fileName, author: actor.name, note: inertLine(note) },
  });
  await recordEvent(tx, {
    type: "policy.saved",
    actor,
    facts: { version },
    content: { text, note: inertLine(note) },
  });
  return version;
}
