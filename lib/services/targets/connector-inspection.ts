import { covers, namingValues, valueAt } from "@/lib/core/connectors/fields";
import { buildRequest, methodOf, writeCall } from "@/lib/core/connectors/request";
import type { ConnectorRequest } from "@/lib/core/connectors/types";
import { comparedFields, fieldsAtStake, labelUndo, restoredFields } from "@/lib/core/connectors/undo-plan";
import { mismatch, UNDO_WITHOUT_INSPECT } from "@/lib/core/connectors/warnings";
import { canonicalJson } from "@/lib/core/json/canonical";
import { withMarkedNumbers } from "@/lib/core/json/numbers";
import { entryFor, type Policy } from "@/lib/core/policy";
import type { ConnectorCall, ToolRule } from "@/lib/core/policy/types";
import type { Call, Surroundings } from "@/lib/core/risk/types";
import type { UndoLabel } from "@/lib/core/undo/types";
import { config } from "../config";
import { readRecord } from "../connectors/send";
import type { ConnectorHandle } from "./connector-target";
import type { Attempt } from "./target";

/** The fields by which people, and so an agent's notes, call a record. */
const NAME_FIELDS = ["name", "title", "address", "email"];

export interface Inspection {
  /** For `assess`: the record, or why it could not be read. */
  inspected: Surroundings["inspected"];
  /** Canonical JSON of what is compared: whether the record exists, and the fields at stake. Absent if unread. */
  state?: string;
  /** Values that name the record, such as `L-204`, to look for in the agent's memory. */
  names: string[];
  /** Absent if the policy has no `undo` for the tool. There is a handle unless the extent is `none`. */
  undo?: UndoLabel & { handle?: ConnectorHandle };
  /** How the record was read, where it was. */
  request?: ConnectorRequest;
}

function readRequest(inspect: ConnectorCall, { args }: Call): Attempt<{ request: ConnectorRequest }> {
  const fault = mismatch(inspect, config.connectors);
  if (fault) return { ok: false, why: fault };
  try {
    // It is sent before anyone has decided. Searches use POST; the other methods only ever change things.
    if (/PUT|PATCH|DELETE/.test(methodOf(inspect.call) ?? ""))
      throw new Error("an inspect must be a GET or a POST");
    return { ok: true, request: buildRequest(inspect, { args }) };
  } catch (error) {
    return {
      ok: false,
      why: `The connector ${inspect.connector} was not asked: ${(error as Error).message}.`,
    };
  }
}

function planUndo(entry: ToolRule, call: Call, read: ConnectorRequest, before: unknown): Inspection["undo"] {
  const { undo } = entry;
  if (!undo) return undefined;
  const fault = mismatch(undo, config.connectors);
  const label: UndoLabel = fault ? { extent: "none", why: fault } : labelUndo(entry, undo, call, before);
  if (label.extent === "none") return label;
  const [used, restored] = [comparedFields(entry, before), restoredFields(entry, call, before)];
  const compared = [...used, ...restored.filter((path) => !covers(used, path))];
  // The handle is kept as JSON, where only a mark tells a large number from text.
  const kept = { args: withMarkedNumbers(call.args), before: withMarkedNumbers(before) };
  return { ...label, handle: { read, undo: writeCall(undo), compared, restored, ...kept } };
}

/** Reads the record that the policy's entry names. With no `inspect` or `undo` for the tool, gives nothing at once. */
export async function inspectRecord(
  call: Call,
  { policy }: { version: number; policy: Policy },
): Promise<Inspection | undefined> {
  const entry = entryFor(policy, call.tool);
  if (!entry?.inspect)
    return (
      entry?.undo && { inspected: undefined, names: [], undo: { extent: "none", why: UNDO_WITHOUT_INSPECT } }
    );

  const names = namingValues(entry, call.args);
  const unread = ({ why }: { why: string }): Inspection => ({
    inspected: { failure: why },
    names,
    undo: entry.undo && {
      extent: "none",
      why: "The record could not be read, so there is nothing to go back to.",
    },
  });
  const built = readRequest(entry.inspect, call);
  if (!built.ok) return unread(built);
  const read = await readRecord(built.request);
  if (!read.ok) return unread(read);

  const { record } = read;
  const knownAs = NAME_FIELDS.map((name) => valueAt(record, [name])).filter(
    (name) => typeof name === "string",
  );
  return {
    inspected: { record },
    state: canonicalJson(
      record && fieldsAtStake(entry, call, record).map((path) => [path, valueAt(record, path)]),
    ),
    names: [...new Set([...names, ...knownAs])].filter((name) => name.trim() !== ""),
    undo: planUndo(entry, call, built.request, record),
    request: built.request,
  };
}
