import { z } from "zod";
import * as host from "../host";
import { HOST_ANSWERS, hostRequestSchema, takeRequestsSchema } from "../host-requests";
import { revoked, WAIT_PARAMETER, type Operation } from "./operation";

const operations: Omit<Operation, "caller">[] = [
  {
    id: "reportProfile",
    method: "post",
    path: "/host/profiles",
    summary: "Report a profile as it is now. The reply says what to send next.",
    body: host.profileReportSchema,
    reply: host.profileReplySchema,
  },
  {
    id: "sendContents",
    method: "post",
    path: "/host/contents",
    summary: "Send files' bytes, each of at most 1 MiB.",
    body: host.contentsSchema,
    reply: z.object({ stored: z.int() }),
  },
  {
    id: "sendPreviews",
    method: "post",
    path: "/host/profiles/{id}/previews",
    summary: "Put staged records up for review, or bring their previews up to date.",
    body: host.previewsSchema,
    reply: host.wantedSchema,
  },
  {
    id: "sendLedger",
    method: "post",
    path: "/host/profiles/{id}/ledger",
    summary: "Import entries of the curator ledger. Sending one again changes nothing.",
    body: host.ledgerSchema,
    reply: host.wantedSchema,
  },
  {
    id: "listJobs",
    method: "get",
    path: "/host/jobs",
    summary: "List this host's unfinished jobs, or wait for one.",
    parameters: [WAIT_PARAMETER],
    reply: z.object({ items: z.array(host.jobSchema), next: z.null() }),
  },
  {
    id: "claimJob",
    method: "post",
    path: "/host/jobs/{id}/claim",
    summary: "Start a job. Change nothing before a 200.",
    reply: z.object({ claimed: z.literal(true) }),
    errors: { 409: "It is finished or was withdrawn." },
  },
  {
    id: "finishJob",
    method: "post",
    path: "/host/jobs/{id}/outcome",
    summary: "Report how a job ended.",
    body: host.jobOutcomeSchema,
    reply: z.object({ finished: z.literal(true) }),
    errors: { 409: "It has not been claimed." },
  },
  {
    id: "takeRequests",
    method: "post",
    path: "/host/requests/take",
    summary: "Take what the console asks of a home, such as a snapshot or a restore, or wait for a request.",
    body: takeRequestsSchema,
    reply: z.object({ items: z.array(hostRequestSchema), next: z.null() }),
  },
  {
    id: "answerRequest",
    method: "post",
    path: "/host/requests/{id}/answer",
    summary: "Answer a request, in the shape for its kind. Only the first answer counts.",
    body: z.union(Object.values(HOST_ANSWERS)),
    reply: z.object({ answered: z.literal(true) }),
  },
  {
    id: "revokeHostToken",
    method: "delete",
    path: "/host/token",
    summary: "Revoke this token.",
    reply: revoked,
  },
];

export const HOST_OPERATIONS = operations.map((operation): Operation => ({ ...operation, caller: "host" }));
