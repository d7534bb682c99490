import { z } from "zod";
import { actionSchema, actionUndoSchema, undoSchema } from "@/lib/core/api/actions";
import { pick } from "@/lib/core/pick";
import { differencesSchema, tickedSchema } from "@/lib/core/undo/types";
import { readAction } from "@/lib/features/gate/read";
import { readChanges, readUndoAttempt } from "@/lib/features/undo/read";
import { startSessionUndo } from "@/lib/features/undo/session";
import { startRedo, startUndo } from "@/lib/features/undo/start";
import type { Asked, Route } from "../declare";

const undoId = z.uuid().describe("Names this attempt.");

export const UNDO_ROUTES: Route[] = [
  {
    id: "undoAction",
    method: "post",
    path: "/actions/{id}/undo",
    caller: "approver",
    summary: "Start an undo. The action ends as `undone`, or returns to its state with a `reason`.",
    body: actionUndoSchema,
    optionalBody: true,
    status: 202,
    reply: actionSchema.extend({ undoId }),
    errors: {
      409: "It is being undone, has been, or cannot be without a tick or at all.",
      410: "The window has closed.",
    },
    handle: async ({ actor, id, body }: Asked): Promise<object> => {
      const undoId = await startUndo(actor, id, body);
      return { ...(await readAction(actor, id)), undoId };
    },
  },
  {
    id: "readChanges",
    method: "get",
    path: "/actions/{id}/changes",
    caller: "auditor",
    summary: "Read what an action changed, and which of its changes need a tick.",
    reply: z.object({
      differences: differencesSchema
        .optional()
        .describe("Absent if none were read back, or retention removed them."),
      takenBack: tickedSchema
        .optional()
        .describe("Set while an undo stands. It took back all that needs no tick, and these."),
    }),
    handle: async ({ actor, id }) => pick(await readChanges(actor, id), "differences", "takenBack"),
  },
  {
    id: "takeUndoBack",
    method: "post",
    path: "/undos/{id}/undo",
    caller: "approver",
    summary: "Take an undo back. The action returns to the state in which that undo found it.",
    body: undoSchema,
    optionalBody: true,
    status: 202,
    reply: z.object({ undoId }),
    errors: { 409: "It is being taken back, has been, or cannot be.", 410: "The window has closed." },
    handle: async ({ actor, id, body }) => ({ undoId: await startRedo(actor, id, body) }),
  },
  {
    id: "undoSession",
    method: "post",
    path: "/undos",
    caller: "approver",
    summary: "Undo a session's changes, newest first, stopping at the first conflict.",
    body: undoSchema.extend({ agent: z.string().describe("Its name."), session: z.string() }),
    status: 202,
    reply: z.object({ undoId }),
    errors: { 409: "Nothing can be undone, or an undo is under way." },
    handle: async ({ actor, body }) => ({ undoId: await startSessionUndo(actor, body) }),
  },
  {
    id: "readUndo",
    method: "get",
    path: "/undos/{id}",
    caller: "auditor",
    summary: "Read how an undo ended, with the before, after and now.",
    reply: z.object({
      id: undoId,
      status: z.enum(["running", "unknown", "done", "conflict", "failed"]),
      reason: z.string().nullable(),
      differences: differencesSchema.optional(),
      ticked: tickedSchema.optional(),
      stayed: z.int().optional().describe("How many changes it left, because they were not ticked."),
      reverses: z.uuid().optional().describe("The undo that it takes back."),
    }),
    handle: ({ actor, id }) => readUndoAttempt(actor, id),
  },
];
