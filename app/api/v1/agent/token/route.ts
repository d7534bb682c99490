import { withToken } from "@/app/api/_http/request";
import { revokeOwnToken } from "@/lib/features/tokens/revoke";

export const DELETE = withToken(async ({ actor }) => {
  await revokeOwnToken(actor);
  return { revoked: true };
});
