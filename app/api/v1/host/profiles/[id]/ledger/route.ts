import { jsonBody, withToken } from "@/app/api/_http/request";
import { importLedger } from "@/lib/features/versions/import-ledger";

export const POST = withToken(async ({ actor, request, id }) =>
  importLedger(actor, id, await jsonBody(request)),
);
