import {
  codeSplitRequestSchema,
  enrolmentCodeRequestSchema,
  enrolmentTermsRequestSchema,
  enrolRequestSchema,
  OBSERVE_NOT_ALLOWED,
  type Enrolment,
  type EnrolmentCode,
  type EnrolmentTerms,
  type SplitCodes,
} from "@/lib/core/api/access";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { findLiveCode, issueCode, issueParts, PART_PREFIX, spendCode } from "@/lib/services/auth/codes";
import { transaction, type Tx } from "@/lib/services/db/client";
import { startObserving } from "../observe/mode";
import { issueToken } from "../tokens/create";

function deadCode(): Refusal {
  return new Refusal(
    "unauthenticated",
    "This code has been used or has expired. Make a new one on the Agents page.",
  );
}

export async function issueEnrolmentCode(actor: Actor, input: unknown = {}): Promise<EnrolmentCode> {
  requireAbility(actor, "secure");
  const { allowsObserve } = parseOrRefuse(enrolmentCodeRequestSchema, input);
  return transaction((tx) => issueCode(tx, actor, { purpose: "enrol", allowsObserve }));
}

/** What `connect` needs to know before it asks anything. The code is not spent. */
export async function readEnrolmentTerms(input: unknown): Promise<EnrolmentTerms> {
  const code = await findLiveCode(["enrol"], parseOrRefuse(enrolmentTermsRequestSchema, input).code);
  if (!code) throw deadCode();
  return { allowsObserve: code.allowsObserve };
}

/** Spends a code on one for each agent of a machine. Those cannot be split again, so a code's reach is bounded. */
export async function splitEnrolmentCode(input: unknown): Promise<SplitCodes> {
  const { code: secret, agents } = parseOrRefuse(codeSplitRequestSchema, input);
  return transaction(async (tx) => {
    const code = await spendCode(tx, ["enrol"], secret);
    if (!code) throw deadCode();
    if (secret.startsWith(PART_PREFIX))
      throw new Refusal("forbidden", "This code is for one agent. Make a new one on the Agents page.");
    return { codes: await issueParts(tx, SYSTEM, code, agents) };
  });
}

async function issueHostToken(tx: Tx, name: string): Promise<Enrolment["host"]> {
  const { ownerId, token } = await issueToken(tx, SYSTEM, { role: "host", name });
  return { id: ownerId, name, token };
}

/** The code is the authority, so that no person's token has to reach the agent's machine. */
export async function enrol(input: unknown): Promise<Enrolment> {
  const names = parseOrRefuse(enrolRequestSchema, input);
  return transaction(async (tx) => {
    const code = await spendCode(tx, ["enrol"], names.code);
    if (!code) throw deadCode();
    if (names.observe && !code.allowsObserve) throw new Refusal("forbidden", OBSERVE_NOT_ALLOWED);
    const host = names.host === undefined ? undefined : await issueHostToken(tx, names.host);
    const agent = await issueToken(tx, SYSTEM, { role: "agent", name: names.agent });
    const hostId = host?.id ?? null;
    const { count } = await tx.agent.updateMany({
      where: { id: agent.ownerId, OR: [{ hostId: null }, { hostId }] },
      data: { hostId },
    });
    if (count === 0) {
      throw new Refusal(
        "conflict",
        `An agent called ${names.agent} belongs to another machine. Choose another name with --name.`,
      );
    }
    if (names.observe) await startObserving(tx, SYSTEM, { id: agent.ownerId, name: names.agent });
    await recordEvent(tx, {
      type: "agent.enrolled",
      actor: SYSTEM,
      facts: { code: code.id, agent: agent.ownerId, host: host?.id, observe: names.observe },
    });
    return {
      agent: { id: agent.ownerId, name: names.agent, token: agent.token },
      host,
    };
  });
}
