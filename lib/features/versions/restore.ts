import { basename } from "node:path/posix";
import { z } from "zod";
import { isSettingsFile } from "@/lib/core/files/tracked";
import type { FileView } from "@/lib/core/files/view";
import { foldersAbove, skillFolderOf } from "@/lib/core/incidents/skill";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { SKILL_FILE } from "@/lib/core/staged/draft";
import { inertLine } from "@/lib/core/text/inert";
import { below } from "@/lib/profiles/current-file";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { loadContents } from "@/lib/services/contents";
import { db, transaction, type Tx } from "@/lib/services/db/client";
import type { FileVersion } from "@/lib/services/db/generated/client";
import { changeFiles } from "../changes/change-files";
import { asFound, butFor, planWayBack, type WantedFile, type RestorePlan } from "./go-back";
import { unkeptChanges } from "./unkept";

const choiceSchema = z.object({
  versionId: z.uuid(),
  /** The file as this version left it, or as it found it. */
  side: z.enum(["after", "before"]),
});
export type VersionChoice = z.input<typeof choiceSchema>;

export interface RestorePreview extends Pick<RestorePlan, "left"> {
  /** From the files as they are now. */
  files: FileView[];
  /** Set when the file's skill has been deleted, and comes back with it. */
  skill: string | null;
  /** Pass it back, so that nothing is written over a change that was not shown. */
  current: string;
}

/** If the version's skill has been deleted: its files that are gone, as they were then or else when it was deleted. */
async function restOfSkill(
  tx: Tx,
  { profileId, path, at }: FileVersion,
  side: VersionChoice["side"],
): Promise<{ folder: string; wanted: WantedFile[]; unkept: string[] } | undefined> {
  const manifests = await tx.trackedFile.findMany({
    where: { profileId, path: { in: foldersAbove(path).map((above) => `${above}/${SKILL_FILE}`) } },
  });
  const folder = skillFolderOf(
    path,
    manifests.map((manifest) => manifest.path),
  );
  const manifest = manifests.find((each) => each.path === `${folder}/${SKILL_FILE}`);
  if (!folder || manifest?.contentId !== null) return undefined;
  const since = new Date(Math.min(at.getTime() + (side === "after" ? 1 : 0), manifest.changedAt.getTime()));
  const gone = await tx.trackedFile.findMany({ where: { profileId, path: below(folder), contentId: null } });
  const later = await tx.fileVersion.findMany({
    where: {
      profileId,
      path: { in: gone.map((file) => file.path) },
      at: { gte: since },
      source: { notIn: ["baseline", "ledger"] },
    },
    orderBy: [{ at: "asc" }, { id: "asc" }],
  });
  const wanted = asFound(later.map((version) => ({ ...version, before: version.beforeId })));
  return { folder, wanted, unkept: await unkeptChanges(tx, profileId, folder, since) };
}

async function planRestore(
  tx: Tx,
  { versionId, side }: VersionChoice,
): Promise<{ version: FileVersion; skill: string | null; way: RestorePlan }> {
  const version = await tx.fileVersion.findUnique({ where: { id: versionId } });
  if (!version) throw new Refusal("not_found", "There is no such version.");
  const { profileId, path, at } = version;
  if (isSettingsFile(path))
    throw new Refusal("invalid", "Only a skill's or a memory's file can be restored.");
  const file: WantedFile =
    side === "after"
      ? { path, contentId: version.contentId, mode: version.mode }
      : { path, contentId: version.beforeId, mode: version.beforeMode };
  const rest = file.contentId ? await restOfSkill(tx, version, side) : undefined;
  const way = await planWayBack(tx, {
    profileId,
    wanted: [file, ...(rest?.wanted.filter((other) => other.path !== path) ?? [])],
    unkept: rest?.unkept ?? [],
    at,
    load: (ids) => loadContents(ids, tx),
  });
  if (!way) throw new Refusal("conflict", "The file is already like this.");
  return { version, skill: rest ? inertLine(basename(rest.folder)) : null, way };
}

export async function previewRestore(actor: Actor, input: unknown): Promise<RestorePreview> {
  requireAbility(actor, "secure");
  const { way, skill } = await planRestore(db(), parseOrRefuse(choiceSchema, input));
  return { files: way.files, left: way.left, skill, current: way.digest };
}

/** Writes a kept version back as a new change, which can itself be undone. Returns that action's id. */
export async function restoreVersion(actor: Actor, input: unknown): Promise<string> {
  requireAbility(actor, "secure");
  const choice = parseOrRefuse(choiceSchema.extend({ current: z.string().max(100).nullable() }), input);
  return transaction(async (tx) => {
    const { version, skill, way } = await planRestore(tx, choice);
    if (way.digest !== choice.current)
      throw new Refusal("conflict", "A file changed after it was shown. Nothing was written: look again.");
    const when = `${choice.side === "after" ? "at" : "before"} ${version.at.toISOString().slice(0, 16).replace("T", " ")} UTC`;
    return changeFiles(tx, actor, {
      profileId: version.profileId,
      tool: "restore_version",
      headline: `Restore ${skill ? `the skill ${skill}` : version.path} as it was ${when}${butFor(way)}`,
      files: way.writes,
    });
  });
}
