import { problem } from "@/app/api/_http/respond";
import { Refusal } from "@/lib/core/refusal";

// Only the requests that it might refuse, so that the hot path never comes here.
export const config = {
  matcher: [
    "/(.*%.*)",
    { source: "/:path*", has: [{ type: "header", key: "content-type", value: "multipart/.*" }] },
  ],
};

/** Next answers a broken escape in a path, or a broken multipart form, with a 500. Nothing here takes such a form. */
export function proxy(request: Request): Response | undefined {
  if (request.headers.get("content-type")?.startsWith("multipart/")) {
    return problem(new Refusal("invalid", "The console takes no multipart forms. Send JSON."));
  }
  try {
    decodeURIComponent(new URL(request.url).pathname);
    return undefined;
  } catch {
    return problem(new Refusal("invalid", "The address holds a broken % escape."));
  }
}
