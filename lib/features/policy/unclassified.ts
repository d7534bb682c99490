// The tools and programs that agents have used, and that neither the shipped rules nor the policy know.
import { z } from "zod";
import { classifyProgram, classifyTool, type Policy } from "@/lib/core/policy";
import { parseOrRefuse } from "@/lib/core/refusal";
import { assess } from "@/lib/core/risk/assess";
import { recordOf, UNFAMILIAR } from "@/lib/core/risk/programs";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";
import { singleton } from "@/lib/services/singleton";
import { appendPolicy } from "./save";

const MOST_KEPT = 500;

const KINDS = {
  tool: {
    classify: classifyTool,
    isUnknown: (name: string, policy: Policy): boolean =>
      assess({ tool: name, args: {} }, policy).unknownTool,
  },
  program: {
    classify: classifyProgram,
    isUnknown: (name: string, { programs }: Policy): boolean =>
      recordOf(name) === UNFAMILIAR && !programs.some(({ matches }) => matches(name)),
  },
};
export type UnclassifiedKind = keyof typeof KINDS;

export interface Unclassified {
  name: string;
  calls: number;
  lastSeenAt: string;
}

const classificationSchema = z.object({
  kind: z.enum(["tool", "program"]),
  name: z.string().min(1).max(256),
  score: z.int().min(0).max(10),
});

/** The calls of each name that this replica has not stored yet. */
const unstored = (kind: UnclassifiedKind): Map<string, number> =>
  singleton(`unclassified ${kind}`, () => new Map<string, number>());

/** Only counts, so that no call waits for it. `storeUnclassified` writes the counts. */
export function noteUnclassified(kind: UnclassifiedKind, name: string): void {
  const counts = unstored(kind);
  if (counts.has(name) || counts.size < MOST_KEPT) counts.set(name, (counts.get(name) ?? 0) + 1);
}

export async function storeUnclassified(kind: UnclassifiedKind): Promise<void> {
  const counts = unstored(kind);
  if (counts.size === 0) return;
  const [names, calls] = [[...counts.keys()], [...counts.values()]];
  counts.clear();
  // In order, so that two replicas cannot deadlock.
  await db().$executeRaw`
    INSERT INTO "UnknownTool" AS seen (kind, name, calls, "lastSeenAt")
    SELECT ${kind}, name, calls, now() FROM unnest(${names}::text[], ${calls}::int[]) noted (name, calls) ORDER BY name
    ON CONFLICT (kind, name) DO UPDATE SET calls = seen.calls + excluded.calls, "lastSeenAt" = now()`;
  await db().$executeRaw`
    DELETE FROM "UnknownTool" WHERE kind = ${kind} AND name IN (
      SELECT name FROM "UnknownTool" WHERE kind = ${kind} ORDER BY "lastSeenAt" DESC OFFSET ${MOST_KEPT})`;
}

/** Asks the policy again, so that a name leaves the list however it came to be classified. */
export async function listUnclassified(kind: UnclassifiedKind, policy: Policy): Promise<Unclassified[]> {
  await storeUnclassified(kind);
  const seen = await db().unknownTool.findMany({
    where: { kind },
    orderBy: { lastSeenAt: "desc" },
    take: MOST_KEPT,
  });
  return seen
    .filter(({ name }) => KINDS[kind].isUnknown(name, policy))
    .map(({ name, calls, lastSeenAt }) => ({ name, calls, lastSeenAt: lastSeenAt.toISOString() }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

export async function classifyName(actor: Actor, input: unknown): Promise<number> {
  requireAbility(actor, "secure");
  const { kind, name, score } = parseOrRefuse(classificationSchema, input);
  return transaction(async (tx) => {
    const { version, text } = await tx.policyVersion.findFirstOrThrow({ orderBy: { version: "desc" } });
    return appendPolicy(tx, actor, {
      text: KINDS[kind].classify(text, name, score),
      note: `Scored ${name} as ${score}`,
      baseVersion: version,
    });
  });
}
