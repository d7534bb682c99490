import { jsonBody, withToken } from "@/app/api/_http/request";
import { freeze, liftFreeze } from "@/lib/features/gate/freeze";

export const POST = withToken(async ({ actor, request }) => {
  await freeze(actor, await jsonBody(request, { optional: true }));
  return { frozen: true };
});

export const DELETE = withToken(async ({ actor }) => {
  await liftFreeze(actor);
  return { frozen: false };
});
