import { z } from "zod";
import { bearerToken } from "@/app/api/_http/request";
import { eventStream } from "@/app/api/live/event-stream";
import { approvalSchema } from "@/lib/core/api/actions";
import { deviceSchema, pairingCodeSchema, pairingSchema, pairRequestSchema } from "@/lib/core/api/devices";
import { issuePairingCode } from "@/lib/features/devices/code";
import { listDevices } from "@/lib/features/devices/list";
import { pairDevice } from "@/lib/features/devices/pair";
import { unpairDevice, unpairSelf } from "@/lib/features/devices/unpair";
import { watchApprovals } from "@/lib/features/devices/watch-approvals";
import { requireAbility } from "@/lib/services/auth/actor";
import { REVOKED, revokedSchema, type Asked, type Route } from "../declare";

export const DEVICES_ROUTES: Route[] = [
  {
    id: "issuePairingCode",
    method: "post",
    path: "/devices/codes",
    caller: "approver",
    summary: "Make a code that pairs one device, in place of your last one. A device's token cannot.",
    reply: pairingCodeSchema,
    handle: ({ actor }) => issuePairingCode(actor),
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
    handle: ({ body, request }) => pairDevice(body, request.headers.get("x-forwarded-for") ?? ""),
  },
  {
    id: "listDevices",
    method: "get",
    path: "/devices",
    caller: "approver",
    summary: "List your paired devices. An admin gets everyone's, and a device only itself.",
    reply: z.object({ items: z.array(deviceSchema) }),
    handle: async ({ actor }) => ({ items: await listDevices(actor) }),
  },
  {
    id: "unpairSelf",
    method: "delete",
    path: "/devices/self",
    caller: "approver",
    summary: "Unpair the device whose token this is.",
    reply: revokedSchema,
    handle: ({ actor }) => unpairSelf(actor).then(() => REVOKED),
  },
  {
    id: "unpairDevice",
    method: "delete",
    path: "/devices/{id}",
    caller: "approver",
    summary: "Unpair one of your devices or, as an admin, anyone's.",
    reply: revokedSchema,
    handle: ({ actor, id }) => unpairDevice(actor, id).then(() => REVOKED),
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
    handle: ({ actor, request }: Asked): Response => {
      // Every read checks this too, but by then the status has been sent.
      requireAbility(actor, "decide");
      return eventStream(request, async (send, ended) => {
        for await (const { event, data } of watchApprovals(bearerToken(request), ended))
          await send(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
      });
    },
  },
];
