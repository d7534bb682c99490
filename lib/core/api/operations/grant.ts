import { z } from "zod";
import { enrolmentTermsRequestSchema, enrolmentTermsSchema } from "../access";
import * as grants from "../grants";
import { revoked, type Operation } from "./operation";

const listOf = (item: z.ZodType): z.ZodType =>
  z.object({ items: z.array(item), next: z.string().nullable() });

export const GRANT_OPERATIONS: Operation[] = [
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
      { name: "cursor", in: "query", description: "The last page's `next`.", schema: { type: "string" } },
    ],
    reply: listOf(grants.grantSchema),
  },
  {
    id: "createGrant",
    method: "post",
    path: "/grants",
    caller: "security",
    summary: "Make a grant.",
    body: grants.grantRequestSchema,
    reply: grants.grantSchema,
  },
  {
    id: "previewGrant",
    method: "post",
    path: "/grants/preview",
    caller: "security",
    summary: "See what a grant would newly allow among past calls. Changes nothing.",
    body: grants.grantRequestSchema,
    reply: grants.grantPreviewSchema,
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
  },
  {
    id: "listSuggestions",
    method: "get",
    path: "/grants/suggestions",
    caller: "auditor",
    summary: "List grants that would spare people approvals they keep giving.",
    reply: listOf(grants.suggestionSchema),
  },
  {
    id: "revokeGrant",
    method: "delete",
    path: "/grants/{id}",
    caller: "security",
    summary: "End a grant. An approver may end a session grant of their own.",
    reply: revoked,
  },
  {
    id: "readEnrolmentTerms",
    method: "post",
    path: "/enrol/terms",
    caller: "anyone",
    summary: "See what a one-time code allows, without spending it.",
    body: enrolmentTermsRequestSchema,
    reply: enrolmentTermsSchema,
  },
];
