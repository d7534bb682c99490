import { z } from "zod";
import type { ParseOptions } from "@/lib/core/json/parse";
import { TIMES } from "@/lib/core/limits";
import type { Actor } from "@/lib/services/auth/actor";

export interface Asked {
  /** A stranger, where the caller is `anyone`. */
  actor: Actor;
  /** The path's `{id}`. */
  id: string;
  /** JSON of any shape. The use case checks its caller first, and then the shape. */
  body: unknown;
  query(): Record<string, string | undefined>;
  request: Request;
}

/** As much of a route as it takes to answer it. */
export interface Endpoint {
  method: "get" | "post" | "patch" | "delete";
  path: string;
  /** All but `anyone` need a token. The use case checks the role, since pages call it too. */
  caller: "agent" | "host" | "agent or person" | "approver" | "security" | "auditor" | "admin" | "anyone";
  /** The use case finds out whether the token is still live, so a remembered one will do. */
  checksToken?: boolean;
  body?: z.ZodType;
  optionalBody?: boolean;
  /** How the body is parsed. `raw` leaves it to the handler, for a signature over its bytes. */
  read?: ParseOptions | "raw";
  status?: 202;
  /** Gives the reply, or a `Response` where that is not JSON. */
  handle(asked: Asked): unknown;
}

type Parameter = { name: string; in: "query" | "header"; description: string; schema: object };

/** A public route, with what the OpenAPI document says of it. */
export interface Route extends Endpoint {
  id: string;
  summary: string;
  parameters?: Parameter[];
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

export function textParameter(place: "query" | "header", name: string, description: string): Parameter {
  return { name, in: place, description, schema: { type: "string" } };
}

export const CURSOR_PARAMETER = textParameter("query", "cursor", "The `next` of the page before.");

export function pageSchema(item: z.ZodType): z.ZodType {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

export const REVOKED = { revoked: true } as const;
export const revokedSchema = z.object({ revoked: z.literal(true) });
