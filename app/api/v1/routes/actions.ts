import { z } from "zod";
import { idempotencyKey, jsonBody, waitParameter } from "@/app/api/_http/request";
import * as actions from "@/lib/core/api/actions";
import { LIMITS } from "@/lib/core/limits";
import { cancelAction } from "@/lib/features/gate/cancel";
import { claimAction } from "@/lib/features/gate/claim";
import { decideAction } from "@/lib/features/gate/decide";
import { freeze, liftFreeze } from "@/lib/features/gate/freeze";
import { proposeObserved } from "@/lib/features/gate/propose/with-telemetry";
import { listApprovals, readAction } from "@/lib/features/gate/read";
import { settleAction } from "@/lib/features/gate/settle";
import {
  type Asked,
  CURSOR_PARAMETER,
  pageSchema,
  type Route,
  textParameter,
  WAIT_PARAMETER,
} from "../declare";

const frozen = z.object({ frozen: z.boolean() });

export const ACTIONS_ROUTES: Route[] = [
  {
    id: "proposeAction",
    method: "post",
    path: "/actions",
    caller: "agent",
    summary: "Propose a tool call. The answer is released, held or blocked.",
    parameters: [
      textParameter(
        "header",
        "Idempotency-Key",
        "New for each attempt to run. The same key gives the same action.",
      ),
    ],
    body: actions.proposalBodySchema,
    reply: actions.proposedSchema,
    errors: { 422: "The key was used with another body." },
    read: { mostValues: LIMITS.requestValues },
    checksToken: true,
    handle: ({ actor, body, request }) =>
      proposeObserved(actor, body, idempotencyKey(request), request.headers.get("traceparent")),
  },
  {
    id: "readAction",
    method: "get",
    path: "/actions/{id}",
    caller: "agent or person",
    summary: "Read an action, or wait while it is held.",
    parameters: [WAIT_PARAMETER],
    reply: actions.actionSchema,
    handle: ({ actor, id, request }) => readAction(actor, id, waitParameter(request)),
  },
  {
    id: "claimAction",
    method: "post",
    path: "/actions/{id}/claim",
    caller: "agent",
    summary: "Spend the approval. Run the call only after a 200.",
    parameters: [
      textParameter("header", "Idempotency-Key", "Lets a claim whose answer was lost be sent again."),
    ],
    body: actions.claimSchema,
    reply: actions.actionSchema,
    errors: { 409: "Not approved, already claimed, or not the call that was approved." },
    read: { mostValues: LIMITS.requestValues },
    handle: ({ actor, id, body, request }) => claimAction(actor, id, body, idempotencyKey(request)),
  },
  {
    id: "cancelAction",
    method: "post",
    path: "/actions/{id}/cancel",
    caller: "agent",
    summary: "Withdraw a held or unclaimed action.",
    reply: actions.actionSchema,
    errors: { 409: "It has been released, or has ended in another way." },
    handle: ({ actor, id }) => cancelAction(actor, id),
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
    read: { allowBrokenText: true },
    handle: ({ actor, id, body }) => settleAction(actor, id, body),
  },
  {
    id: "listApprovals",
    method: "get",
    path: "/approvals",
    caller: "approver",
    summary: "List what this person may decide, oldest first, each with their nonce.",
    parameters: [CURSOR_PARAMETER],
    reply: pageSchema(actions.approvalSchema),
    handle: ({ actor, query }) => listApprovals(actor, query().cursor ?? null),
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
    handle: ({ actor, id, body }) => decideAction(actor, id, body),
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
    handle: ({ actor, body }) => freeze(actor, body).then(() => ({ frozen: true })),
  },
  {
    id: "liftFreeze",
    method: "delete",
    path: "/freeze",
    caller: "security",
    summary: "Lift the freeze of everything, or one agent's own.",
    parameters: [textParameter("query", "agent", "An agent's name or id.")],
    reply: frozen,
    errors: { 409: "The console was restored, and `POST /access/confirm` comes first." },
    handle: async ({ actor, query, request }: Asked): Promise<object> => {
      // Some clients cannot send a body with DELETE.
      const { agent } = query();
      await liftFreeze(actor, agent === undefined ? await jsonBody(request, { optional: true }) : { agent });
      return { frozen: false };
    },
  },
];
