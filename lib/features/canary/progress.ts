import { CANARY_LEASE_SECONDS, canaryProgressSchema, type CanaryRules } from "@/lib/core/api/canary";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { secondsAfter } from "@/lib/core/time";
import { takenJob } from "@/lib/jobs/companion-queue";
import { requireHost, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { signal } from "@/lib/services/db/signals";
import { stopCanaryRun } from "./end";
import { obstacleTo, type Write, writeOf } from "./obstacle";

async function callOff(id: string, reason: string): Promise<never> {
  await stopCanaryRun(id, reason);
  throw new Refusal("conflict", reason);
}

/** Calls the run off if it should no longer go on. */
async function writeStillTriable(id: string): Promise<Write> {
  const run = await db().canaryRun.findUnique({ where: { id } });
  if (!run) throw new Refusal("not_found", "This job is not a canary run.");
  const write = await writeOf(db(), run.actionId);
  if (write.action.digest !== run.digest)
    await callOff(id, "The files changed after this run was asked for.");
  const obstacle = await obstacleTo(db(), write);
  return obstacle ? callOff(id, obstacle.message) : write;
}

/** A run starts once, so a second claim means that the companion has lost it. */
export async function startCanaryRun(id: string): Promise<CanaryRules> {
  const { profile } = await writeStillTriable(id);
  const { policyVersion } = await db().instance.findFirstOrThrow({ select: { policyVersion: true } });
  const { text } = await db().policyVersion.findUniqueOrThrow({ where: { version: policyVersion } });
  const started = { where: { id, state: "queued" }, data: { state: "running", policyVersion } } as const;
  if ((await db().canaryRun.updateMany(started)).count === 0)
    await callOff(id, "The companion was restarted, or lost its connection.");
  await signal(db(), id);
  return { agent: profile.agent.name, policy: text };
}

/** Renews the lease. A refusal tells the companion to stop, which is how a freeze or a decision reaches a run. */
export async function noteCanaryProgress(host: Actor, id: string, input: unknown): Promise<{ noted: true }> {
  requireHost(host);
  const { runsDone } = parseOrRefuse(canaryProgressSchema, input);
  await takenJob(host.id, id);
  await writeStillTriable(id);
  const expiresAt = secondsAfter(await databaseNow(), CANARY_LEASE_SECONDS);
  await db().companionJob.updateMany({ where: { id }, data: { expiresAt } });
  const further = { where: { id, runsDone: { lt: runsDone } }, data: { runsDone } };
  if ((await db().canaryRun.updateMany(further)).count > 0) await signal(db(), id);
  return { noted: true };
}
