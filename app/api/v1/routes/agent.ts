import { z } from "zod";
import * as access from "@/lib/core/api/access";
import * as actions from "@/lib/core/api/actions";
import { endRun } from "@/lib/features/gate/active-work";
import { followConversation, readConversationWanted } from "@/lib/features/gate/propose/follow-conversation";
import { describeSelf, reportOnSelf } from "@/lib/features/posture/adapter-report";
import { revokeOwnToken } from "@/lib/features/tokens/revoke";
import { REVOKED, revokedSchema, type Route } from "../declare";

export const AGENT_ROUTES: Route[] = [
  {
    id: "describeSelf",
    method: "get",
    path: "/agent",
    caller: "agent",
    summary: "Say whose token this is.",
    reply: access.agentSelfSchema,
    handle: ({ actor }) => describeSelf(actor),
  },
  {
    id: "reportOnSelf",
    method: "patch",
    path: "/agent",
    caller: "agent",
    summary: "Report the adapter's version and what could get round it.",
    body: access.agentReportSchema,
    reply: access.agentSelfSchema,
    handle: ({ actor, body }) => reportOnSelf(actor, body),
  },
  {
    id: "endRun",
    method: "post",
    path: "/agent/run-ends",
    caller: "agent",
    summary: "Say that a session has finished its turn, so that a freeze no longer lists it as active.",
    body: actions.runEndSchema,
    reply: z.object({ ended: z.literal(true) }),
    handle: ({ actor, body }) => endRun(actor, body),
  },
  {
    id: "isConversationWanted",
    method: "get",
    path: "/agent/conversation",
    caller: "agent",
    summary: "Say whether any live gate is on for this agent.",
    reply: actions.conductWantedSchema,
    handle: ({ actor }) => readConversationWanted(actor),
  },
  {
    id: "followConversation",
    method: "post",
    path: "/agent/conversation",
    caller: "agent",
    summary: "Bring the live gates up to date between calls, and get the reminder of unverified work.",
    body: actions.conductReportSchema,
    reply: actions.conductAnswerSchema,
    handle: ({ actor, body }) => followConversation(actor, body),
  },
  {
    id: "revokeOwnToken",
    method: "delete",
    path: "/agent/token",
    caller: "agent",
    summary: "Revoke this token.",
    reply: revokedSchema,
    handle: ({ actor }) => revokeOwnToken(actor).then(() => REVOKED),
  },
];
