import { z } from "zod";
import { TIMES } from "../../limits";

export interface Operation {
  id: string;
  method: "get" | "post" | "patch" | "delete";
  path: string;
  caller: "agent" | "host" | "agent or person" | "approver" | "security" | "auditor" | "admin" | "anyone";
  summary: string;
  parameters?: { name: string; in: "query" | "header"; description: string; schema: object }[];
  body?: z.ZodType;
  optionalBody?: boolean;
  status?: 202;
  reply: z.ZodType;
  /** Where the reply is not JSON. */
  mediaTypes?: string[];
  errors?: Record<number, string>;
}

export const WAIT_PARAMETER = {
  name: "wait",
  in: "query",
  description: `Seconds to wait; more than ${TIMES.longPoll} counts as that.`,
  schema: { type: "number", minimum: 0 },
} as const;

export const revoked = z.object({ revoked: z.literal(true) });
