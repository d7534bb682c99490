import NextAuth from "next-auth";
import type { NextRequest } from "next/server";
import { authOptions } from "@/app/_server/auth-options";
import { respond } from "@/app/api/_http/respond";
import { Refusal } from "@/lib/core/refusal";
import { endSession } from "@/lib/features/people/sessions";

const LARGEST_FORM_BYTES = 16 * 1024;

function handle(
  request: NextRequest,
  context: { params: Promise<{ nextauth: string[] }> },
): Promise<Response> {
  return respond(async () => {
    // next-auth would read a body of any size, from anyone.
    const size = Number(request.headers.get("content-length") ?? NaN);
    if (request.method === "POST" && !(size <= LARGEST_FORM_BYTES)) {
      throw new Refusal("too_large", "A sign-in form needs a stated length of at most 16 KiB.");
    }
    if (
      request.method === "POST" &&
      !request.headers.get("content-type")?.startsWith("application/x-www-form-urlencoded")
    ) {
      throw new Refusal("invalid", "A sign-in must be sent as a form.");
    }
    let ending: Promise<void> | undefined;
    const response = await NextAuth(
      request,
      context,
      authOptions((claims) => (ending = endSession(claims))),
    );
    // next-auth only logs a failure to end the session, and would answer as if it had ended.
    await ending;
    return response;
  });
}

export { handle as GET, handle as POST };
