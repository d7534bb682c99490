import { withToken } from "@/app/api/_http/request";
import { revokeAccess } from "@/lib/features/backup/access";

export const DELETE = withToken(({ actor, id }) => revokeAccess(actor, id).then(() => ({ revoked: true })));
