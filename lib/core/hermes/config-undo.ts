import { z } from "zod";
import { sha256 } from "../sha256";
import { applyEdits, type Edit } from "../text/edits";
import { isSettings, parseConfig, settingAt } from "./config";
import { type ConfigEdit, configEditSchema, configScalarSchema, editConfig, isApplied } from "./config-edit";

/** What is needed to take an edit back, whatever has happened to the file since. */
export const editRecordSchema = z.object({
  edit: configEditSchema,
  /** How many keys of the path the file already had. */
  existingKeys: z.int().min(0),
  previous: configScalarSchema.optional(),
  /** Of the text just after the edit, to which `restore` applies. */
  digest: z.string(),
  restore: z.object({ start: z.int().min(0), end: z.int().min(0), text: z.string() }),
});
export type EditRecord = z.output<typeof editRecordSchema>;

function spliceBetween(from: string, to: string): Edit {
  const shorter = Math.min(from.length, to.length);
  let start = 0;
  while (start < shorter && from[start] === to[start]) start++;
  let tail = 0;
  while (tail < shorter - start && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  return { start, end: from.length - tail, text: to.slice(start, to.length - tail) };
}

export function recordEdit(before: string, edit: ConfigEdit): { text: string; record: EditRecord } {
  const { settings } = parseConfig(before);
  const text = editConfig(before, edit);
  const existing = edit.path.filter(
    (_, depth) => settingAt(settings, edit.path.slice(0, depth + 1)) !== undefined,
  );
  return {
    text,
    record: {
      edit,
      existingKeys: existing.length,
      previous: configScalarSchema.safeParse(settingAt(settings, edit.path)).data,
      digest: sha256(text),
      restore: spliceBetween(text, before),
    },
  };
}

function opposite({ edit, previous }: EditRecord): ConfigEdit {
  if (edit.op === "add") return { ...edit, op: "remove" };
  if (edit.op === "remove") return { ...edit, op: "add" };
  return previous === undefined
    ? { op: "unset", path: edit.path }
    : { op: "set", path: edit.path, value: previous };
}

function isEmpty(value: unknown): boolean {
  return (Array.isArray(value) || isSettings(value)) && Object.keys(value).length === 0;
}

function undoEdit(current: string, record: EditRecord): string {
  if (sha256(current) === record.digest) return applyEdits(current, [record.restore]);
  // Someone has since given this setting another value, which stays.
  if (!isApplied(parseConfig(current).settings, record.edit)) return current;
  let text = editConfig(current, opposite(record));
  for (let depth = record.edit.path.length; depth > record.existingKeys; depth--) {
    const path = record.edit.path.slice(0, depth);
    if (isEmpty(settingAt(parseConfig(text).settings, path))) text = editConfig(text, { op: "unset", path });
  }
  return text;
}

/** Gives the very bytes back when nothing else has changed, and otherwise keeps the later changes. */
export function undoEdits(current: string, records: readonly EditRecord[]): string {
  return records.reduceRight(undoEdit, current);
}
