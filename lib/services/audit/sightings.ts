import type { ReportSource } from "@/lib/core/history/hermes-report";
import type { Tx } from "../db/client";
import { keyedHash } from "../keys";

/** Counts one report of a thing by one route, and returns how often each route has now reported it. */
export async function countSighting(
  tx: Tx,
  agentId: string,
  source: ReportSource,
  thing: string[],
): Promise<Record<ReportSource, number>> {
  const key = keyedHash("digest", JSON.stringify(thing)).slice(0, 24);
  const [counts] = await tx.$queryRaw<[Record<ReportSource, number>]>`
    INSERT INTO "HermesSighting" AS seen ("agentId", key, plugin, webhook)
    VALUES (${agentId}::uuid, ${key}, ${Number(source === "plugin")}::int, ${Number(source === "webhook")}::int)
    ON CONFLICT ("agentId", key) DO UPDATE SET plugin = seen.plugin + excluded.plugin, webhook = seen.webhook + excluded.webhook
    RETURNING plugin, webhook`;
  return counts;
}

/** False if the other route has told of this already. A thing that happens twice is news twice. */
export async function isNews(
  tx: Tx,
  agentId: string,
  source: ReportSource,
  thing: string[],
): Promise<boolean> {
  const { plugin, webhook } = await countSighting(tx, agentId, source, thing);
  return source === "plugin" ? plugin > webhook : webhook > plugin;
}
