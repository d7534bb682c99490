import { z } from "zod";
import { viewFile, type FileView } from "@/lib/core/files/view";
import { isSettingsFile } from "@/lib/core/files/writers";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { loadContents, namedIn, withBytes } from "@/lib/services/contents";
import { db, transaction, type Tx } from "@/lib/services/db/client";
import { changeFiles } from "../changes/change-files";
import { isPastRetention } from "./missing";

const choiceSchema = z.object({
  versionId: z.uuid(),
  /** The file as this version left it, or as it found it. */
  side: z.enum(["after", "before"]),
});
export type VersionChoice = z.input<typeof choiceSchema>;

export interface RestorePreview {
  /** From the file as it is now. */
  file: FileView;
  /** Pass it back, so that nothing is written over a change that was not shown. */
  current: string | null;
}

interface Plan {
  profileId: string;
  path: string;
  at: Date;
  current: string | null;
  before: Uint8Array | null;
  after: Uint8Array | null;
}

async function planRestore(tx: Tx, { versionId, side }: VersionChoice): Promise<Plan> {
  const version = await tx.fileVersion.findUnique({ where: { id: versionId } });
  if (!version) throw new Refusal("not_found", "There is no such version.");
  const { profileId, path, at } = version;
  if (isSettingsFile(path))
    throw new Refusal("invalid", "Only a skill's or a memory's file can be restored.");
  const tracked = await tx.trackedFile.findUnique({ where: { profileId_path: { profileId, path } } });
  const current = tracked?.contentId ?? null;
  const wanted = side === "after" ? version.contentId : version.beforeId;
  if (wanted === current) throw new Refusal("conflict", "The file is already like this.");
  const change = [{ path, before: current, after: wanted }];
  const [bytes] = withBytes(change, await loadContents(namedIn(change), tx)) ?? [];
  if (!bytes && (await isPastRetention(tx, at)))
    throw new Refusal(
      "conflict",
      "This version is older than the retention period, so its content is not kept.",
    );
  if (!bytes)
    throw new Refusal("conflict", "The console does not have this content. It keeps files of up to 1 MiB.");
  return { ...bytes, profileId, at, current };
}

export async function previewRestore(actor: Actor, input: unknown): Promise<RestorePreview> {
  requireAbility(actor, "secure");
  const plan = await planRestore(db(), parseOrRefuse(choiceSchema, input));
  return { file: viewFile(plan), current: plan.current };
}

/** Writes a kept version back as a new change, which can itself be undone. Returns that action's id. */
export async function restoreVersion(actor: Actor, input: unknown): Promise<string> {
  requireAbility(actor, "secure");
  const choice = parseOrRefuse(choiceSchema.extend({ current: z.string().max(100).nullable() }), input);
  return transaction(async (tx) => {
    const { profileId, path, at, after } = await planRestore(tx, choice);
    const when = `${at.toISOString().slice(0, 16).replace("T", " ")} UTC`;
    return changeFiles(tx, actor, {
      profileId,
      tool: "restore_version",
      headline: `Restore ${path} as it was ${choice.side === "after" ? "at" : "before"} ${when}`,
      files: [{ path, before: choice.current, after }],
    });
  });
}
