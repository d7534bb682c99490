import { db, type Tx } from "@/lib/services/db/client";
import type { Incident, IncidentStep } from "@/lib/services/db/generated/client";
import { editSettings } from "./config-steps";
import { collectAnswer, sendRequest } from "./host-steps";
import { withIncident } from "../incident";
import { lapseOf } from "./lapses";
import { amendPolicy } from "./policy-steps";
import { endStep, PENDING, updateStep } from "./step";

const isSetting = ({ kind }: IncidentStep): boolean => kind === "disable_skill" || kind === "write_gate";

/** A change is `settled` only once the companion has read its files back. */
async function collectChange(tx: Tx, incident: Incident, step: IncidentStep, id: string): Promise<void> {
  const { state, reason } = await tx.action.findUniqueOrThrow({ where: { id } });
  if (state === "approved" || state === "released") return;
  if (state === "settled" || state === "reversing" || state === "undone") {
    const lapse = step.kind === "roll_back" ? await lapseOf(tx, step) : undefined;
    // A rollback is sent with a note of the files that it cannot reach.
    if (step.kind === "roll_back" && step.note && !lapse)
      return endStep(tx, incident, step, "manual", step.note);
    return endStep(tx, incident, step, lapse ? "failed" : "done", lapse?.note);
  }
  if (state !== "unknown") await updateStep(tx, step, { sealedUndo: null });
  await endStep(tx, incident, step, "failed", reason ?? "The host did not make the change.");
}

async function advanceProfile(tx: Tx, incident: Incident, profileId: string | null): Promise<void> {
  const stepsThatAre = (status: "waiting" | "sent"): Promise<IncidentStep[]> =>
    tx.incidentStep.findMany({
      where: { incidentId: incident.id, profileId, status },
      orderBy: [{ kind: "asc" }, { id: "asc" }],
    });
  for (const step of await stepsThatAre("sent")) {
    if (step.requestId) await collectAnswer(tx, incident, step, step.requestId);
    else await collectChange(tx, incident, step, step.actionId!);
  }
  const waiting = await stepsThatAre("waiting");
  if (profileId) await editSettings(tx, incident, profileId, waiting.filter(isSetting));
  for (const step of waiting.filter((each) => !isSetting(each)))
    await (profileId ? sendRequest : amendPolicy)(tx, incident, step);
}

/** Takes the answers that have come, and sends the steps that can go. The gate comes first, since it needs no host. */
export async function advanceIncident(incidentId?: string): Promise<void> {
  const due = await db().incidentStep.findMany({
    where: { incidentId, status: { in: PENDING } },
    distinct: ["incidentId", "profileId"],
    select: { incidentId: true, profileId: true },
    orderBy: { profileId: { sort: "asc", nulls: "first" } },
  });
  for (const { incidentId: id, profileId } of due)
    await withIncident(id, (tx, incident) => advanceProfile(tx, incident, profileId));
}
