import { Refusal } from "@/lib/core/refusal";
import type { AgentActor } from "../auth/actor";
import { countAttempt, THROTTLE_MINUTES } from "../auth/throttle";
import { db } from "../db/client";
import { recordEvent } from "./record";

/** Each report of what an agent did can add a permanent event, so a flood is refused, and the log says so. */
export async function admitReport(agent: AgentActor): Promise<void> {
  const standing = await countAttempt("events", agent.id);
  if (standing === "allowed") return;
  if (standing === "just_throttled") {
    await recordEvent(db(), {
      type: "agent.reports_refused",
      actor: agent,
      alert: {
        key: `reports ${agent.id}`,
        message: `${agent.name} sent too many reports of its work. Further ones are not recorded for up to ${THROTTLE_MINUTES} minutes, so gaps may go unseen.`,
      },
    });
  }
  throw new Refusal("throttled", `Too many reports. Wait up to ${THROTTLE_MINUTES} minutes.`);
}
