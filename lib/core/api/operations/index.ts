import { z } from "zod";
import * as access from "../access";
import * as actions from "../actions";
import { ALLOWLIST_OPERATIONS } from "./allowlist";
import { AUDIT_OPERATIONS } from "./audit";
import { CONNECTOR_OPERATIONS } from "./connector";
import { GRANT_OPERATIONS } from "./grant";
import { HISTORY_OPERATIONS } from "./history";
import { WHATSAPP_OPERATIONS } from "./whatsapp";
import { DEVICE_OPERATIONS } from "./device";
import { CONDUCT_OPERATIONS } from "./conduct";
import { TRIAL_OPERATIONS } from "./trial";
import { INCIDENT_OPERATIONS } from "./incident";
import { HOST_OPERATIONS } from "./host";
import { revoked, WAIT_PARAMETER, type Operation } from "./operation";
import { UNDO_OPERATIONS } from "./undo";

const text = { type: "string" };
const frozen = z.object({ frozen: z.boolean() });

export const OPERATIONS: Operation[] = [
  {
    id: "proposeAction",
    method: "post",
    path: "/actions",
    caller: "agent",
    summary: "Propose a tool call. The answer is released, held or blocked.",
    parameters: [
      {
        name: "Idempotency-Key",
        in: "header",
        description: "New for each attempt to run. The same key gives the same action.",
        schema: text,
      },
    ],
    body: actions.proposalBodySchema,
    reply: actions.proposedSchema,
    errors: { 422: "The key was used with another body." },
  },
  {
    id: "readAction",
    method: "get",
    path: "/actions/{id}",
    caller: "agent or person",
    summary: "Read an action, or wait while it is held.",
    parameters: [WAIT_PARAMETER],
    reply: actions.actionSchema,
  },
  {
    id: "claimAction",
    method: "post",
    path: "/actions/{id}/claim",
    caller: "agent",
    summary: "Spend the approval. Run the call only after a 200.",
    parameters: [
      {
        name: "Idempotency-Key",
        in: "header",
        description: "Lets a claim whose answer was lost be sent again.",
        schema: text,
      },
    ],
    body: actions.claimSchema,
    reply: actions.actionSchema,
    errors: { 409: "Not approved, already claimed, or not the call that was approved." },
  },
  {
    id: "cancelAction",
    method: "post",
    path: "/actions/{id}/cancel",
    caller: "agent",
    summary: "Withdraw a held or unclaimed action.",
    reply: actions.actionSchema,
    errors: { 409: "It has been released, or has ended in another way." },
  },
  {
    id: "settleAction",
    method: "post",
    path: "/actions/{id}/outcome",
    caller: "agent",
    summary: "Report how a released call ended. Other arguments than those released raise an alert.",
    body: actions.outcomeSchema,
    reply: actions.actionSchema,
    errors: { 409: "It was never released, or has another outcome." },
  },
  {
    id: "listApprovals",
    method: "get",
    path: "/approvals",
    caller: "approver",
    summary: "List what this person may decide, oldest first, each with their nonce.",
    parameters: [
      { name: "cursor", in: "query", description: "The `next` of the page before.", schema: text },
    ],
    reply: z.object({ items: z.array(actions.approvalSchema), next: z.string().nullable() }),
  },
  {
    id: "decideAction",
    method: "post",
    path: "/approvals/{id}",
    caller: "approver",
    summary: "Approve or reject.",
    body: actions.decisionSchema,
    reply: actions.actionSchema,
    errors: {
      403: "Not this person's to decide, or not their nonce.",
      409: "Already decided or cancelled.",
      410: "Expired.",
    },
  },
  {
    id: "freeze",
    method: "post",
    path: "/freeze",
    caller: "security",
    summary: "Block every tool call, or one agent's, and cancel those that wait.",
    body: actions.freezeSchema,
    optionalBody: true,
    reply: frozen,
  },
  {
    id: "liftFreeze",
    method: "delete",
    path: "/freeze",
    caller: "security",
    summary: "Lift the freeze of everything, or one agent's own.",
    parameters: [{ name: "agent", in: "query", description: "An agent's name or id.", schema: text }],
    reply: frozen,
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
  },
  {
    id: "revokeToken",
    method: "delete",
    path: "/tokens/{id}",
    caller: "admin",
    summary: "Revoke a token.",
    reply: revoked,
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
  },
  {
    id: "describeSelf",
    method: "get",
    path: "/agent",
    caller: "agent",
    summary: "Say whose token this is.",
    reply: access.agentSelfSchema,
  },
  {
    id: "reportOnSelf",
    method: "patch",
    path: "/agent",
    caller: "agent",
    summary: "Report the adapter's version and what could get round it.",
    body: access.agentReportSchema,
    reply: access.agentSelfSchema,
  },
  {
    id: "endRun",
    method: "post",
    path: "/agent/run-ends",
    caller: "agent",
    summary: "Say that a session has finished its turn, so that a freeze no longer lists it as active.",
    body: actions.runEndSchema,
    reply: z.object({ ended: z.literal(true) }),
  },
  {
    id: "isConversationWanted",
    method: "get",
    path: "/agent/conversation",
    caller: "agent",
    summary: "Say whether any live gate is on for this agent.",
    reply: actions.conductWantedSchema,
  },
  {
    id: "followConversation",
    method: "post",
    path: "/agent/conversation",
    caller: "agent",
    summary: "Bring the live gates up to date between calls, and get the reminder of unverified work.",
    body: actions.conductReportSchema,
    reply: actions.conductAnswerSchema,
  },
  {
    id: "revokeOwnToken",
    method: "delete",
    path: "/agent/token",
    caller: "agent",
    summary: "Revoke this token.",
    reply: revoked,
  },
  ...UNDO_OPERATIONS,
  ...WHATSAPP_OPERATIONS,
  ...DEVICE_OPERATIONS,
  ...HOST_OPERATIONS,
  ...CONNECTOR_OPERATIONS,
  ...ALLOWLIST_OPERATIONS,
  ...GRANT_OPERATIONS,
  ...AUDIT_OPERATIONS,
  ...HISTORY_OPERATIONS,
  ...INCIDENT_OPERATIONS,
  ...TRIAL_OPERATIONS,
  ...CONDUCT_OPERATIONS,
];
