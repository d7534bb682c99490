import {
  distinct,
  fieldName,
  fieldsUsed,
  fieldText,
  intendedChanges,
  spelledOut,
  valueAt,
  WHOLE_RECORD,
} from "../connectors/fields";
import type { ToolRule } from "../policy";
import { plainLine } from "../text/inert";
import { show } from "./display";
import { fieldsOf } from "./tools/business/headlines";
import type { FieldChange } from "./tools/business/record-headlines";
import type { Assessment, Call, ToolArgs } from "./types";

const MAX_FIELDS = 20;
const MAX_VALUE = 300;

/** An inspected record as people see it. */
export interface ShownRecord {
  masked: unknown;
  changes: FieldChange[];
  fields: Assessment["fields"];
}

export function maskRecord(record: unknown): unknown {
  return show({ record }).maskedArgs.record;
}

function line(value: unknown): string {
  return plainLine(fieldText(value), MAX_VALUE);
}

export function showRecord(
  { args }: Call,
  maskedArgs: ToolArgs,
  record: unknown,
  entry?: ToolRule,
): ShownRecord {
  const masked = maskRecord(record);
  const maskedSettings = new Map(fieldsOf(maskedArgs));
  // Found in the real values, since two different secrets look the same once masked.
  const changes = intendedChanges(entry, args, record).map(({ argument, path }) => ({
    argument,
    path,
    from: valueAt(masked, path),
    to: maskedSettings.get(argument),
  }));
  const used = entry ? fieldsUsed(entry) : [];
  const changed = changes.map(({ path }) => path);
  const others =
    record === null ? [] : spelledOut(used.length + changed.length > 0 ? used : WHOLE_RECORD, masked);
  const fields = distinct([...changed, ...others])
    .slice(0, MAX_FIELDS)
    .map((path) => {
      const before = valueAt(masked, path);
      const change = changes.find((each) => fieldName(each.path) === fieldName(path));
      return {
        name: line(fieldName(path)),
        before: before === undefined || before === null ? null : line(before),
        ...(change && { after: line(change.to) }),
      };
    });
  return { masked, changes, fields: fields.length > 0 ? fields : undefined };
}
