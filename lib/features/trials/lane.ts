// The companion's side of a trial: taking it, saying how far it is, and giving its result.
import {
  LANE_LEASE_SECONDS,
  takeTrialSchema,
  trialProgressSchema,
  trialResultSchema,
  type WireTrial,
} from "@/lib/core/api/trials";
import { TIMES } from "@/lib/core/limits";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { secondsAfter } from "@/lib/core/time";
import { requireHost, type Actor, type HostActor } from "@/lib/services/auth/actor";
import { databaseNow, db, lockByName, transaction, type Tx } from "@/lib/services/db/client";
import type { Trial } from "@/lib/services/db/generated/client";
import { isId, newId } from "@/lib/services/db/ids";
import type { Page } from "@/lib/services/db/pages";
import { privateTopic, signal } from "@/lib/services/db/signals";
import { waitFor } from "@/lib/services/db/wait";
import { openJobDetails } from "../staged/record-key";
import { endTrial, stopTrial } from "./end";
import { obstacleTo, type Write, writeOf } from "./triable";

const NOT_RUNNING = "This trial is not running.";

async function newLease(): Promise<Date> {
  return secondsAfter(await databaseNow(), LANE_LEASE_SECONDS);
}

/** Why a trial that was asked for should no longer run. */
async function lapsed(tx: Tx, trial: Trial, write: Write): Promise<string | undefined> {
  if (write.action.digest !== trial.digest) return "The files changed after this trial was asked for.";
  return (await obstacleTo(tx, write))?.message;
}

async function startNext(tx: Tx, host: HostActor, laneId: string): Promise<WireTrial[]> {
  await lockByName(tx, `trial lane ${laneId}`);
  const open = await tx.trial.findMany({
    where: { laneId, state: { in: ["queued", "running"] } },
    orderBy: { requestedAt: "asc" },
  });
  if (open.some(({ state }) => state === "running")) return [];
  for (const trial of open) {
    const write = await writeOf(tx, trial.actionId);
    const reason = await lapsed(tx, trial, write);
    if (reason) {
      await endTrial(tx, trial, host, { status: "stopped", reason });
      continue;
    }
    const { policyVersion } = await tx.instance.findFirstOrThrow({ select: { policyVersion: true } });
    const { text: policy } = await tx.policyVersion.findUniqueOrThrow({ where: { version: policyVersion } });
    const { id } = trial;
    const started = { where: { id, state: "queued" }, data: { state: "running", policyVersion } } as const;
    if ((await tx.trial.updateMany(started)).count === 0) continue;
    await signal(tx, id);
    const { id: recordId, changeDigest } = openJobDetails(write);
    return [
      { id, home: write.profile.home, recordId, changeDigest, agent: write.profile.agent.name, policy },
    ];
  }
  return [];
}

export async function takeTrial(host: Actor, input: unknown, gone?: AbortSignal): Promise<Page<WireTrial>> {
  requireHost(host);
  const { home, taskCount, wait } = parseOrRefuse(takeTrialSchema, input);
  const offer = { taskCount, leasedUntil: await newLease() };
  const { id: laneId } = await db().trialLane.upsert({
    where: { hostId_home: { hostId: host.id, home } },
    create: { id: newId(), hostId: host.id, home, ...offer },
    update: offer,
  });
  // A home has one companion, and that asks only when it is running nothing.
  for (const trial of await db().trial.findMany({ where: { laneId, state: "running" } }))
    await stopTrial(trial, "The companion was restarted, or lost its connection.");

  const waiting = { seconds: Math.min(wait, TIMES.longPoll), signal: gone, topic: privateTopic(laneId) };
  const items = await waitFor(waiting, async () => {
    const value = gone?.aborted ? [] : await transaction((tx) => startNext(tx, host, laneId));
    return { value, done: value.length > 0 };
  });
  return { items, next: null };
}

async function runningTrial(host: HostActor, id: string): Promise<Trial> {
  const trial = isId(id) && (await db().trial.findUnique({ where: { id } }));
  const isOwn = trial && (await db().trialLane.count({ where: { id: trial.laneId, hostId: host.id } })) > 0;
  if (!isOwn) throw new Refusal("not_found", "This host has no such trial.");
  if (trial.state !== "running") throw new Refusal("conflict", NOT_RUNNING);
  return trial;
}

/** A refusal tells the companion to stop, which is how a freeze or a decision reaches a running trial. */
export async function noteTrialProgress(host: Actor, id: string, input: unknown): Promise<{ noted: true }> {
  requireHost(host);
  const { runsDone } = parseOrRefuse(trialProgressSchema, input);
  const trial = await runningTrial(host, id);
  await db().trialLane.update({ where: { id: trial.laneId }, data: { leasedUntil: await newLease() } });
  const reason = await lapsed(db(), trial, await writeOf(db(), trial.actionId));
  if (reason) {
    await stopTrial(trial, reason);
    throw new Refusal("conflict", reason);
  }
  const further = { where: { id, runsDone: { lt: runsDone } }, data: { runsDone } };
  if ((await db().trial.updateMany(further)).count > 0) await signal(db(), id);
  return { noted: true };
}

export async function finishTrial(host: Actor, id: string, input: unknown): Promise<{ noted: true }> {
  requireHost(host);
  const result = parseOrRefuse(trialResultSchema, input);
  const trial = await runningTrial(host, id);
  if (await transaction((tx) => endTrial(tx, trial, host, result))) return { noted: true };
  throw new Refusal("conflict", NOT_RUNNING);
}
