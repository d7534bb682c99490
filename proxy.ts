import { problem } from "@/app/api/_http/respond";
import { Refusal } from "@/lib/core/refusal";

// Only addresses with an escape in them, so that the hot path never comes here.
export const config = { matcher: "/(.*%.*)" };

/** Next answers a broken escape in a path with a 500. */
export function proxy(request: Request): Response | undefined {
  try {
    decodeURIComponent(new URL(request.url).pathname);
    return undefined;
  } catch {
    return problem(new Refusal("invalid", "The address holds a broken % escape."));
  }
}
