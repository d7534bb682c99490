import { type IntendedChange, intendedChanges } from "../connectors/changes";
import {
  distinct,
  fieldName,
  fieldsUsed,
  fieldText,
  spelledOut,
  valueAt,
  WHOLE_RECORD,
} from "../connectors/fields";
import { coerceText } from "../json/canonical";
import { isRecord } from "../json/values";
import type { ToolRule } from "../policy";
import { plainLine } from "../text/inert";
import { show } from "./display";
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

/** Where masking has hidden a whole object, its mask stands for each value in it. */
function maskedSetting(maskedArgs: ToolArgs, { from }: IntendedChange): unknown {
  return from.reduce<unknown>((value, key) => {
    const object = typeof value === "string" ? coerceText(value) : value;
    return isRecord(object) && Object.hasOwn(object, key) ? object[key] : value;
  }, maskedArgs);
}

export function showRecord(call: Call, maskedArgs: ToolArgs, record: unknown, entry?: ToolRule): ShownRecord {
  const masked = maskRecord(record);
  // Found in the real values, since two different secrets look the same once masked.
  const changes = intendedChanges(entry, call, record).map((change) => ({
    argument: change.argument,
    path: change.path,
    from: valueAt(masked, change.path),
    to: maskedSetting(maskedArgs, change),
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
