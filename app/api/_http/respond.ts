import { STATUS_CODES } from "node:http";
import { isRefusal, Refusal, REFUSAL_STATUS } from "@/lib/core/refusal";
import { storageRefusal } from "@/lib/features/monitoring/health";
import { logFault } from "@/lib/services/log";

const NO_STORE = { "cache-control": "no-store" };

/** A fault is logged and never quoted to the caller. It is nearly always the database. */
export function asRefusal(error: unknown): Refusal {
  if (isRefusal(error)) return error;
  // Logged once, when it began: the log may be on the disk that is full.
  const known = storageRefusal();
  if (known) return known;
  logFault("A request failed", error);
  return new Refusal(
    "unavailable",
    "The console could not finish this; its database may be unreachable. Try again.",
  );
}

/** RFC 9457. */
export function problem({ code, message, details }: Refusal): Response {
  const status = REFUSAL_STATUS[code];
  return Response.json(
    { type: "about:blank", title: STATUS_CODES[status], status, detail: message, code, ...details },
    {
      status,
      headers: {
        ...NO_STORE,
        "content-type": "application/problem+json",
        ...(code === "unauthenticated" && { "www-authenticate": "Bearer" }),
        // The rest of the body is never read.
        ...(code === "too_large" && { connection: "close" }),
      },
    },
  );
}

export function plainText(text: string): Response {
  return new Response(text, { headers: { "content-type": "text/plain; charset=utf-8", ...NO_STORE } });
}

export async function respond(work: () => Promise<unknown>): Promise<Response> {
  try {
    const result = await work();
    return result instanceof Response ? result : Response.json(result, { headers: NO_STORE });
  } catch (error) {
    return problem(asRefusal(error));
  }
}
