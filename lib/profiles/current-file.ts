import { loadContents } from "@/lib/services/contents";
import { db, type Tx } from "@/lib/services/db/client";
import { likeLiteral } from "@/lib/services/db/like";

export const below = (folder: string): { startsWith: string } => ({
  startsWith: likeLiteral(`${folder}/`),
});

export interface KeptFile {
  contentId: string;
  bytes: Uint8Array;
}

/** A profile's file as last reported: null if it has none, and undefined while its bytes have not arrived. */
export async function currentFile(
  profileId: string,
  path: string,
  tx: Tx = db(),
): Promise<KeptFile | null | undefined> {
  const file = await tx.trackedFile.findUnique({ where: { profileId_path: { profileId, path } } });
  if (!file?.contentId) return null;
  const bytes = (await loadContents([file.contentId], tx)).get(file.contentId);
  return bytes && { contentId: file.contentId, bytes };
}
