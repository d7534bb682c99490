import { callDigest } from "@/lib/actions/digests";
import { proposalSchema, type WireAction } from "@/lib/core/api/actions";
import { ALLOWLIST_LIMITS, commandTestSchema } from "@/lib/core/api/allowlist";
import { type Facts, rule } from "@/lib/core/gate/order";
import { explainCommand, type Explanation } from "@/lib/core/hermes/allowlist";
import { modeFor } from "@/lib/core/policy";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { assess } from "@/lib/core/risk/assess";
import { type Actor, requireAbility } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import { db } from "@/lib/services/db/client";
import { currentPolicy } from "@/lib/services/policies";
import { findGrant } from "../grants/spend";
import { reportedConfig } from "./config";

export interface CommandResult extends Pick<WireAction, "verdict" | "score" | "display" | "findings"> {
  /** The grant that would release it. */
  grant: { id: string; name: string } | null;
  /** What the profile's own lists make of it, or why they cannot say. Null with no profile. */
  hermes: Explanation | string | null;
}

/** Judges a command as the gate and as Hermes would. It runs nothing, records nothing and spends no grant. */
export async function testCommand(actor: Actor, input: unknown): Promise<CommandResult> {
  requireAbility(actor, "read");
  const { command, context, profileId, cwd } = parseOrRefuse(commandTestSchema, input);
  const profile = profileId
    ? await db().profile.findUnique({ where: { id: profileId }, include: { agent: true } })
    : undefined;
  if (profile === null) throw new Refusal("not_found", "There is no such profile.");

  const homes = {
    agentHome: profile?.home,
    home: profile && /^(.+)\/\.hermes(?:\/|$)/.exec(profile.home)?.[1],
  };
  const call = { tool: "terminal", args: { command }, context, cwd: cwd || undefined, ...homes };
  const proposal = parseOrRefuse(proposalSchema, call);
  const { policy } = await currentPolicy();
  const { frozenAt } = await db().instance.findFirstOrThrow({ select: { frozenAt: true } });
  const assessment = assess(proposal, policy, { dataFolder: config.dataFolder });
  const facts: Facts = {
    mode: profile ? modeFor(policy, profile.agent.name) : policy.mode,
    headless: policy.headless,
    context,
    frozen: Boolean(frozenAt ?? profile?.agent.frozenAt),
    frozenAlone: frozenAt === null,
  };

  let grant;
  if (profile && rule(assessment, facts).grantWanted) {
    // No token stands behind a test, and finding a grant asks for none.
    const agent = { kind: "agent", id: profile.agentId, name: profile.agent.name, tokenId: "" } as const;
    grant = await findGrant({
      agent,
      proposal,
      assessment,
      digest: callDigest(agent.id, proposal),
      stateDigest: null,
      scriptsDigest: null,
    });
  }
  const { verdict, findings } = rule(assessment, { ...facts, grant: grant?.name });
  const file = profile ? await reportedConfig(db(), profile.id) : null;
  return {
    verdict,
    score: assessment.score,
    display: assessment.display,
    findings,
    grant: grant ? { id: grant.id, name: grant.name } : null,
    hermes:
      file === null || typeof file === "string"
        ? file
        : explainCommand(file.config, command, { context, ...homes }, ALLOWLIST_LIMITS.items),
  };
}
