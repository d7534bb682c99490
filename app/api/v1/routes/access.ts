import { z } from "zod";
import * as access from "@/lib/core/api/access";
import { enrol, issueEnrolmentCode, readEnrolmentTerms } from "@/lib/features/agents/enrol";
import { confirmAccess, listAccess, revokeAccess } from "@/lib/features/backup/access";
import { issuePasswordLink } from "@/lib/features/people/links";
import { createToken } from "@/lib/features/tokens/create";
import { revokeToken } from "@/lib/features/tokens/revoke";
import { REVOKED, revokedSchema, type Route } from "../declare";

export const ACCESS_ROUTES: Route[] = [
  {
    id: "listAccess",
    method: "get",
    path: "/access",
    caller: "admin",
    summary: "List the people, tokens, paired apps, linked numbers and browsers, and grants that work.",
    reply: access.accessListSchema,
    handle: ({ actor }) => listAccess(actor),
  },
  {
    id: "revokeAccess",
    method: "delete",
    path: "/access/{id}",
    caller: "admin",
    summary: "Deactivate a person, or end anything else in that list.",
    reply: revokedSchema,
    errors: { 409: "It is you, or the last admin who can sign in." },
    handle: ({ actor, id }) => revokeAccess(actor, id).then(() => REVOKED),
  },
  {
    id: "confirmAccess",
    method: "post",
    path: "/access/confirm",
    caller: "admin",
    summary: "After a restore, keep what the list shows and lift the freeze. One that a person set stays.",
    body: access.accessConfirmationSchema,
    reply: z.object({ frozen: z.boolean() }),
    errors: { 409: "The list has changed, or no restore is waiting." },
    handle: ({ actor, body }) => confirmAccess(actor, body),
  },
  {
    id: "createToken",
    method: "post",
    path: "/tokens",
    caller: "admin",
    summary: "Make a token for an agent, host or person, found or created by name.",
    body: access.tokenRequestSchema,
    reply: access.newTokenSchema,
    errors: { 409: "That person has another role, or is deactivated." },
    handle: ({ actor, body }) => createToken(actor, body),
  },
  {
    id: "revokeToken",
    method: "delete",
    path: "/tokens/{id}",
    caller: "admin",
    summary: "Revoke a token.",
    reply: revokedSchema,
    handle: ({ actor, id }) => revokeToken(actor, id).then(() => REVOKED),
  },
  {
    id: "issuePasswordLink",
    method: "post",
    path: "/password-resets",
    caller: "admin",
    summary: "Make a one-time link that sets a person's password.",
    body: access.passwordResetRequestSchema,
    reply: access.oneTimeLinkSchema,
    errors: { 404: "Nobody has that login.", 409: "That person is deactivated." },
    handle: ({ actor, body }) => issuePasswordLink(actor, body),
  },
  {
    id: "issueEnrolmentCode",
    method: "post",
    path: "/enrolments",
    caller: "security",
    summary: "Make a one-time code for connecting an agent.",
    body: access.enrolmentCodeRequestSchema,
    optionalBody: true,
    reply: access.enrolmentCodeSchema,
    handle: ({ actor, body }) => issueEnrolmentCode(actor, body),
  },
  {
    id: "enrol",
    method: "post",
    path: "/enrol",
    caller: "anyone",
    summary: "Exchange a one-time code for an agent's token, and a host's if one is named.",
    body: access.enrolRequestSchema,
    reply: access.enrolmentSchema,
    errors: { 401: "The code has been used or has expired.", 409: "That agent belongs to another host." },
    handle: ({ body }) => enrol(body),
  },
  {
    id: "readEnrolmentTerms",
    method: "post",
    path: "/enrol/terms",
    caller: "anyone",
    summary: "See what a one-time code allows, without spending it.",
    body: access.enrolmentTermsRequestSchema,
    reply: access.enrolmentTermsSchema,
    handle: ({ body }) => readEnrolmentTerms(body),
  },
];
