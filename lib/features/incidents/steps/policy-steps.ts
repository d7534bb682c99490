import { refuseOddName } from "@/lib/core/incidents/skill";
import { wordsOfStep } from "@/lib/core/incidents/steps";
import { setSkillQuarantined } from "@/lib/core/policy/amend";
import { requireAbility } from "@/lib/services/auth/actor";
import type { Tx } from "@/lib/services/db/client";
import type { Incident, IncidentStep } from "@/lib/services/db/generated/client";
import { sealJson } from "@/lib/services/keys";
import { appendPolicy } from "../../policy/save";
import { undoFor } from "./lift";
import { askerOf, endAsFound, endStep, orEndSteps, updateStep } from "./step";

/** Blocks a skill at the gate, or stops doing so, as a new version of the policy. */
export async function amendPolicy(tx: Tx, incident: Incident, step: IncidentStep): Promise<void> {
  if (step.lifts && !(await undoFor(tx, incident, step))) return;
  await orEndSteps(tx, incident, [step], async () => {
    const actor = await askerOf(tx, step);
    requireAbility(actor, "secure");
    refuseOddName(step.target);
    const [{ version }] = await tx.$queryRaw<[{ version: number }]>`
      SELECT "policyVersion" AS version FROM "Instance" FOR UPDATE`;
    const { text } = await tx.policyVersion.findUniqueOrThrow({ where: { version } });
    const amended = setSkillQuarantined(text, step.target, !step.lifts);
    if (amended === text) return endAsFound(tx, incident, step);
    const saved = await appendPolicy(tx, actor, {
      text: amended,
      note: wordsOfStep(step).title,
      baseVersion: version,
    });
    if (!step.lifts) await updateStep(tx, step, { sealedUndo: sealJson({}, step.id) });
    await endStep(tx, incident, step, "done", `In version ${saved} of the policy.`);
  });
}
