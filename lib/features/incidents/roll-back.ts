import { z } from "zod";
import { viewFile, type FileView } from "@/lib/core/files/view";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import type { FileChange } from "@/lib/core/staged/types";
import { inertLine } from "@/lib/core/text/inert";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { namedIn, withBytes } from "@/lib/services/contents";
import { db, type Tx } from "@/lib/services/db/client";
import type { Incident } from "@/lib/services/db/generated/client";
import { changeFiles } from "../changes/change-files";
import { requestDigest } from "../gate/digests";
import { isPastRetention } from "../versions/missing";
import { below, keepEvidence, type KeptVersion, loadEvidence, versionsOf } from "./evidence";
import { findIncident, recordFor, withOpenIncident } from "./incident";
import { findMounts } from "./mounts";
import { aboutStep, askFor, PENDING, updateStep } from "./steps/step";

const choiceSchema = z.object({
  id: z.uuid(),
  /** The skill goes back to how this change found it. */
  changeId: z.uuid(),
});
export type RollbackChoice = z.input<typeof choiceSchema>;

export interface RollbackPreview {
  /** From the skill as it is now. */
  files: FileView[];
  /** Pass it back, so that nothing is written that was not shown. */
  shown: string;
}

interface Plan {
  chosen: KeptVersion;
  ids: FileChange<string>[];
  files: FileChange<Uint8Array>[];
}

/** Each file that has changed since goes back to what its first later change found, which may be nothing. */
async function planRollback(
  tx: Tx,
  incident: Incident,
  versions: KeptVersion[],
  { changeId }: RollbackChoice,
): Promise<Plan> {
  const chosen = versions.find(({ row }) => row.id === changeId);
  if (!chosen) throw new Refusal("not_found", "The skill has no such change.");
  const { profileId, at } = chosen.row;
  const wanted = new Map<string, string | null>();
  for (const { row, folder, path, before } of versions) {
    const isSameCopy = row.profileId === profileId && folder === chosen.folder;
    if (row.at >= at && isSameCopy && row.source !== "baseline" && !wanted.has(path))
      wanted.set(path, before);
  }
  const tracked = await tx.trackedFile.findMany({ where: { profileId, path: below(chosen.folder) } });
  const ids = [...wanted]
    .map(([path, after]) => ({
      path,
      before: tracked.find((file) => file.path === path)?.contentId ?? null,
      after,
    }))
    .filter(({ before, after }) => before !== after);
  if (ids.length === 0) throw new Refusal("conflict", "The skill is already like this.");
  const contents = await loadEvidence(tx, incident.id, namedIn(ids));
  const files = withBytes(ids, contents);
  if (files) return { chosen, ids, files };
  const { path } = ids.find((file) => !withBytes([file], contents))!;
  const why = (await isPastRetention(tx, new Date(at)))
    ? "This change is older than the retention period"
    : "It keeps files of up to 1 MiB";
  throw new Refusal(
    "conflict",
    `The console does not have both versions of ${inertLine(path)}. ${why}, so put that one back by hand first.`,
  );
}

export async function previewRollback(actor: Actor, input: unknown): Promise<RollbackPreview> {
  requireAbility(actor, "secure");
  const choice = parseOrRefuse(choiceSchema, input);
  const incident = await findIncident(choice.id);
  const versions = await versionsOf(db(), incident, await findMounts(db(), incident));
  const { ids, files } = await planRollback(db(), incident, versions, choice);
  return { files: files.map((file) => viewFile(file)), shown: requestDigest(ids) };
}

/** Puts the whole of one copy of the skill back, as one change that can itself be undone. */
export async function rollBack(actor: Actor, input: unknown): Promise<void> {
  requireAbility(actor, "secure");
  const choice = parseOrRefuse(choiceSchema.extend({ shown: z.string().max(100) }), input);
  await withOpenIncident(choice.id, async (tx, incident) => {
    const { versions } = await keepEvidence(tx, incident, await findMounts(tx, incident));
    const { chosen, ids, files } = await planRollback(tx, incident, versions, choice);
    if (requestDigest(ids) !== choice.shown)
      throw new Refusal("conflict", "The skill changed after it was shown. Nothing was written: look again.");
    const { profileId, at } = chosen.row;
    const subject = { kind: "roll_back", profileId, target: chosen.folder } as const;
    if (
      await tx.incidentStep.count({ where: { ...subject, incidentId: incident.id, status: { in: PENDING } } })
    )
      throw new Refusal("conflict", "A rollback of this copy is still waiting for the host.");

    const when = `before ${at.slice(0, 16).replace("T", " ")} UTC`;
    const label = `${inertLine(incident.skill)} to how it was ${when}`;
    const actionId = await changeFiles(tx, actor, {
      profileId,
      tool: "roll_back_skill",
      headline: `Roll back ${label}`,
      files: files.map(({ path, after }, index) => ({ path, before: ids[index]!.before, after })),
    });
    const [step] = await askFor(tx, actor, incident, [{ ...subject, label, lifts: false }]);
    await updateStep(tx, step!, { status: "sent", actionId });
    await recordFor(tx, incident, {
      type: "incident.step_asked",
      actor,
      ...aboutStep({ ...step!, actionId }),
    });
  });
}
