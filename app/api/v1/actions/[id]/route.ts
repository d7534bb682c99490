import { queryParameter, withToken } from "@/app/api/_http/request";
import { Refusal } from "@/lib/core/refusal";
import { readAction } from "@/lib/features/gate/read";

export const GET = withToken(({ actor, request, id }) => {
  const seconds = Number(queryParameter(request, "wait") ?? 0);
  if (!(seconds >= 0)) throw new Refusal("invalid", "wait must be a number of seconds.");
  return readAction(actor, id, { seconds, signal: request.signal });
});
