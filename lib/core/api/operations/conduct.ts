import { z } from "zod";
import { feedSchema, knownSessionsSchema, openFeedSchema } from "../conduct";
import type { Operation } from "./operation";

export const CONDUCT_OPERATIONS: Operation[] = [
  {
    id: "openConductFeed",
    method: "post",
    path: "/host/conduct/open",
    caller: "host",
    summary: "Say whether a profile's conversation text is sent, and learn which sessions the console has.",
    body: openFeedSchema,
    reply: knownSessionsSchema,
    errors: { 404: "This host has reported no such profile." },
  },
  {
    id: "sendConduct",
    method: "post",
    path: "/host/conduct",
    caller: "host",
    summary: "Send audited sessions. Each replaces what was sent of it before.",
    body: feedSchema,
    reply: z.object({ stored: z.int() }),
    errors: { 404: "This host has reported no such profile.", 409: "The feed has not been opened." },
  },
];
