import { merged, parseTranscript } from "@/lib/core/conduct/transcript";
import type { AuditMode, Transcript } from "@/lib/core/conduct/types";
import { codeOf, messageOf } from "@/lib/core/errors";
import { isRefusal, Refusal } from "@/lib/core/refusal";
import { readIfPresent } from "../files";
import { findHistory, type OnProblem } from "./find";
import { readStateDb } from "./state-db";

const MAX_FILE_MIB = 128;

export interface Watcher {
  onProblem: OnProblem;
  /** `share` runs from 0 to 1. */
  onProgress(share: number): void;
}

export function reasonOf(error: unknown): string {
  if (isRefusal(error)) return error.message;
  if (codeOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA") return "It is cut off, or is not UTF-8 text.";
  return `It cannot be read: ${messageOf(error)}.`;
}

/** Undefined if the checks fail on a conversation, which must not cost the others their audit. */
export function checked<Result>(
  transcript: Transcript,
  check: (transcript: Transcript) => Result,
  onProblem: OnProblem,
): Result | undefined {
  try {
    return check(transcript);
  } catch (error) {
    const cause = error instanceof RangeError ? "it is too large or nested too deeply" : messageOf(error);
    onProblem(transcript.source, `Its session ${transcript.id} cannot be checked: ${cause}.`);
    return undefined;
  }
}

/** Empty if it cannot be read. */
export function readSessionFile(path: string, onProblem: OnProblem): Transcript[] {
  try {
    const bytes = readIfPresent(path, MAX_FILE_MIB);
    if (!bytes) throw new Refusal("not_found", "It is no longer there.");
    return [parseTranscript(path, bytes)];
  } catch (error) {
    onProblem(path, reasonOf(error));
    return [];
  }
}

/**
 * The conversations at these paths, one at a time. As published, each copy of one is a session of its own.
 * Otherwise files are read twice, first only to learn whose they are, so that no conversation waits in memory.
 */
export async function* readHistory(
  paths: string[],
  mode: AuditMode,
  { onProblem, onProgress }: Watcher,
): AsyncIterable<Transcript> {
  const { databases, files } = findHistory(paths, onProblem);
  const merges = mode === "corrected";
  // A lone file is no other's copy.
  const asksWhose = merges && files.length + databases.length > 1;
  const work = files.length * (asksWhose ? 2 : 1) + databases.length * (files.length || 1);
  let done = 0;
  const read = (path: string): Transcript[] => {
    onProgress(++done / work);
    return readSessionFile(path, onProblem);
  };
  const withCopies = (first: Transcript[], copies: string[] = []): Transcript[] =>
    copies.reduce(([best], path) => {
      const pair = [...(best ? [best] : []), ...read(path)];
      return pair.length > 0 ? [pair.reduce(merged)] : [];
    }, first);

  const copiesOf = new Map<string | number, string[]>();
  for (const [index, path] of files.entries()) {
    for (const { conversation } of asksWhose ? read(path) : [{ conversation: undefined }]) {
      const key = conversation ?? index;
      copiesOf.set(key, [...(copiesOf.get(key) ?? []), path]);
    }
  }

  const told = new Set<string>();
  for (const path of databases) {
    let before = 0;
    try {
      for await (const [transcript, share] of readStateDb(path, (caution) => onProblem(path, caution))) {
        done += (share - before) * (files.length || 1);
        before = share;
        onProgress(done / work);
        if (told.has(transcript.id)) continue;
        if (merges && databases.length > 1) told.add(transcript.id);
        yield* withCopies([transcript], copiesOf.get(transcript.id));
        copiesOf.delete(transcript.id);
      }
    } catch (error) {
      onProblem(path, reasonOf(error));
    }
  }
  for (const copies of copiesOf.values()) yield* withCopies([], copies);
}
