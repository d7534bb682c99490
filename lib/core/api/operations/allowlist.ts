import { z } from "zod";
import { actionSchema } from "../actions";
import { allowlistEntrySchema, keepSchema, narrowSchema } from "../allowlist";
import type { Operation } from "./operation";

const NOT_EDITED = "It has left the file, the file does not parse, or another change to it is on its way.";

export const ALLOWLIST_OPERATIONS: Operation[] = [
  {
    id: "listAllowlist",
    method: "get",
    path: "/allowlist",
    caller: "security",
    summary: "List the entries of every profile's command_allowlist, the worst first.",
    parameters: [
      {
        name: "cursor",
        in: "query",
        description: "The `next` of the page before.",
        schema: { type: "string" },
      },
    ],
    reply: z.object({ items: z.array(allowlistEntrySchema), next: z.string().nullable() }),
  },
  {
    id: "revokeAllowlistEntry",
    method: "delete",
    path: "/allowlist/{id}",
    caller: "security",
    summary: "Take an entry out of its config.yaml. The action is settled once the host has written it.",
    reply: actionSchema,
    errors: { 409: NOT_EDITED },
  },
  {
    id: "narrowAllowlistEntry",
    method: "post",
    path: "/allowlist/{id}/narrow",
    caller: "security",
    summary: "Replace an entry with narrower ones. The action is settled once the host has written it.",
    body: narrowSchema,
    reply: actionSchema,
    errors: { 409: NOT_EDITED },
  },
  {
    id: "keepAllowlistEntry",
    method: "post",
    path: "/allowlist/{id}/keep",
    caller: "security",
    summary: "Record who owns an entry, why it stays, and when it is reviewed again. It grants nothing.",
    body: keepSchema,
    reply: allowlistEntrySchema,
    errors: { 409: "It has left the file, or is being revoked." },
  },
];
