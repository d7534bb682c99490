import { jsonBody, withToken } from "@/app/api/_http/request";
import { reportProfile } from "@/lib/features/hosts/report";

export const POST = withToken(async ({ actor, request }) => reportProfile(actor, await jsonBody(request)));
