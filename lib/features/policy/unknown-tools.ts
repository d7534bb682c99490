import { z } from "zod";
import { classifyTool, type Policy } from "@/lib/core/policy";
import { parseOrRefuse } from "@/lib/core/refusal";
import { assess } from "@/lib/core/risk/assess";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";
import { appendPolicy } from "./save";

export interface UnknownToolRow {
  name: string;
  calls: number;
  lastSeenAt: string;
}

const classificationSchema = z.object({ name: z.string().min(1).max(256), score: z.int().min(0).max(10) });

export async function noteUnknownTool(name: string): Promise<void> {
  await db().$executeRaw`
    INSERT INTO "UnknownTool" AS seen (name, calls, "lastSeenAt") VALUES (${name}, 1, now())
    ON CONFLICT (name) DO UPDATE SET calls = seen.calls + 1, "lastSeenAt" = now()`;
}

/** Asks the policy again, so that a tool leaves the list however it came to be classified. */
export async function stillUnknownTools(policy: Policy): Promise<UnknownToolRow[]> {
  const seen = await db().unknownTool.findMany({ orderBy: { lastSeenAt: "desc" }, take: 500 });
  return seen
    .filter(({ name }) => assess({ tool: name, args: {} }, policy).unknownTool)
    .map(({ name, calls, lastSeenAt }) => ({ name, calls, lastSeenAt: lastSeenAt.toISOString() }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

export async function classifyUnknownTool(actor: Actor, input: unknown): Promise<number> {
  requireAbility(actor, "secure");
  const { name, score } = parseOrRefuse(classificationSchema, input);
  return transaction(async (tx) => {
    const { version, text } = await tx.policyVersion.findFirstOrThrow({ orderBy: { version: "desc" } });
    return appendPolicy(tx, actor, {
      text: classifyTool(text, name, score),
      note: `Scored ${name} as ${score}`,
      baseVersion: version,
    });
  });
}
