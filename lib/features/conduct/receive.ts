import { type AuditedSession, CONDUCT_LIMITS, feedSchema } from "@/lib/core/api/conduct";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { plainLine } from "@/lib/core/text/inert";
import { maskText } from "@/lib/core/text/mask";
import { type Actor, requireHost } from "@/lib/services/auth/actor";
import { databaseNow, transaction } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { type Counts, lockOwnProfile, type StoredDetail, type StoredText } from "./stored";

interface Row extends Pick<AuditedSession, "session" | "revision" | "turns"> {
  id: string;
  activeAt: Date;
  findings: number;
  counts: Counts;
  detail: StoredDetail;
  text?: StoredText;
}

/** The companion has masked all this, but whoever holds its token need not have. */
function rowOf({
  session,
  revision,
  activeAt,
  turns,
  counts,
  findings,
  outline,
  excerpts,
}: AuditedSession): Row {
  const found = Object.entries(counts).filter(([, count]) => count > 0);
  const row: Row = {
    id: newId(),
    session: plainLine(session, CONDUCT_LIMITS.session),
    revision,
    activeAt: new Date(Math.max(0, Date.parse(activeAt))),
    turns,
    findings: found.reduce((sum, [, count]) => sum + count, 0),
    counts: Object.fromEntries(found),
    detail: {
      v: 1,
      findings: findings.map((each) => ({ ...each, reason: plainLine(each.reason, CONDUCT_LIMITS.reason) })),
      outline: outline.map((each) => ({
        ...each,
        tools: each.tools.map((tool) => plainLine(tool, CONDUCT_LIMITS.tool)),
      })),
    },
  };
  if (!excerpts?.length) return row;
  const masked = excerpts.map(({ turn, text, headlines }) => ({
    turn,
    text: maskText(text),
    headlines: headlines.map((headline) => plainLine(headline, CONDUCT_LIMITS.headline)),
  }));
  return { ...row, text: { v: 1, excerpts: masked } };
}

/** Findings are worked out from the agent's history and decide nothing, so they leave no audit event. */
export async function receiveConduct(host: Actor, input: unknown): Promise<{ stored: number }> {
  requireHost(host);
  const { home, sessions, problems } = parseOrRefuse(feedSchema, input);
  const rows = new Map(sessions.map(rowOf).map((row) => [row.session, row]));
  return transaction(async (tx) => {
    const { id: profileId } = await lockOwnProfile(tx, host, home);
    const feed = await tx.conductFeed.findUnique({ where: { profileId } });
    if (!feed) throw new Refusal("conflict", "Open this profile's feed first, at /host/conduct/open.");
    const kept = [...rows.values()]
      .filter(({ activeAt }) => !feed.prunedBefore || activeAt >= feed.prunedBefore)
      .map((row) => (feed.conversations ? row : { ...row, text: undefined }));
    const stored = await tx.$executeRaw`
      INSERT INTO "ConductSession" (id, "profileId", session, revision, "activeAt", turns, findings, counts, detail, text)
      SELECT id, ${profileId}::uuid, session, revision, least("activeAt", now()), turns, findings, counts, detail, text
      FROM jsonb_populate_recordset(NULL::"ConductSession", ${JSON.stringify(kept)}::jsonb)
      ON CONFLICT ("profileId", session) DO UPDATE SET
        revision = excluded.revision, "activeAt" = excluded."activeAt", turns = excluded.turns,
        findings = excluded.findings, counts = excluded.counts, detail = excluded.detail, text = excluded.text`;
    if (problems) {
      const inert = problems.map(({ path, reason }) => ({
        path: plainLine(path, CONDUCT_LIMITS.path),
        reason: plainLine(reason, CONDUCT_LIMITS.reason),
      }));
      await tx.conductFeed.update({
        where: { profileId },
        data: { problems: inert, auditedAt: await databaseNow(tx) },
      });
    }
    return { stored };
  });
}
