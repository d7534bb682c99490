import { once } from "node:events";
import { plainLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { noteSeen } from "@/lib/services/audit/seen";
import { configuredWitnesses, type Witness } from "@/lib/services/audit/witnesses";
import { SYSTEM } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { logFault } from "@/lib/services/log";
import { singleton } from "@/lib/services/singleton";
import { stopping } from "@/lib/services/stopping";
import { readHead } from "./head";

const PATIENCE_SECONDS = 10;
/** About five minutes, so that a restart at the other end alerts nobody. */
export const FAILURES_BEFORE_ALERT = 60;

export interface WitnessState {
  kind: Witness["kind"];
  place: string;
  sent: { at: string; size: number } | null;
  failing: { since: string; cause: string } | null;
}

interface Delivery extends Pick<WitnessState, "sent" | "failing"> {
  note?: string;
  failures: number;
  /** A write to a dead mount cannot be cancelled, so no second one is started behind it. */
  underWay?: Promise<string[]>;
}

function deliveryTo({ place }: Witness): Delivery {
  const byPlace = singleton("audit.witnesses", () => new Map<string, Delivery>());
  return byPlace.get(place) ?? byPlace.set(place, { sent: null, failing: null, failures: 0 }).get(place)!;
}

export function witnessStates(): WitnessState[] {
  return configuredWitnesses().map((witness) => {
    const { sent, failing } = deliveryTo(witness);
    return { kind: witness.kind, place: witness.place, sent, failing };
  });
}

async function deliver(witness: Witness, delivery: Delivery, note: string): Promise<string[]> {
  if (delivery.underWay) throw new Error("An earlier attempt has still not ended.");
  const giveUp = new AbortController();
  const abort = (): void => giveUp.abort();
  const timer = setTimeout(abort, PATIENCE_SECONDS * 1000);
  stopping().signal.addEventListener("abort", abort);
  try {
    const late = once(giveUp.signal, "abort").then(() => undefined);
    delivery.underWay = witness.send(note, giveUp.signal).finally(() => (delivery.underWay = undefined));
    const held = await Promise.race([late, delivery.underWay]);
    if (!held) throw new Error(`It did not answer in ${PATIENCE_SECONDS} seconds.`);
    return held;
  } finally {
    clearTimeout(timer);
    stopping().signal.removeEventListener("abort", abort);
  }
}

/** `fetch` says only "fetch failed", and keeps the reason a level or two down. */
function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return error.cause ? rootCause(error.cause) : error.message;
}

async function noteFailure(witness: Witness, delivery: Delivery, error: unknown): Promise<void> {
  const cause = plainLine(rootCause(error), 300);
  if (!delivery.failing) logFault(`The witness ${witness.place} is not taking checkpoints`, cause);
  delivery.failing = { since: delivery.failing?.since ?? (await databaseNow()).toISOString(), cause };
  if (++delivery.failures !== FAILURES_BEFORE_ALERT) return;
  await recordEvent(db(), {
    type: "audit.witness_failing",
    actor: SYSTEM,
    facts: { witness: witness.kind },
    alert: {
      key: `audit.witness.${witness.kind}`,
      message: `The audit log's witness ${witness.place} is not taking checkpoints: ${cause}`,
    },
  });
}

/** Sends the latest checkpoint if the witness lacks it. It covers all earlier ones, so missed ones need no queue. */
export async function tellWitness(kind: Witness["kind"]): Promise<void> {
  const witness = configuredWitnesses().find((configured) => configured.kind === kind);
  if (!witness) return;
  const [head, delivery] = [await readHead(), deliveryTo(witness)];
  if (head.kind !== "sound" || head.checkpoint.note === delivery.note) return;
  const { note, size } = head.checkpoint;
  let held: string[];
  try {
    held = await deliver(witness, delivery, note);
  } catch (error) {
    if (!stopping().signal.aborted) await noteFailure(witness, delivery, error);
    return;
  }
  noteSeen(held.slice(-2));
  const sent = { at: (await databaseNow()).toISOString(), size };
  Object.assign(delivery, { note, sent, failing: null, failures: 0 });
}
