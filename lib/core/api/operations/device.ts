import { z } from "zod";
import { approvalSchema } from "../actions";
import { deviceSchema, pairingCodeSchema, pairingSchema, pairRequestSchema } from "../devices";
import { revoked, type Operation } from "./operation";

export const DEVICE_OPERATIONS: Operation[] = [
  {
    id: "issuePairingCode",
    method: "post",
    path: "/devices/codes",
    caller: "approver",
    summary: "Make a code that pairs one device, in place of your last one. A device's token cannot.",
    reply: pairingCodeSchema,
  },
  {
    id: "pairDevice",
    method: "post",
    path: "/devices",
    caller: "anyone",
    summary: "Trade a pairing code for a token that acts as its maker, with no more than an approver's role.",
    body: pairRequestSchema,
    reply: pairingSchema,
    errors: { 401: "The code is wrong, used or expired.", 429: "Too many wrong codes from this address." },
  },
  {
    id: "listDevices",
    method: "get",
    path: "/devices",
    caller: "approver",
    summary: "List your paired devices. An admin gets everyone's, and a device only itself.",
    reply: z.object({ items: z.array(deviceSchema) }),
  },
  {
    id: "unpairSelf",
    method: "delete",
    path: "/devices/self",
    caller: "approver",
    summary: "Unpair the device whose token this is.",
    reply: revoked,
  },
  {
    id: "unpairDevice",
    method: "delete",
    path: "/devices/{id}",
    caller: "approver",
    summary: "Unpair one of your devices or, as an admin, anyone's.",
    reply: revoked,
  },
  {
    id: "streamApprovals",
    method: "get",
    path: "/approvals/stream",
    mediaTypes: ["text/event-stream"],
    caller: "approver",
    summary:
      "Server-sent events (`text/event-stream`). `approvals` holds this reply, at once and after each change. `ping` holds only `now`, after 15 quiet seconds.",
    reply: z.object({
      items: z.array(approvalSchema),
      next: z.string().nullable().describe("The cursor for `GET /approvals`."),
      now: z.iso.datetime().describe("The clock that deadlines go by."),
    }),
  },
];
