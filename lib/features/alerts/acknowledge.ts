import { Refusal } from "@/lib/core/refusal";
import { typesHiddenFrom } from "@/lib/services/audit/readable";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, transaction } from "@/lib/services/db/client";
import { isId } from "@/lib/services/db/ids";

export async function acknowledgeAlert(actor: Actor, id: string): Promise<void> {
  requireAbility(actor, "decide");
  await transaction(async (tx) => {
    const alert = isId(id)
      ? await tx.alert.findUnique({ where: { eventId: id }, include: { event: true } })
      : null;
    if (!alert || typesHiddenFrom(actor).includes(alert.event.type))
      throw new Refusal("not_found", "There is no such alert.");
    const data = { openKey: null, acknowledgedAt: await databaseNow(tx) };
    const { count } = await tx.alert.updateMany({ where: { eventId: id, acknowledgedAt: null }, data });
    if (count === 0) return;
    await recordEvent(tx, {
      type: "alert.acknowledged",
      actor,
      actionId: alert.event.actionId ?? undefined,
      facts: { alert: id },
    });
  });
}
