import { z } from "zod";
import { logResponse } from "@/app/api/_http/log-export";
import { plainText } from "@/app/api/_http/respond";
import { newKeySchema, restartSchema, servedProofSchema } from "@/lib/core/api/audit";
import { receiptSchema } from "@/lib/core/merkle/receipt";
import { exportLog } from "@/lib/features/audit/export";
import { listKeys, rotateKey } from "@/lib/features/audit/keys";
import { proveConsistency, proveInclusion, readCheckpoint } from "@/lib/features/audit/proofs";
import { exportReceipt } from "@/lib/features/audit/receipt";
import { restartLog } from "@/lib/features/audit/restart";
import type { Route } from "../declare";

const STOPPED = { 409: "The log was tampered with or restored, and has stopped sealing." };
const NO_PROOF = { ...STOPPED, 400: "The number is missing or not whole.", 404: "The log is not that long." };

function countParameter(name: string, description: string): Route["parameters"] {
  return [{ name, in: "query", description, schema: { type: "integer", minimum: 0 } }];
}

export const AUDIT_ROUTES: Route[] = [
  {
    id: "exportLog",
    method: "get",
    path: "/audit/export",
    mediaTypes: ["application/x-ndjson"],
    caller: "auditor",
    summary: "Stream the whole log. The export is itself recorded, and included.",
    reply: z
      .string()
      .describe("JSON Lines: `{index, entry, leaf}` for each record, then one `{checkpoint}`."),
    errors: STOPPED,
    handle: async ({ actor }) => logResponse(await exportLog(actor)),
  },
  {
    id: "exportReceipt",
    method: "get",
    path: "/audit/receipts/{id}",
    caller: "auditor",
    summary: "One action's records with their content and proofs, to verify offline.",
    reply: receiptSchema,
    errors: { ...STOPPED, 413: "The action has more than a receipt holds." },
    handle: ({ actor, id }) => exportReceipt(actor, id),
  },
  {
    id: "readLogKey",
    method: "get",
    path: "/audit/key",
    mediaTypes: ["text/plain"],
    caller: "auditor",
    summary: "The current verifier key.",
    reply: z.string().describe("Plain text: one C2SP verifier key."),
    handle: async ({ actor }) => plainText(`${(await listKeys(actor))[0]}\n`),
  },
  {
    id: "listLogKeys",
    method: "get",
    path: "/audit/keys",
    caller: "auditor",
    summary: "Every verifier key, the current one first.",
    reply: z.string().describe("Plain text: a key on each line."),
    handle: async ({ actor }) => plainText(`${(await listKeys(actor)).join("\n")}\n`),
  },
  {
    id: "rotateLogKey",
    method: "post",
    path: "/audit/keys",
    caller: "admin",
    summary: "Sign with the next key from now on. Earlier checkpoints stay valid.",
    reply: newKeySchema,
    errors: STOPPED,
    handle: async ({ actor }) => ({ key: await rotateKey(actor) }),
  },
  {
    id: "readCheckpoint",
    method: "get",
    path: "/audit/checkpoint",
    caller: "auditor",
    summary: "The latest checkpoint.",
    reply: z.string().describe("Plain text: a C2SP signed checkpoint."),
    errors: STOPPED,
    handle: async ({ actor }) => plainText(await readCheckpoint(actor)),
  },
  {
    id: "proveInclusion",
    method: "get",
    path: "/audit/inclusion",
    caller: "auditor",
    summary: "Prove that a record is in the log.",
    parameters: countParameter("index", "The record's index. Required."),
    reply: servedProofSchema,
    errors: NO_PROOF,
    handle: ({ actor, query }) => proveInclusion(actor, { index: query().index ?? "" }),
  },
  {
    id: "proveConsistency",
    method: "get",
    path: "/audit/consistency",
    caller: "auditor",
    summary: "Prove that the log still begins with what an earlier checkpoint covered.",
    parameters: countParameter("from", "The earlier checkpoint's size, 1 or more. Required."),
    reply: servedProofSchema,
    errors: NO_PROOF,
    handle: ({ actor, query }) => proveConsistency(actor, { from: query().from ?? "" }),
  },
  {
    id: "restartLog",
    method: "post",
    path: "/audit/restart",
    caller: "admin",
    summary: "After a restore or tampering, seal the events as they stand into a new log with a new key.",
    body: restartSchema,
    reply: newKeySchema,
    errors: { 409: "Nothing is known to be wrong with the log." },
    handle: async ({ actor, body }) => ({ key: await restartLog(actor, body) }),
  },
];
