import { withToken } from "@/app/api/_http/request";
import { revokeToken } from "@/lib/features/tokens/revoke";

export const DELETE = withToken(async ({ actor, id }) => {
  await revokeToken(actor, id);
  return { revoked: true };
});
