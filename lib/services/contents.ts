import { sha256 } from "@/lib/core/sha256";
import type { FileChange } from "@/lib/core/staged/types";
import { db, type Tx } from "./db/client";
import { keyedHash, seal, unseal } from "./keys";

export function contentId(hash: string): string {
  return keyedHash("digest", `content ${hash}`);
}

export function byContentId({ path, before, after }: FileChange<string>): FileChange<string> {
  return { path, before: before && contentId(before), after: after && contentId(after) };
}

/** The hashes or ids that some changes name. */
export function namedIn(files: FileChange<string>[]): string[] {
  return files.flatMap(({ before, after }) => [before, after]).filter((name) => name !== null);
}

/** Stores each under its own hash, so that nobody can put other bytes behind one. */
export async function storeContents(contents: Uint8Array[], tx: Tx = db()): Promise<void> {
  const data = contents.map((bytes) => {
    const id = contentId(sha256(bytes));
    return { id, sealed: seal(bytes, id) };
  });
  await tx.content.createMany({ data, skipDuplicates: true });
}

/** Which of these SHA-256 hashes have no content here. Asking keeps the others from being pruned for a while. */
export async function missingContents(hashes: string[]): Promise<string[]> {
  const byId = new Map(hashes.map((hash) => [contentId(hash), hash]));
  const ids = [...byId.keys()];
  const present = await db().$queryRaw<{ id: string }[]>`
    WITH kept AS (UPDATE "Content" SET "usedAt" = now() WHERE id = ANY(${ids}::text[]) AND "usedAt" < now() - interval '30 minutes')
    SELECT id FROM "Content" WHERE id = ANY(${ids}::text[])`;
  for (const { id } of present) byId.delete(id);
  return [...byId.values()];
}

export async function loadContents(ids: string[], tx: Tx = db()): Promise<Map<string, Uint8Array>> {
  const rows = await tx.content.findMany({ where: { id: { in: [...new Set(ids)] } } });
  return new Map(rows.map(({ id, sealed }) => [id, unseal(sealed, id)]));
}

/** The changes with their bytes, or undefined if any content is not here. */
export function withBytes(
  files: FileChange<string>[],
  contents: Map<string, Uint8Array>,
): FileChange<Uint8Array>[] | undefined {
  if (!namedIn(files).every((id) => contents.has(id))) return undefined;
  const bytes = (id: string | null): Uint8Array | null => (id === null ? null : contents.get(id)!);
  return files.map(({ path, before, after }) => ({ path, before: bytes(before), after: bytes(after) }));
}

/** Drops what only a superseded preview needed. */
export async function pruneContents(): Promise<void> {
  await db().$executeRaw`
    DELETE FROM "Content" c WHERE "usedAt" < now() - interval '1 hour' AND NOT EXISTS (
      SELECT FROM (SELECT unnest(ARRAY["beforeId", "contentId"]) AS id FROM "FileVersion"
        UNION ALL SELECT unnest("contentIds") FROM "StagedWrite") needed WHERE needed.id = c.id)`;
}
