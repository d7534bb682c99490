import { parsePolicy, type Policy } from "@/lib/core/policy";
import { db, type Tx } from "./db/client";
import { singleton } from "./singleton";

export interface VersionedPolicy {
  version: number;
  policy: Policy;
}

const last = (): { compiled?: VersionedPolicy } => singleton("policy", () => ({}));

/** A version never changes, so the last one compiled is kept. */
export async function policyAt(version: number, tx: Tx = db()): Promise<VersionedPolicy> {
  const { compiled } = last();
  if (compiled?.version === version) return compiled;
  const { text } = await tx.policyVersion.findUniqueOrThrow({ where: { version } });
  const parsed = parsePolicy(text);
  if (!parsed.ok) throw new Error(`Policy version ${version} no longer reads: ${parsed.errors[0]?.message}`);
  return (last().compiled = { version, policy: parsed.policy });
}

export async function currentPolicy(tx: Tx = db()): Promise<VersionedPolicy> {
  const { policyVersion } = await tx.instance.findFirstOrThrow({ select: { policyVersion: true } });
  return policyAt(policyVersion, tx);
}

/** Costs no query, and may be out of date: the caller checks the version in its own statement. */
export async function likelyPolicy(): Promise<VersionedPolicy> {
  return last().compiled ?? currentPolicy();
}
