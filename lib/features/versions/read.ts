import { z } from "zod";
import { DECISIONS } from "@/lib/actions/decisions";
import { viewFile, withModeNote, type FileView } from "@/lib/core/files/view";
import { pick } from "@/lib/core/pick";
import { parseOrRefuse } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { may, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { loadContents, namedIn, withBytes } from "@/lib/services/contents";
import { db } from "@/lib/services/db/client";
import type { FileVersion, Prisma, VersionSource } from "@/lib/services/db/generated/client";
import { findById } from "@/lib/services/db/ids";
import { likeLiteral } from "@/lib/services/db/like";
import { isPastRetention } from "./missing";

const PAGE_SIZE = 50;

export type { VersionSource };

const COPIED = ["id", "profileId", "comparison", "source", "actionId", "ledgerActor"] as const;

export interface VersionRow extends Pick<FileVersion, (typeof COPIED)[number]> {
  agent: string;
  path: string;
  at: string;
  /** When the file was last known to be as before. */
  notBefore: string | null;
  change: "added" | "changed" | "deleted";
  approver: string | null;
  session: string | null;
}

export const WITH_AUTHORS = {
  profile: { include: { agent: true } },
  action: { select: { session: true, decisions: DECISIONS } },
} satisfies Prisma.FileVersionInclude;

export function toVersionRow(
  version: Prisma.FileVersionGetPayload<{ include: typeof WITH_AUTHORS }>,
): VersionRow {
  const { profile, path, at, beforeId, contentId, action } = version;
  return {
    ...pick(version, ...COPIED),
    agent: profile.agent.name,
    path: inertLine(path),
    at: at.toISOString(),
    notBefore: version.notBefore?.toISOString() ?? null,
    change: contentId === null ? "deleted" : beforeId === null ? "added" : "changed",
    approver: action?.decisions[0]?.person.name ?? null,
    session: action?.session ?? version.ledgerSession,
  };
}

const filterSchema = z.object({
  /** Every version of the file that this version belongs to. */
  like: z.uuid().optional().catch(undefined),
  search: z
    .string()
    .trim()
    .max(200)
    .regex(/^[^\0]*$/)
    .optional()
    .catch(undefined),
  outside: z.string().optional(),
  page: z.coerce.number().pipe(z.int32().positive().max(100_000)).catch(1),
});

/** Newest first. The files as first seen are left out until one file or a search is asked for. */
export async function listVersions(
  actor: Actor,
  input: unknown = {},
): Promise<{ items: VersionRow[]; page: number; more: boolean }> {
  requireAbility(actor, "read");
  const { like, search, outside, page } = parseOrRefuse(filterSchema, input);
  const file = like
    ? await db().fileVersion.findUnique({ where: { id: like }, select: { profileId: true, path: true } })
    : null;
  const versions = await db().fileVersion.findMany({
    where: {
      ...(search && { path: { contains: likeLiteral(search), mode: "insensitive" } }),
      ...file,
      source: outside ? "outside" : file || search ? undefined : { not: "baseline" },
    },
    include: WITH_AUTHORS,
    orderBy: [{ at: "desc" }, { id: "desc" }],
    skip: (page - 1) * PAGE_SIZE,
    take: PAGE_SIZE + 1,
  });
  const items = versions.slice(0, PAGE_SIZE).map(toVersionRow);
  return { items, page, more: versions.length > PAGE_SIZE };
}

/** Null when the host has not sent a content, or could not. */
export async function readVersion(
  actor: Actor,
  id: string,
): Promise<FileView | "withheld" | "expired" | null> {
  requireAbility(actor, "read");
  const version = await findById("version", id, (where) => db().fileVersion.findUnique({ where }));
  // Masking cannot know every place where a config holds a key.
  if (version.path === "config.yaml" && !may(actor, "secure")) return "withheld";
  const changes = [{ path: version.path, before: version.beforeId, after: version.contentId }];
  const [change] = withBytes(changes, await loadContents(namedIn(changes))) ?? [];
  if (change) return withModeNote(viewFile(change), version.beforeMode, version.mode);
  return (await isPastRetention(db(), version.at)) ? "expired" : null;
}
