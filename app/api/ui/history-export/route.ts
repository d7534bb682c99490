import { personOrRefuse } from "@/app/_server/session";
import { exportResponse } from "@/app/api/_http/history-export";
import { respond } from "@/app/api/_http/respond";

export function GET(request: Request): Promise<Response> {
  return respond(async () => exportResponse(await personOrRefuse(), request));
}
