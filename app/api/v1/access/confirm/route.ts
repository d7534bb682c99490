import { jsonBody, withToken } from "@/app/api/_http/request";
import { confirmAccess } from "@/lib/features/backup/access";

export const POST = withToken(async ({ actor, request }) => confirmAccess(actor, await jsonBody(request)));
