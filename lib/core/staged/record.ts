import { isSettings, type Settings } from "../hermes/config";
import { parseJson } from "../json/parse";
import { Refusal } from "../refusal";
import { decodeTextFile } from "../text/decode";
import { Obstacle } from "./obstacle";
import type { Preview } from "./types";

/** What a pending file says. Its `summary` is the agent's own account, and is never used. */
export interface StagedRecord {
  origin: Preview["origin"];
  /** Epoch milliseconds, with their fraction: records of one turn are less than one apart. */
  stagedAt: number | undefined;
  payload: Settings;
}

const ORIGINS = new Map<unknown, Preview["origin"]>([
  ["assistant_tool", "conversation"],
  ["foreground", "conversation"],
  ["background_review", "background_review"],
]);
const YEAR_10000 = Date.UTC(10000, 0);

export function isTime(milliseconds: number): boolean {
  return milliseconds >= 0 && milliseconds < YEAR_10000;
}

function unreadable(cause: string): Obstacle {
  return new Obstacle("unreadable", cause);
}

function jsonOf(bytes: Uint8Array): unknown {
  if (bytes.length === 0) throw unreadable("The record is empty. It may be half written.");
  try {
    return parseJson(decodeTextFile(bytes), { allowBrokenText: true });
  } catch (error) {
    const cause = error instanceof Refusal ? error.message : "This is not UTF-8 text.";
    throw unreadable(`The record is broken or half written. ${cause}`);
  }
}

export function parseRecord(bytes: Uint8Array): StagedRecord {
  const record = jsonOf(bytes);
  if (!isSettings(record)) throw unreadable("The record is not a JSON object.");
  if (!isSettings(record.payload)) throw unreadable("The record has no payload to say what to write.");
  const stagedAt = typeof record.created_at === "number" ? record.created_at * 1000 : NaN;
  return {
    origin: ORIGINS.get(record.origin) ?? "unknown",
    stagedAt: isTime(stagedAt) ? stagedAt : undefined,
    payload: record.payload,
  };
}
