import type { LogExport } from "@/lib/features/audit/export";
import { logFault } from "@/lib/services/log";

/** Reads the next page only when the last has been taken. A fault breaks the connection, so no part looks whole. */
export function logResponse({ records, text }: LogExport): Response {
  const body = new ReadableStream<Uint8Array>({
    async pull(stream) {
      const page = await text.next().catch((error: unknown) => {
        logFault("An export of the audit log broke off", error);
        throw error;
      });
      if (page.done) stream.close();
      else stream.enqueue(Buffer.from(page.value));
    },
  });
  return new Response(body, {
    headers: {
      "content-type": "application/x-ndjson; charset=utf-8",
      "content-disposition": `attachment; filename="audit-log-${records}.jsonl"`,
      "cache-control": "no-store",
      "countersign-records": String(records),
    },
  });
}
