// How much a run did. One that did little proves little, so the checker fails it.
import { type Call, FAULTS, type Ledgers } from "./evidence";

const wasAcknowledged = ({ status }: { status: number }) => status < 300;
const decided = (decision: string) => (call: Call) =>
  call.votes.some((vote) => vote.decision === decision && wasAcknowledged(vote));

/** For each sort of call: how to know one, and how many a run needs. */
const SORTS: Record<string, [(call: Call) => unknown, number]> = {
  calls: [() => true, 36],
  "run at once": [({ runs }) => runs.some(({ on }) => on === "proposal"), 3],
  "run on a claim": [({ runs }) => runs.some(({ on }) => on === "claim"), 5],
  "holds raced for": [({ votes }) => votes.length > 1, 10],
  "approvals acknowledged": [decided("approve"), 5],
  "rejections acknowledged": [decided("reject"), 2],
  "decisions whose answer was lost": [
    ({ votes }) => votes.some(({ approver, detail }) => detail?.startsWith(`${approver} already`)),
    1,
  ],
  "holds trespassed on": [({ trespasses }) => trespasses.some(({ status }) => status === 403), 1],
  "undos done": [({ restored }) => restored !== undefined, 3],
  "undos done beside a person's commits": [
    ({ restored, reach }) => restored !== undefined && reach === "wide",
    1,
  ],
  "undos done in a shared new folder": [
    ({ restored, reach }) => restored !== undefined && reach === "shared",
    1,
  ],
  "edits before the outcome": [({ edit }) => edit?.when === "before the outcome", 1],
  "undos done, then the change made again": [({ edit }) => edit?.when === "after the undo", 1],
  "undos taken back": [({ clicks }) => clicks.some((click) => click.takesBack && wasAcknowledged(click)), 1],
  "undos over someone's edit": [
    ({ edit, clicks }) => edit?.when === "before the undo" && clicks.some(wasAcknowledged),
    1,
  ],
};

export type Tally = { what: string; count: number; least: number }[];

export function tally({ calls, faults, checkpoints, retries }: Ledgers): Tally {
  return [
    ...Object.entries(SORTS).map(([what, [isOne, least]]) => ({
      what,
      count: calls.filter(isOne).length,
      least,
    })),
    ...FAULTS.map((what) => ({ what, count: faults.filter(({ kind }) => kind === what).length, least: 1 })),
    { what: "requests sent again", count: retries, least: 10 },
    { what: "checkpoints kept", count: checkpoints.length, least: 3 },
  ];
}

export function shortfalls(counts: Tally): string[] {
  return counts
    .filter(({ count, least }) => count < least)
    .map(({ what, count, least }) => `${what}: ${count}, where a run needs ${least}.`);
}
