import { withoutMarks } from "../json/numbers";
import type { FieldPath } from "../policy/cel-uses";
import { maskRecord } from "../risk/record";
import { type Difference, type Differences, type Side, UNDO_LIMITS } from "../undo/types";
import { fieldName, fieldText, sameAt, spelledOut, valueAt, WHOLE_RECORD } from "./fields";

const MAX_SUMMARY = 999;

function sideOf(masked: unknown, path: FieldPath): Side {
  const value = valueAt(masked, path);
  if (value === undefined) return null;
  const text = fieldText(value);
  return { summary: text.length > MAX_SUMMARY ? `${text.slice(0, MAX_SUMMARY).toWellFormed()}…` : text };
}

/**
 * What an action changed of the compared fields, and which are no longer as it left them. Values are masked here,
 * where their field's name can still tell that they are secrets.
 */
export function recordDifferences(
  compared: FieldPath[],
  before: unknown,
  after: unknown,
  now: unknown,
): Differences {
  const fields = spelledOut(compared, before, after, now);
  const differs = (path: FieldPath): boolean => !sameAt(path, after, now);
  // A record can come or go without any of the compared fields.
  const hiddenConflict = (after === null) !== (now === null) && !fields.some(differs);
  const paths = hiddenConflict ? [...WHOLE_RECORD, ...fields] : fields;
  const conflicts = paths.filter(differs);
  const listed = [...conflicts, ...paths.filter((path) => !differs(path) && !sameAt(path, before, after))];
  const [was, left, is] = withoutMarks([before, after, now]).map(maskRecord);
  const items = listed.slice(0, UNDO_LIMITS.listedDifferences).map((path): Difference => ({
    name: fieldName(path).slice(0, MAX_SUMMARY),
    before: sideOf(was, path),
    after: sideOf(left, path),
    ...(differs(path) && { now: sideOf(is, path) }),
  }));
  return { items, total: listed.length, conflicts: conflicts.length };
}
