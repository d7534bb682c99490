import type { LogExport } from "@/lib/features/audit/export";
import { logFault } from "@/lib/services/log";
import { download } from "./download";

export function logResponse({ records, text }: LogExport): Response {
  const headers = {
    "content-type": "application/x-ndjson; charset=utf-8",
    "countersign-records": String(records),
  };
  return download(`audit-log-${records}.jsonl`, headers, () =>
    text.next().catch((error: unknown) => {
      logFault("An export of the audit log broke off", error);
      throw error;
    }),
  );
}
