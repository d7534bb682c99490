import { doubtfulField } from "@/lib/core/connectors/authorship";
import { recordDifferences } from "@/lib/core/connectors/differences";
import { fieldName, sameRecord } from "@/lib/core/connectors/fields";
import { buildRequest, readCall, type WrittenCall } from "@/lib/core/connectors/request";
import { resultValue } from "@/lib/core/connectors/results";
import { CONNECTOR_LIMITS, type ConnectorRequest } from "@/lib/core/connectors/types";
import { clearedBeyondUndo, unworkable } from "@/lib/core/connectors/undo-plan";
import { withoutMarks } from "@/lib/core/json/numbers";
import type { FieldPath } from "@/lib/core/policy/cel-uses";
import type { ToolArgs } from "@/lib/core/risk/types";
import { type Differences, UNDO_LIMITS } from "@/lib/core/undo/types";
import { readRecord, send } from "../connectors/send";
import type { Restoration, Target } from "./target";

/** It holds raw values, and all that an undo needs whatever the policy becomes. */
export type ConnectorHandle = {
  read: ConnectorRequest;
  undo: WrittenCall;
  args: ToolArgs;
  /** A difference in any of these is a conflict. */
  compared: FieldPath[];
  /** The undo is done when these are as they were. */
  restored: FieldPath[];
  /** Null where there was no record, as is `after`. */
  before: unknown;
  after?: unknown;
  /** Worked out at the read-back, when the call's result is known. */
  compensation?: ConnectorRequest;
};

function differences({ compared, before, after }: ConnectorHandle, now: unknown = after): Differences {
  return recordDifferences(compared, before, after, now);
}

/** An expression that only copies: a field of the record, an argument of the call, or a constant. */
const COPIES = /^((before|args)(\.\w+)+|"[^"]*"|'[^']*'|true|false|-?\d+)$/;

/**
 * The policy names no way to take an undo back. One that only sets fields of a record to their earlier values can
 * set them to their later ones, which is not so of one that computes, or that makes or removes the record.
 */
function reverseOf(handle: ConnectorHandle, now: unknown): ConnectorHandle | undefined {
  const { undo, args, before, after, restored } = handle;
  const sources = Object.values(undo.args).map((source) => source.trim());
  const isCopied = (path: FieldPath): boolean => sources.includes(["before", ...path].join("."));
  if (before === null || after === null || now === null) return undefined;
  if (!sources.every((source) => COPIES.test(source)) || !restored.every(isCopied)) return undefined;
  if (/\{[^}]*\b(before|result)\b/.test(undo.call)) return undefined;
  try {
    const compensation = buildRequest(readCall(undo), { args, before: after });
    return { ...handle, before: after, after: now, compensation };
  } catch {
    // The action removed a field that the undo sets.
    return undefined;
  }
}

/**
 * Reads how a compensation ended. `unchanged` is the answer if the record is still as the action left it, which
 * alone depends on whether the compensation could yet arrive.
 */
async function readEnding(handle: ConnectorHandle, unchanged: Restoration): Promise<Restoration> {
  const read = await readRecord(handle.read);
  if (!read.ok) return { status: "unknown", reason: `The record could not be read back. ${read.why}` };
  if (sameRecord(handle.restored, handle.before, read.record))
    return { status: "done", differences: differences(handle), reverse: reverseOf(handle, read.record) };
  if (sameRecord(handle.restored, handle.after, read.record)) return unchanged;
  const reason = "The record is now neither as it was before nor as the action left it.";
  return { status: "failed", halfWay: true, reason, differences: differences(handle, read.record) };
}

export const connectorTarget: Target<ConnectorHandle> = {
  // The inspection that made the handle is the snapshot.
  survey: async () => ({ ok: true }),
  snapshot: async (handle) => ({ ok: true, handle }),

  async readBack(handle, { result, secondsLate }) {
    const asked = performance.now();
    const read = await readRecord(handle.read);
    if (!read.ok) return read;
    const { args, before, restored, undo } = handle;
    const leftOut = clearedBeyondUndo(restored, before, read.record);
    if (sameRecord(restored, before, read.record))
      return { ok: true, handle, leftOut, differences: { items: [], total: 0, conflicts: 0 } };
    const inTime = secondsLate + (performance.now() - asked) / 1000 <= UNDO_LIMITS.marginSeconds;
    const doubtful = doubtfulField(
      {
        ...withoutMarks({ args, before }),
        result: resultValue(result ?? null),
        restored,
        after: read.record,
      },
      inTime,
    );
    if (doubtful)
      return {
        ok: false,
        why: `Its ${fieldName(doubtful)} is not what the call gave, and someone else may have set it.`,
      };
    try {
      const compensation = buildRequest(readCall(undo), {
        args,
        before,
        result: resultValue(result ?? null),
      });
      const ended = { ...handle, after: read.record, compensation };
      return { ok: true, handle: ended, leftOut, differences: differences(ended) };
    } catch (error) {
      return { ok: false, why: unworkable(error) };
    }
  },

  async compare(handle) {
    const read = await readRecord(handle.read);
    return read.ok ? { ok: true, differences: differences(handle, read.record) } : read;
  },

  async restore(handle, { maySend }) {
    if (!handle.compensation) return { status: "failed", reason: "Nothing is known to have changed." };
    const compared = await connectorTarget.compare(handle);
    if (!compared.ok) return { status: "failed", reason: `${compared.why} Nothing was changed.` };
    if (compared.differences.conflicts > 0) return { status: "conflict", differences: compared.differences };
    if (!(await maySend())) return { status: "unknown", reason: "The undo may already have been sent." };

    const reply = await send(handle.compensation, "write");
    if (reply.status === "unsent") return { status: "failed", reason: `${reply.why} Nothing was changed.` };
    if (reply.status === "lost") return { status: "unknown", reason: reply.why };
    // Some systems accept a change and make it a moment later.
    const accepted = `The connector ${handle.compensation.connector} accepted the undo, and the record does not show it yet.`;
    return readEnding(
      handle,
      reply.status === "ok"
        ? { status: "unknown", reason: accepted }
        : { status: "failed", reason: reply.why },
    );
  },

  follow(handle, { secondsSinceSent }) {
    return readEnding(
      handle,
      secondsSinceSent < CONNECTOR_LIMITS.graceSeconds
        ? { status: "unknown", reason: "The undo was sent, and the record does not show it yet." }
        : {
            status: "failed",
            reason: "The undo did not take effect: the record is still as the action left it.",
          },
    );
  },
};
