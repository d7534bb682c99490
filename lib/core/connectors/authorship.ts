// Whether what a record shows after a call is that call's doing. A record does not say who changed it, or when.
import { canonicalJson } from "../json/canonical";
import { isRecord } from "../json/values";
import type { FieldPath } from "../policy/cel-uses";
import type { ToolArgs } from "../risk/types";
import { fieldFinder, sameAt, spelledOut, valueAt } from "./fields";

interface Seen {
  args: ToolArgs;
  /** Of the call, which may hold the record as it left it. */
  result?: unknown;
  /** The fields that an undo would write. */
  restored: FieldPath[];
  before: unknown;
  after: unknown;
}

function namedValues(source: unknown): [string, unknown][] {
  return Object.entries(isRecord(source) ? source : {}).flatMap(([name, value]): [string, unknown][] => [
    [name, value],
    ...(isRecord(value) ? Object.entries(value) : []),
  ]);
}

/** Systems tidy what they are given: its case, its spaces, a number's form. */
function tidied(value: unknown): string {
  const text = (typeof value === "string" ? value : canonicalJson(value ?? "")).replace(/["\s]/g, "");
  return text !== "" && Number.isFinite(Number(text)) ? String(Number(text)) : text.toLowerCase();
}

/** As where a date gains a time, a note is appended or a telephone number is punctuated. */
function mayComeOf(given: unknown, found: unknown): boolean {
  if (typeof given === "number" && typeof found === "number") return Math.abs(given - found) < 1;
  const [sent, kept] = [given, found].map((value) => tidied(value).replace(/[^\p{L}\p{N}]/gu, ""));
  return typeof given === "object" || typeof found === "object" || kept!.includes(sent!);
}

/**
 * The first field that an undo would overwrite and that someone else may have set. A value that the call gave or returned is
 * the call's. Any other is believed only if the record was read `inTime`, and never against the call's own word.
 */
export function doubtfulField(
  { args, result, restored, before, after }: Seen,
  inTime: boolean,
): FieldPath | undefined {
  if (after === null) return undefined;
  const fieldFor = fieldFinder(after, restored);
  const valuesIn = (source: unknown) =>
    namedValues(source).map(([name, value]) => ({ path: fieldFor(name)?.join("."), value }));
  const [given, returned] = [valuesIn(args), valuesIn(result)];
  return spelledOut(restored, before, after).find((path) => {
    if (sameAt(path, before, after)) return false;
    const found = valueAt(after, path);
    if (returned.some((each) => each.path === path.join(".") && tidied(each.value) === tidied(found)))
      return false;
    const own = given.filter((each) => each.path === path.join("."));
    if ((own.length > 0 ? own : given).some(({ value }) => tidied(value) === tidied(found))) return false;
    return !inTime || (own.length > 0 && !own.some(({ value }) => mayComeOf(value, found)));
  });
}
