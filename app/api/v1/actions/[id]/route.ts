import { waitParameter, withToken } from "@/app/api/_http/request";
import { readAction } from "@/lib/features/gate/read";

export const GET = withToken(({ actor, request, id }) => readAction(actor, id, waitParameter(request)));
