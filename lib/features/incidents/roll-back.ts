import { z } from "zod";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { inWords } from "@/lib/core/text/words";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db, type Tx } from "@/lib/services/db/client";
import type { Incident } from "@/lib/services/db/generated/client";
import { changeFiles } from "../changes/change-files";
import { asFound, butFor, planWayBack, type RestorePlan } from "../versions/go-back";
import { unkeptChanges } from "../versions/unkept";
import { keepEvidence, type KeptVersion, loadEvidence, versionsOf } from "./evidence";
import { findIncident, recordFor, withOpenIncident } from "./incident";
import { findMounts } from "./mounts";
import { aboutStep, askFor, PENDING, updateStep } from "./steps/step";

const choiceSchema = z.object({
  id: z.uuid(),
  /** The skill goes back to how this change found it. */
  changeId: z.uuid(),
});
export type RollbackChoice = z.input<typeof choiceSchema>;

export interface RollbackPreview extends Pick<RestorePlan, "files" | "left"> {
  /** Pass it back, so that nothing is written that was not shown. */
  shown: string;
}

/** Each file that has changed since goes back to what its first later change found, which may be nothing. */
async function planRollback(
  tx: Tx,
  incident: Incident,
  versions: KeptVersion[],
  { changeId }: RollbackChoice,
): Promise<{ chosen: KeptVersion; way: RestorePlan }> {
  const chosen = versions.find(({ row }) => row.id === changeId);
  if (!chosen) throw new Refusal("not_found", "The skill has no such change.");
  const { profileId, at } = chosen.row;
  const later = versions.filter(
    ({ row, folder }) =>
      row.profileId === profileId && folder === chosen.folder && row.at >= at && row.source !== "baseline",
  );
  const way = await planWayBack(tx, {
    profileId,
    wanted: asFound(later),
    unkept: await unkeptChanges(tx, profileId, chosen.folder, new Date(at)),
    at: new Date(at),
    load: (ids) => loadEvidence(tx, incident.id, ids),
  });
  if (!way) throw new Refusal("conflict", "The skill is already like this.");
  return { chosen, way };
}

export async function previewRollback(actor: Actor, input: unknown): Promise<RollbackPreview> {
  requireAbility(actor, "secure");
  const choice = parseOrRefuse(choiceSchema, input);
  const incident = await findIncident(choice.id);
  const versions = await versionsOf(db(), incident, await findMounts(db(), incident));
  const { way } = await planRollback(db(), incident, versions, choice);
  return { files: way.files, left: way.left, shown: way.digest };
}

/** Puts the whole of one copy of the skill back, as one change that can itself be undone. */
export async function rollBack(actor: Actor, input: unknown): Promise<void> {
  requireAbility(actor, "secure");
  const choice = parseOrRefuse(choiceSchema.extend({ shown: z.string().max(100) }), input);
  await withOpenIncident(choice.id, async (tx, incident) => {
    const { versions } = await keepEvidence(tx, incident, await findMounts(tx, incident));
    const { chosen, way } = await planRollback(tx, incident, versions, choice);
    if (way.digest !== choice.shown)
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
      headline: `Roll back ${label}${butFor(way)}`,
      files: way.writes,
    });
    const [step] = await askFor(tx, actor, incident, [{ ...subject, label, lifts: false }]);
    const note = way.left.length > 0 ? `The rollback leaves out ${inWords(way.left)}.` : null;
    await updateStep(tx, step!, { status: "sent", actionId, note });
    await recordFor(tx, incident, {
      type: "incident.step_asked",
      actor,
      ...aboutStep({ ...step!, actionId }),
    });
  });
}
