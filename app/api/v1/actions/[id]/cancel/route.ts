import { withToken } from "@/app/api/_http/request";
import { cancelAction } from "@/lib/features/gate/cancel";

export const POST = withToken(({ actor, id }) => cancelAction(actor, id));
