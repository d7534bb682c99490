import { z } from "zod";
import { connectorWarnings } from "@/lib/core/connectors/warnings";
import type { Mode } from "@/lib/core/policy";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import { closeDb, db } from "@/lib/services/db/client";
import type { PolicyVersion } from "@/lib/services/db/generated/client";
import { currentPolicy, policyAt } from "@/lib/services/policies";
import { configuredReviewer } from "@/lib/services/reviewer";
import { listUnclassified, type Unclassified } from "./unclassified";

export type PolicyVersionRow = Pick<PolicyVersion, "version" | "author" | "note"> & { createdAt: string };

export interface PolicyOverview {
  version: number;
  text: string;
  mode: Mode;
  boundaries: string[];
  reviewer: string | null;
  /** Entries that cannot work with this console's connectors. */
  warnings: string[];
  unknownTools: Unclassified[];
  unfamiliarPrograms: Unclassified[];
  versions: PolicyVersionRow[];
}

export async function readPolicy(actor: Actor): Promise<PolicyOverview> {
  requireAbility(actor, "read");
  const { version, text } = await db().policyVersion.findFirstOrThrow({ orderBy: { version: "desc" } });
  const { policy } = await policyAt(version);
  const versions = await db().policyVersion.findMany({
    select: { version: true, author: true, note: true, createdAt: true },
    orderBy: { version: "desc" },
  });
  return {
    version,
    text,
    mode: policy.mode,
    boundaries: policy.boundaries.map(({ name }) => name),
    reviewer: configuredReviewer()?.model ?? null,
    warnings: connectorWarnings(policy, config.connectors),
    unknownTools: await listUnclassified("tool", policy),
    unfamiliarPrograms: await listUnclassified("program", policy),
    versions: versions.map((row) => ({ ...row, createdAt: row.createdAt.toISOString() })),
  };
}

/** For the launcher, which has no actor, and must leave no connection of its own open. */
export async function warningsAtStart(): Promise<string[]> {
  const { policy } = await currentPolicy().finally(closeDb);
  return connectorWarnings(policy, config.connectors);
}

/** A version's text, and the text that it replaced. */
export async function readPolicyChange(
  actor: Actor,
  input: unknown,
): Promise<{ before: string; after: string }> {
  requireAbility(actor, "read");
  const { version } = parseOrRefuse(
    z.object({ version: z.coerce.number().pipe(z.int32().positive()) }),
    input,
  );
  const [after, before] = await db().policyVersion.findMany({
    where: { version: { lte: version } },
    orderBy: { version: "desc" },
    take: 2,
  });
  if (after?.version !== version) throw new Refusal("not_found", "There is no such policy version.");
  return { before: before?.text ?? "", after: after.text };
}
