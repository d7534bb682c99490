import { db } from "@/lib/services/db/client";
import type { Finding } from "./findings";

/** SHA-256 of each function's body, as the migrations leave it. A migration that changes one changes it here too. */
const FUNCTIONS = {
  record_event: "46017c0ca49f9f581854fcd8813b90776dd8f73e53538553326825191030c60a",
  queue_for_sealing: "aa2fd83b50c86421e36a1bac22243d4f5cf4d5c011efe93889cb5480ee66d6a7",
  refuse_change: "ba5edd717be42626c5602ea5db8fdeec90cad0e1ccc4c35020e22f65b3d37cf2",
};

/** A trigger's `type` is pg_trigger's bit mask of when it fires. */
const GUARDS = [
  { table: "AuditEvent", trigger: "queue_for_sealing", run: "queue_for_sealing", type: 5 },
  { table: "AuditContent", trigger: "append_only", run: "refuse_change", type: 50 },
  ...["AuditEvent", "AuditLog", "AuditLeaf", "AuditCheckpoint", "AuditFinding"].map((table) => ({
    table,
    trigger: "append_only",
    run: "refuse_change",
    type: 58,
  })),
];

/** Whether what writes, queues and protects events is still as the migrations made it. */
export function checkGuards(): Promise<Finding[]> {
  return db().$queryRaw<Finding[]>`
    SELECT format('trigger:%s.%s', g."table", g.trigger) AS key,
      format('The trigger %s on %s was dropped, changed or switched off.', g.trigger, g."table") AS message
    FROM jsonb_to_recordset(${JSON.stringify(GUARDS)}::jsonb) AS g ("table" text, trigger text, run text, type int)
    WHERE NOT EXISTS (
      SELECT FROM pg_trigger WHERE tgrelid = to_regclass(quote_ident(g."table")) AND tgname = g.trigger
        AND tgfoid = to_regproc(g.run) AND tgtype = g.type AND tgenabled IN ('A', 'O') AND tgqual IS NULL)
    UNION ALL SELECT 'function:' || key, format('The database function %s was dropped or replaced.', key)
    FROM jsonb_each_text(${JSON.stringify(FUNCTIONS)}::jsonb) WHERE NOT EXISTS (
      SELECT FROM pg_proc WHERE oid = to_regproc(key) AND encode(sha256(convert_to(prosrc, 'UTF8')), 'hex') = value)`;
}
