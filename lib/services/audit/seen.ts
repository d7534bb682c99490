import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { config } from "../config";
import { flush } from "../flush";
import { logFault } from "../log";
import { singleton } from "../singleton";
import { readOwnCheckpoint, type OwnCheckpoint } from "./signer";
import { lastNotesIn, witnessFile } from "./witnesses";

const FILE = "audit-checkpoint.json";
const WITNESS_PATIENCE_MS = 1000;

interface Seen {
  /** By note. Each is dropped once a later checkpoint is proved to begin with it. */
  checkpoints: Map<string, OwnCheckpoint>;
  recalled?: Promise<void>;
  saving: Promise<void>;
  saved?: string;
  savingFails?: boolean;
}

function seen(): Seen {
  return singleton("audit.seen", () => ({ checkpoints: new Map(), saving: Promise.resolve() }));
}

/** Ignores notes that this console did not sign: a witness's word alone must not stop the log. */
export function noteSeen(notes: readonly string[]): void {
  for (const note of notes) {
    const own = readOwnCheckpoint(note);
    if (own) seen().checkpoints.set(note, own);
  }
}

async function recall(): Promise<void> {
  const witness = witnessFile();
  if (config.dataFolder) noteSeen(await lastNotesIn(join(config.dataFolder, FILE)));
  // A mount that hangs must not hold up sealing. What it holds still counts when it answers.
  if (witness) await Promise.race([lastNotesIn(witness).then(noteSeen), sleep(WITNESS_PATIENCE_MS)]);
}

/**
 * The checkpoints that this replica knows of from outside the database. Read them before the database's own:
 * each was committed before it was seen, so an honest database is then never behind them.
 */
export async function seenCheckpoints(): Promise<OwnCheckpoint[]> {
  await (seen().recalled ??= recall());
  return [...seen().checkpoints.values()];
}

async function save(folder: string, { note }: OwnCheckpoint): Promise<void> {
  const path = join(folder, FILE);
  try {
    await writeFile(`${path}.new`, `${JSON.stringify({ checkpoint: note })}\n`, { mode: 0o600, flush: true });
    await rename(`${path}.new`, path);
    await flush(folder);
    seen().savingFails = false;
  } catch (error) {
    if (!seen().savingFails) logFault("The latest checkpoint could not be kept in the data folder", error);
    seen().savingFails = true;
    seen().saved = undefined;
  }
}

/** Call after the commit, with the checkpoints that `head` was proved to begin with. */
export async function supersede(earlier: readonly OwnCheckpoint[], head: OwnCheckpoint): Promise<void> {
  const state = seen();
  const folder = config.dataFolder;
  for (const { note } of earlier) state.checkpoints.delete(note);
  const overtaken = [...state.checkpoints.values()].some(
    ({ log, size }) => log > head.log || (log === head.log && size > head.size),
  );
  state.checkpoints.set(head.note, head);
  if (!folder || overtaken || state.saved === head.note) return;
  state.saved = head.note;
  await (state.saving = state.saving.then(() => save(folder, head)));
}
