import { personOrRefuse } from "@/app/_server/session";
import { respond } from "@/app/api/_http/respond";
import { logResponse } from "@/app/api/_http/log-export";
import { Refusal } from "@/lib/core/refusal";
import { exportLog } from "@/lib/features/audit/export";

export function GET(request: Request): Promise<Response> {
  return respond(async () => {
    // An export goes on the record in the person's name, so a link elsewhere must not start one.
    if (request.headers.get("sec-fetch-site")?.endsWith("-site"))
      throw new Refusal("forbidden", "Start an export from History, under Log.");
    return logResponse(await exportLog(await personOrRefuse()));
  });
}
