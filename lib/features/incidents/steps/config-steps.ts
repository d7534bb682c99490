import { parseConfig } from "@/lib/core/hermes/config";
import { isSet, type SettingUndo, withoutSetting, withSetting } from "@/lib/core/incidents/settings";
import { refuseOddName } from "@/lib/core/incidents/skill";
import { headlineOf } from "@/lib/core/incidents/steps";
import { Refusal } from "@/lib/core/refusal";
import { lockProfile } from "@/lib/profiles/profile";
import type { Tx } from "@/lib/services/db/client";
import type { Incident, IncidentStep } from "@/lib/services/db/generated/client";
import { sealJson } from "@/lib/services/keys";
import { changeFiles, changeOnItsWay } from "../../changes/change-files";
import { findProfile, readSetup } from "../../posture/profile";
import { CONFIG } from "../../posture/record";
import { undoFor } from "./lift";
import { askerOf, endAsFound, orEndSteps, updateStep } from "./step";

/** Edits are taken back in the opposite order, which leaves the file as it was. */
function inOrder(steps: IncidentStep[]): IncidentStep[] {
  const sorted = steps.toSorted((a, b) => `${a.kind} ${a.target}`.localeCompare(`${b.kind} ${b.target}`));
  return [...sorted.filter(({ lifts }) => lifts).reverse(), ...sorted.filter(({ lifts }) => !lifts)];
}

/** Sends a profile's waiting steps as one change to config.yaml, when no other is on its way. */
export async function editSettings(
  tx: Tx,
  incident: Incident,
  profileId: string,
  steps: IncidentStep[],
): Promise<void> {
  await lockProfile(tx, profileId);
  if (steps.length === 0 || (await changeOnItsWay(tx, profileId, [CONFIG]))) return;
  const { read, contentId, facts } = await readSetup(await findProfile(profileId, tx), tx);
  let text = read && "source" in read ? read.source : "";
  const edits: { step: IncidentStep; undo?: SettingUndo }[] = [];

  for (const step of inOrder(steps)) {
    const undo = step.lifts ? await undoFor<SettingUndo>(tx, incident, step) : undefined;
    if (step.lifts && !undo) continue;
    await orEndSteps(tx, incident, [step], async () => {
      if (!read || facts.configWithheld)
        throw new Refusal("invalid", `The console does not have ${CONFIG} as it is now.`);
      if ("problem" in read) throw new Refusal("invalid", read.problem);
      if (!undo && isSet(parseConfig(text).settings, step)) return endAsFound(tx, incident, step);
      refuseOddName(step.target);
      const edited = undo
        ? { text: withoutSetting(text, step, undo), undo: undefined }
        : withSetting(text, step);
      if (edited.text === text) return endAsFound(tx, incident, step);
      text = edited.text;
      edits.push({ step, undo: edited.undo });
    });
  }

  const sent = edits.map(({ step }) => step);
  if (!sent[0]) return;
  const actor = await askerOf(tx, sent[0]);
  await orEndSteps(tx, incident, sent, async () => {
    const actionId = await changeFiles(tx, actor, {
      profileId,
      tool: sent.every(({ lifts }) => lifts) ? "lift_quarantine" : "quarantine_skill",
      headline: headlineOf(sent, incident.skill),
      files: [{ path: CONFIG, before: contentId, after: Buffer.from(text) }],
    });
    for (const { step, undo } of edits)
      await updateStep(tx, step, { status: "sent", actionId, sealedUndo: undo && sealJson(undo, step.id) });
  });
}
