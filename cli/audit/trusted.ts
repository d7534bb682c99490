import { looksLikeVerifierKey, parseVerifierKey, type VerifierKey } from "@/lib/core/merkle/note-keys";
import { fieldsOf, openCheckpoint } from "@/lib/core/merkle/verdict";
import type { KeptCheckpoint } from "@/lib/core/merkle/verify-export";
import { Refusal } from "@/lib/core/refusal";
import { inertLine } from "../terminal";
import { readTextFile } from "../text-file";
import { readLines } from "./lines";
import { showProgress } from "./progress";

/** More than a checkpoint has with all the signatures that it may carry. */
const MOST_NOTE_LINES = 110;
/** Found by pattern, so that the JSON round it may be nested or spread over lines. */
const CHECKPOINT_FIELD = /"checkpoint"\s*:\s*"(?:[^"\\]|\\.){1,20000}"/g;

/** Each is a key itself, or a file of keys. */
export function readKeys(given: readonly string[]): VerifierKey[] {
  return given.flatMap((keyOrPath) => {
    const typed = keyOrPath.split(/\s+/).filter(looksLikeVerifierKey);
    const words = typed.length > 0 ? typed : readTextFile(keyOrPath, "the key file").split(/\s+/);
    const keys = words.filter(looksLikeVerifierKey).map(parseVerifierKey);
    if (keys.length > 0) return keys;
    throw new Refusal("invalid", `${keyOrPath} holds no verifier key. Get one with "audit key".`);
  });
}

/** Finds checkpoints as plain text, and in JSON: a witness file, saved webhook bodies or an earlier export. */
async function* notesIn(path: string): AsyncGenerator<string> {
  let plain: string[] = [];
  const signed = (): boolean => plain.at(-1)?.startsWith("— ") ?? false;
  let number = 0;
  for await (const { lines } of readLines(path)) {
    for (const line of lines.map((text) => text.trim())) {
      number++;
      if (signed() && !line.startsWith("— ")) {
        yield `${plain.join("\n")}\n`;
        plain = [];
      }
      if (line.includes('"')) {
        const fields = [...line.matchAll(CHECKPOINT_FIELD)];
        for (const [field] of fields) yield String(fieldsOf(`{${field}}`).checkpoint);
        // A write that was cut short leaves such a line, and the witness file goes on after it.
        if (fields.length === 0 && line.includes('"checkpoint"'))
          console.error(inertLine(`Line ${number} of ${path} is damaged, and was passed over.`));
      } else if ((line !== "" || plain.length > 0) && plain.length < MOST_NOTE_LINES) {
        plain.push(line);
      }
    }
  }
  if (signed()) yield `${plain.join("\n")}\n`;
}

export async function readKept(
  paths: readonly string[],
  keys: readonly VerifierKey[],
): Promise<KeptCheckpoint[]> {
  const kept: KeptCheckpoint[] = [];
  const progress = showProgress("Read", "kept checkpoint");
  for (const path of paths) {
    const before = kept.length;
    for await (const note of notesIn(path)) {
      const { origin, size, root } = openCheckpoint(
        note,
        keys,
        `Checkpoint ${kept.length - before + 1} in ${path}`,
      );
      kept.push({ origin, size, root });
      progress.update(kept.length, NaN);
    }
    if (kept.length === before) throw new Refusal("invalid", `${path} holds no checkpoint.`);
  }
  progress.end();
  return kept;
}
