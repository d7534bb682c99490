import type { Settings } from "../../hermes/config";
import { filteredByHermes } from "../../scan/memory-filter";
import { codePoints, isLongerThan, strip } from "../../text/python";
import { groupDigits } from "../../text/words";
import type { Draft } from "../draft";
import { invalid, Obstacle, quoted } from "../obstacle";
import { inTurn, isBatch, missing, operationsOf, textAt } from "../payload";
import type { MemoryFile, WriteSettings } from "../settings";
import type { Claim, Write } from "../write";
import { DELIMITER_SIZE, type MemoryEntries, parseEntries, sizeOf, tagged, untagged } from "./entries";

const MAX_OPERATIONS = 1000;

/** An add has only `added`, a remove only `find`, and a replace both. */
interface Operation {
  added?: string;
  find?: { text: string; isWholeEntry: boolean };
}

interface MemoryWrite {
  file: MemoryFile;
  path: string;
  operations: Operation[];
  batch: boolean;
  /** Only the fork of Hermes evicts, and only the fork stages provenance fields. */
  mayEvict: boolean;
}

export function memoryFileOf({ target }: Settings): MemoryFile | undefined {
  if (target === "user") return "USER.md";
  return (target ?? "memory") === "memory" ? "MEMORY.md" : undefined;
}

function parseOperation(fields: Settings, batch: boolean): Operation {
  const action = textAt(fields, "action");
  if (!action) throw missing("action");
  if (!["add", "replace", "remove"].includes(action)) {
    throw invalid(`${quoted(action)} is not something that Hermes's approve command does to memory.`);
  }
  const operation: Operation = {};
  if (action !== "add") {
    const pinned = textAt(fields, "matched_entry");
    const text = strip(pinned || (textAt(fields, "old_text") ?? ""));
    if (!text) throw missing("old_text");
    operation.find = { text, isWholeEntry: Boolean(pinned) };
  }
  if (action !== "remove") {
    const content = strip(textAt(fields, "content") || (textAt(fields, "new_text") ?? ""));
    if (!content) throw missing("content");
    operation.added = batch ? content : tagged(content, fields.source_class, fields.trust_tier);
  }
  return operation;
}

function locate(entries: string[], find: NonNullable<Operation["find"]>, write: MemoryWrite): number {
  const { text, isWholeEntry } = find;
  // Only a batch can match on an entry's tag.
  const matches = entries.filter((entry) =>
    isWholeEntry ? entry === text : (write.batch ? entry : untagged(entry)).includes(text),
  );
  const distinct = new Set(matches).size;
  if (distinct === 1) return entries.indexOf(matches[0]!);
  if (distinct > 1) {
    throw new Obstacle(
      "stale",
      `${quoted(text)} is in ${distinct} entries of ${write.file}, so it is ambiguous.`,
    );
  }
  const cause = isWholeEntry
    ? `The entry ${quoted(text)} is no longer in ${write.file}.`
    : `No entry of ${write.file} holds ${quoted(text)}.`;
  throw new Obstacle("stale", cause, { kind: "text", path: write.path, text });
}

function applyOperation(entries: string[], { added, find }: Operation, write: MemoryWrite): Claim {
  const claim = { kind: "entry", on: write.path } as const;
  if (find) {
    const [taken] = entries.splice(locate(entries, find, write), 1, ...(added ? [added] : []));
    return { ...claim, taken, added, sought: find.isWholeEntry ? undefined : find.text };
  }
  if (!added || entries.includes(added)) return claim;
  entries.push(added);
  return { ...claim, added };
}

/** Takes the oldest entries off until the rest fit. Takes none if they never would. */
function evict(entries: string[], limit: number, { evictionFloor }: WriteSettings): string[] {
  let size = sizeOf(entries);
  let count = 0;
  for (; size > limit; count++) {
    if (entries.length - 1 - count <= evictionFloor) return [];
    size -= codePoints(entries[count]!) + DELIMITER_SIZE;
  }
  return entries.splice(0, count);
}

function checkUndisturbed({ entries, isCanonical }: MemoryEntries, file: MemoryFile, limit: number): void {
  if (isCanonical && !entries.some((entry) => isLongerThan(entry, limit))) return;
  const sign = isCanonical
    ? "an entry is longer than the whole file may be"
    : "it has space or empty entries round a §";
  throw new Obstacle("stale", `${file} was edited outside Hermes (${sign}), so Hermes would only add to it.`);
}

function apply(draft: Draft, write: MemoryWrite): Claim[] {
  const { file, path, operations, batch } = write;
  const settings = draft.settings();
  const limit = settings.memoryLimits[file];
  const lone = batch ? undefined : operations[0];
  if (settings.guardsMemory && lone?.added && filteredByHermes(lone.added)) {
    throw invalid("memory.guard is on, and may cut words out of this entry. Approve it in Hermes.");
  }
  const before = parseEntries(draft.readText(path) ?? "");
  const isAdd = lone !== undefined && !lone.find;
  if (!isAdd) checkUndisturbed(before, file, limit);

  const entries = [...before.entries];
  const claims = inTurn(operations, (each) => applyOperation(entries, each, write));
  if (isAdd && entries.length === before.entries.length) return claims;
  if (isAdd && write.mayEvict && settings.evicts) {
    const evicted = evict(entries, limit, settings);
    if (evicted.length > 0) claims.push({ kind: "entry", on: path, evicted });
  }
  const size = sizeOf(entries);
  if (size > limit && (batch || lone?.added)) {
    const cause = `${file} would have ${groupDigits(size)} characters, over its limit of ${groupDigits(limit)}.`;
    throw new Obstacle("too_large", cause, { kind: "room", path });
  }
  draft.write(path, before.textWith(entries));
  return claims;
}

export function memoryWrite(payload: Settings): Write {
  const file = memoryFileOf(payload);
  if (!file) throw invalid('The record\'s target is neither "memory" nor "user".');
  const batch = isBatch(payload);
  const operations = inTurn(operationsOf(payload, MAX_OPERATIONS), (each) => parseOperation(each, batch));
  const mayEvict = file === "MEMORY.md" && "source_class" in payload;
  const write = { file, path: `memories/${file}`, operations, batch, mayEvict };
  return { apply: (draft) => apply(draft, write) };
}
