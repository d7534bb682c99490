import { withAgentMode } from "@/lib/core/grants/agent-mode";
import { modeFor, type Mode, type Policy } from "@/lib/core/policy";
import { Refusal } from "@/lib/core/refusal";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, transaction, type Tx } from "@/lib/services/db/client";
import { findById } from "@/lib/services/db/ids";
import { currentPolicy, type VersionedPolicy } from "@/lib/services/policies";
import { appendPolicy } from "../policy/save";

interface NamedAgent {
  id: string;
  name: string;
}

export function findAgent(tx: Tx, id: string): Promise<NamedAgent> {
  return findById("agent", id, (where) => tx.agent.findUnique({ where, select: { id: true, name: true } }));
}

/** Amendments queue on the row, so that two at once both take effect. */
async function lockPolicy(tx: Tx): Promise<VersionedPolicy> {
  await tx.$executeRaw`SELECT FROM "Instance" FOR UPDATE`;
  return currentPolicy(tx);
}

async function saveMode(
  tx: Tx,
  actor: Actor,
  version: number,
  name: string,
  mode: Mode | undefined,
): Promise<void> {
  const { text } = await tx.policyVersion.findUniqueOrThrow({ where: { version } });
  const note =
    mode === "observe" ? `Observe ${name}, as its enrolment code allows` : `Stop observing ${name}`;
  await appendPolicy(tx, actor, { text: withAgentMode(text, name, mode), note, baseVersion: version });
}

/** The caller has checked the authority. */
export async function startObserving(tx: Tx, actor: Actor, { id, name }: NamedAgent): Promise<void> {
  const { version, policy } = await lockPolicy(tx);
  if (modeFor(policy, name) === "observe") return;
  await saveMode(tx, actor, version, name, "observe");
  const stretch = { startedAt: await databaseNow(tx), alertedAt: null };
  await tx.observation.upsert({
    where: { agentId: id },
    create: { agentId: id, ...stretch },
    update: stretch,
  });
}

const enforces = ({ mode }: Policy): boolean => mode === "smart" || mode === "manual";

/** From now on the agent's risky calls wait for a person. */
export async function stopObserving(actor: Actor, agentId: string): Promise<void> {
  requireAbility(actor, "secure");
  await transaction(async (tx) => {
    const { name } = await findAgent(tx, agentId);
    const { version, policy } = await lockPolicy(tx);
    if (modeFor(policy, name) !== "observe") throw new Refusal("conflict", `${name} is not in observe mode.`);
    await saveMode(tx, actor, version, name, enforces(policy) ? undefined : "smart");
    await tx.observation.deleteMany({ where: { agentId } });
  });
}
