import { QUERIES, type QueryName } from "@/app/_server/queries";
import { personOrRefuse } from "@/app/_server/session";
import { respond } from "@/app/api/_http/respond";
import { Refusal } from "@/lib/core/refusal";

export function GET(request: Request, { params }: { params: Promise<{ query: string }> }): Promise<Response> {
  return respond(async () => {
    const person = await personOrRefuse();
    const { query } = await params;
    if (!Object.hasOwn(QUERIES, query)) throw new Refusal("not_found", "There is no such query.");
    return QUERIES[query as QueryName](person, Object.fromEntries(new URL(request.url).searchParams));
  });
}
