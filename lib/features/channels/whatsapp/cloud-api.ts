import { z } from "zod";
import { failureOf, type Failure } from "@/lib/core/whatsapp/errors";
import { addressed, type Address } from "@/lib/core/whatsapp/payloads";
import { whatsappSettings } from "./settings";

type Taken = { status: "sent"; messageId: string } | Failure;

const takenSchema = z.object({ messages: z.array(z.object({ id: z.string().min(1) })) });
const refusedSchema = z.object({ error: z.object({ code: z.int() }) });

export async function postContent(address: Address, content: object, signal: AbortSignal): Promise<Taken> {
  const { messagesUrl, token } = whatsappSettings();
  const response = await fetch(messagesUrl, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify(addressed(address, content)),
    redirect: "manual",
    signal,
  });
  const answer: unknown = await response.json().catch(() => signal.throwIfAborted());
  const messageId = response.ok && takenSchema.safeParse(answer).data?.messages[0]?.id;
  if (!messageId) return failureOf(refusedSchema.safeParse(answer).data?.error.code, response.status);
  return { status: "sent", messageId };
}
