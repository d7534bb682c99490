import { respond } from "@/app/api/_http/respond";
import { checkHealth } from "@/lib/features/monitoring/health";

export function GET(): Promise<Response> {
  return respond(async () => {
    await checkHealth();
    return { status: "ok" };
  });
}
