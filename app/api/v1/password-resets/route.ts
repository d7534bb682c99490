import { jsonBody, withToken } from "@/app/api/_http/request";
import { issuePasswordLink } from "@/lib/features/people/links";

export const POST = withToken(async ({ actor, request }) =>
  issuePasswordLink(actor, await jsonBody(request)),
);
