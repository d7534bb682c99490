import { queryParameter, withToken } from "@/app/api/_http/request";
import { listApprovals } from "@/lib/features/gate/read";

export const GET = withToken(({ actor, request }) => listApprovals(actor, queryParameter(request, "cursor")));
