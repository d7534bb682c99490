import { exportHistory } from "@/lib/features/history/export";
import type { Actor } from "@/lib/services/auth/actor";
import { download } from "./download";
import { asRefusal } from "./respond";

export async function exportResponse(actor: Actor, request: Request): Promise<Response> {
  const filter = Object.fromEntries(new URL(request.url).searchParams);
  const { fileName, contentType, chunks } = await exportHistory(actor, filter);
  return download(fileName, { "content-type": contentType }, () =>
    chunks.next().catch((error: unknown) => Promise.reject(asRefusal(error))),
  );
}
