import { bearerToken } from "@/app/api/_http/request";
import { respond } from "@/app/api/_http/respond";
import { scrapeMetrics } from "@/lib/features/monitoring/scrape";

export function GET(request: Request): Promise<Response> {
  return respond(async () => {
    const { text, contentType } = await scrapeMetrics(bearerToken(request));
    return new Response(text, { headers: { "content-type": contentType, "cache-control": "no-store" } });
  });
}
