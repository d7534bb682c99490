import { jsonBody, withToken } from "@/app/api/_http/request";
import { followConversation, readConversationWanted } from "@/lib/features/gate/propose/follow-conversation";

export const GET = withToken(async ({ actor }) => readConversationWanted(actor));

export const POST = withToken(async ({ actor, request }) =>
  followConversation(actor, await jsonBody(request)),
);
