import * as grants from "@/lib/core/api/grants";
import { createGrant } from "@/lib/features/grants/create";
import { listGrants } from "@/lib/features/grants/list";
import { previewGrant } from "@/lib/features/grants/preview";
import { revokeGrant } from "@/lib/features/grants/revoke";
import { allowForSession } from "@/lib/features/grants/session";
import { listSuggestions } from "@/lib/features/grants/suggest";
import { CURSOR_PARAMETER, pageSchema, REVOKED, revokedSchema, type Route } from "../declare";

export const GRANTS_ROUTES: Route[] = [
  {
    id: "listGrants",
    method: "get",
    path: "/grants",
    caller: "auditor",
    summary: "List grants, the newest first.",
    parameters: [
      {
        name: "show",
        in: "query",
        description: "Those in force, or those that have ended.",
        schema: { enum: ["live", "ended"], default: "live" },
      },
      CURSOR_PARAMETER,
    ],
    reply: pageSchema(grants.grantSchema),
    handle: ({ actor, query }) => listGrants(actor, query()),
  },
  {
    id: "createGrant",
    method: "post",
    path: "/grants",
    caller: "security",
    summary: "Make a grant.",
    body: grants.grantRequestSchema,
    reply: grants.grantSchema,
    handle: ({ actor, body }) => createGrant(actor, body),
  },
  {
    id: "previewGrant",
    method: "post",
    path: "/grants/preview",
    caller: "security",
    summary: "See what a grant would newly allow among past calls. Changes nothing.",
    body: grants.grantRequestSchema,
    reply: grants.grantPreviewSchema,
    handle: ({ actor, body }) => previewGrant(actor, body),
  },
  {
    id: "allowForSession",
    method: "post",
    path: "/grants/session",
    caller: "approver",
    summary: "Allow an approved call again, unchanged, for the rest of its session.",
    body: grants.sessionGrantRequestSchema,
    reply: grants.grantSchema,
    errors: { 409: "The call was not approved, has no session, or holds a secret." },
    handle: ({ actor, body }) => allowForSession(actor, body),
  },
  {
    id: "listSuggestions",
    method: "get",
    path: "/grants/suggestions",
    caller: "auditor",
    summary: "List grants that would spare people approvals they keep giving.",
    reply: pageSchema(grants.suggestionSchema),
    handle: ({ actor }) => listSuggestions(actor),
  },
  {
    id: "revokeGrant",
    method: "delete",
    path: "/grants/{id}",
    caller: "security",
    summary: "End a grant. An approver may end a session grant of their own.",
    reply: revokedSchema,
    handle: ({ actor, id }) => revokeGrant(actor, id).then(() => REVOKED),
  },
];
