// What each session wrote where no companion can look. It is kept encrypted, for a day at most.
import { afterWrites, sourcesOf, writesOf, type WrittenFiles } from "@/lib/core/evidence/written";
import type { Assessment, Call } from "@/lib/core/risk/types";
import { inertLine } from "@/lib/core/text/inert";
import { db, type RawSql } from "@/lib/services/db/client";
import { keyedHash, sealJson, unsealJson } from "@/lib/services/keys";

const MOST_FOR_AN_AGENT = 300;

export type AgentCall = Call & { agentId: string; session?: string; parentSession?: string };

/** A subagent shares its parent's files. The names are taken as an action stores them, for its claim. */
function keyOf({ agentId, session, parentSession, backend }: AgentCall, path: string): string {
  const [family, machine] = [parentSession || session, backend || "local"].map(
    (name) => inertLine(name) ?? "",
  );
  return keyedHash("digest", JSON.stringify(["written", agentId, family, machine, path]));
}

export async function readWritten(tx: RawSql, call: AgentCall, paths: string[]): Promise<WrittenFiles> {
  if (paths.length === 0) return new Map();
  const byKey = new Map(paths.map((path) => [keyOf(call, path), path]));
  const rows = await tx.$queryRaw<{ key: string; sealed: Uint8Array }[]>`
    SELECT key, sealed FROM "WrittenFile" WHERE "agentId" = ${call.agentId}::uuid AND key = ANY(${[...byKey.keys()]}::text[])`;
  return new Map(rows.map(({ key, sealed }) => [byKey.get(key)!, unsealJson(sealed, key)]));
}

/** For a call that is being released. */
export async function noteWritten(tx: RawSql, call: AgentCall, assessment: Assessment): Promise<void> {
  const writes = writesOf(call, assessment);
  const before = await readWritten(tx, call, sourcesOf(writes));
  const after = afterWrites(writes, before);
  const gone = [...before.keys()].flatMap((path) => (after.has(path) ? [] : keyOf(call, path)));
  if (gone.length > 0)
    await tx.$queryRaw`DELETE FROM "WrittenFile" WHERE "agentId" = ${call.agentId}::uuid AND key = ANY(${gone}::text[])`;
  const files = [...after].filter(([path, answer]) => answer !== before.get(path));
  if (files.length === 0) return;
  const keys = files.map(([path]) => keyOf(call, path));
  const sealed = files.map(([, answer], index) => sealJson(answer, keys[index]!).toString("base64"));
  await tx.$queryRaw`
    INSERT INTO "WrittenFile" SELECT ${call.agentId}::uuid, key, decode(sealed, 'base64'), now()
    FROM unnest(${keys}::text[], ${sealed}::text[]) AS given(key, sealed) ORDER BY key
    ON CONFLICT ("agentId", key) DO UPDATE SET sealed = excluded.sealed, "writtenAt" = excluded."writtenAt"`;
}

export async function forgetOldWrites(): Promise<void> {
  await db().$executeRaw`
    DELETE FROM "WrittenFile" WHERE ("agentId", key) IN (
      SELECT "agentId", key FROM (
        SELECT "agentId", key, "writtenAt", row_number() OVER (PARTITION BY "agentId" ORDER BY "writtenAt" DESC) AS place
        FROM "WrittenFile") ranked
      WHERE place > ${MOST_FOR_AN_AGENT} OR "writtenAt" < now() - interval '1 day')`;
}
