import { enrolRequestSchema, type Enrolment, type EnrolmentCode } from "@/lib/core/api/access";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { issueCode, spendCode } from "@/lib/services/auth/codes";
import { transaction } from "@/lib/services/db/client";
import { issueToken } from "../tokens/create";

export async function issueEnrolmentCode(actor: Actor): Promise<EnrolmentCode> {
  requireAbility(actor, "manage");
  return transaction((tx) => issueCode(tx, actor, { purpose: "enrol" }));
}

/** The code is the authority, so that no person's token has to reach the agent's machine. */
export async function enrol(input: unknown): Promise<Enrolment> {
  const names = parseOrRefuse(enrolRequestSchema, input);
  return transaction(async (tx) => {
    const code = await spendCode(tx, names.code);
    if (code?.purpose !== "enrol") {
      throw new Refusal(
        "unauthenticated",
        "This code has been used or has expired. Make a new one on the Agents page.",
      );
    }
    const host = await issueToken(tx, SYSTEM, { role: "host", name: names.host });
    const agent = await issueToken(tx, SYSTEM, { role: "agent", name: names.agent });
    const { count } = await tx.agent.updateMany({
      where: { id: agent.ownerId, OR: [{ hostId: null }, { hostId: host.ownerId }] },
      data: { hostId: host.ownerId },
    });
    if (count === 0) {
      throw new Refusal(
        "conflict",
        `An agent called ${names.agent} belongs to another machine. Choose another name with --name.`,
      );
    }
    await recordEvent(tx, {
      type: "agent.enrolled",
      actor: SYSTEM,
      facts: { code: code.id, agent: agent.ownerId, host: host.ownerId },
    });
    return {
      agent: { id: agent.ownerId, name: names.agent, token: agent.token },
      host: { id: host.ownerId, name: names.host, token: host.token },
    };
  });
}
