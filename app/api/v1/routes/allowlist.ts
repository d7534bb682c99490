import { actionSchema } from "@/lib/core/api/actions";
import { allowlistEntrySchema, keepSchema, narrowSchema } from "@/lib/core/api/allowlist";
import { editConfigList } from "@/lib/features/allowlist/edit";
import { keepEntry } from "@/lib/features/allowlist/keep";
import { listEntries } from "@/lib/features/allowlist/list";
import { CURSOR_PARAMETER, pageSchema, type Route } from "../declare";

const NOT_EDITED = "It has left the file, the file does not parse, or another change to it is on its way.";

export const ALLOWLIST_ROUTES: Route[] = [
  {
    id: "listAllowlist",
    method: "get",
    path: "/allowlist",
    caller: "security",
    summary: "List the entries of every profile's command_allowlist, the worst first.",
    parameters: [CURSOR_PARAMETER],
    reply: pageSchema(allowlistEntrySchema),
    handle: ({ actor, query }) => listEntries(actor, query().cursor ?? null),
  },
  {
    id: "revokeAllowlistEntry",
    method: "delete",
    path: "/allowlist/{id}",
    caller: "security",
    summary: "Take an entry out of its config.yaml. The action is settled once the host has written it.",
    reply: actionSchema,
    errors: { 409: NOT_EDITED },
    handle: ({ actor, id }) => editConfigList(actor, { op: "revoke", id }),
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
    handle: ({ actor, id, body }) => editConfigList(actor, { ...(body as object), op: "narrow", id }),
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
    handle: ({ actor, id, body }) => keepEntry(actor, id, body),
  },
];
