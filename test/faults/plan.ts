// What a seed means: the calls, what people do about them, and the faults.
import type { Dice } from "./dice";
import { type CallKind, type Decision, OUTAGES, type Outage, type Reach } from "./evidence";

export interface Size {
  hosts: number;
  agents: number;
  approvers: number;
  /** Of each agent, in a round. */
  calls: number;
  /** In a round, where they may overlap. */
  outages: number;
}

export const SHORT: Size = { hosts: 1, agents: 6, approvers: 3, calls: 2, outages: 2 };
export const LONG: Size = { hosts: 2, agents: 16, approvers: 5, calls: 3, outages: 2 };

export interface CallPlan {
  /** Also the name of the folder that it works on. */
  name: string;
  kind: CallKind;
  /** Only for a write or a delete. */
  reach: Reach;
  /** The new folder of its round. */
  sharedFolder: string;
  /** Whether a person edits its file between its end and its outcome. */
  editedAtOnce: boolean;
  /** What the agent does about a hold, besides waiting for it. */
  manner: "patient" | "claims twice" | "claims regardless" | "claims another call" | "withdraws" | "hurries";
  votes: Decision[];
  /** Whether those with no right to it try to decide and claim it first. */
  trespassed: boolean;
  undo: "no" | "race" | "race, then redo" | "race, then take back" | "edit, then race";
  status: "ok" | "error";
  dice: Dice;
}

export function planCall(run: Dice, name: string): CallPlan {
  const dice = run.for(name);
  return {
    name,
    dice,
    kind: dice.pick("kind", ["read", "forbidden", "write", "write", ...Array<CallKind>(6).fill("delete")]),
    reach: dice.pick("reach", ["narrow", "wide", "wide", "shared", "shared"]),
    sharedFolder: `new-${/round-(\d+)/.exec(name)?.[1] ?? "other"}`,
    editedAtOnce: dice.below("edited at once", 4) === 0,
    manner: dice.pick("manner", [
      ...Array<"patient">(2).fill("patient"),
      ...Array<"claims twice">(4).fill("claims twice"),
      ...Array<"claims regardless">(2).fill("claims regardless"),
      "claims another call",
      "withdraws",
      "hurries",
    ]),
    votes: dice.pick<Decision[]>("votes", [
      ["approve", "approve"],
      ["approve", "approve"],
      ["approve", "approve", "approve"],
      ["approve", "approve", "reject"],
      ["reject", "approve"],
      ["reject", "reject"],
    ]),
    trespassed: dice.below("trespassed", 4) === 0,
    undo: dice.pick("undo", ["no", "race", "race, then redo", "race, then take back", "edit, then race"]),
    status: dice.pick("status", ["ok", "ok", "ok", "error"]),
  };
}

/**
 * A request of one kind, as it leaves or as its success arrives. `unconfirmed` is when a write or a restore has been
 * made, and the word of it is on its way.
 */
export interface Moment {
  step: string;
  phase: "sent" | "acknowledged" | "unconfirmed";
}

export interface OutagePlan extends Moment {
  kind: Outage;
  /** How many such moments of the round pass first. */
  skip: number;
  delayMs: number;
}

/** Every kind of outage comes once in each cycle, in a new order. */
export function planOutage(run: Dice, index: number): OutagePlan {
  const cycle = Math.floor(index / OUTAGES.length);
  const kind = run.for(`cycle ${cycle}`).shuffled(OUTAGES)[index % OUTAGES.length]!;
  const dice = run.for(`outage ${index}`);
  const [skip, delayMs] = [dice.below("skip", 2), dice.pick("delay", [2, 5, 10, 20, 60])];
  // Timing alone would seldom meet the instant between doing a thing and saying so. Every other cycle aims at it.
  const aimed = { kind, phase: "unconfirmed", skip: 0, delayMs: 0 } as const;
  if (kind === "companion killed") {
    if (cycle % 2 === 0) return { ...aimed, step: "restore" };
    const step = dice.pick("step", ["claim", "outcome", "undo"]);
    return { kind, step, phase: step === "undo" ? "acknowledged" : "sent", skip, delayMs };
  }
  if (kind === "replica killed" && cycle % 2 === 0)
    return { ...aimed, step: dice.pick("step", ["approved", "claimed", "undo_started"]) };
  // What was just acknowledged is what a crash is likeliest to lose.
  if (kind === "database killed") {
    const step = dice.pick("step", ["decide", "decide", "claim", "undo"]);
    return { kind, step, phase: "acknowledged", skip, delayMs: 0 };
  }
  const step = dice.pick("step", ["decide", "claim", "outcome", "undo"]);
  return { kind, step, phase: dice.pick("phase", ["sent", "acknowledged"]), skip, delayMs };
}
