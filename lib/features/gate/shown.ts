import type { Proposal } from "@/lib/core/api/actions";
import type { Assessment, CallContext, Finding, ToolArgs } from "@/lib/core/risk/types";
import { oneLine } from "@/lib/core/text/escape";
import { maskText } from "@/lib/core/text/mask";
import { db, type Tx } from "@/lib/services/db/client";

/** All that was shown of a call, masked and inert. It is stored once, as the content of the action's first event. */
export interface Shown {
  display: string;
  findings: Finding[];
  args: ToolArgs;
  callId?: string;
  cwd?: string;
  home?: string;
  agentHome?: string;
  backend?: string;
  context?: CallContext;
  page?: string;
  agentClaim?: string;
  irreversible?: string;
}

const PRUNED: Shown = { display: "", findings: [], args: {} };

export function inertLine(text: string): string;
export function inertLine(text: string | undefined): string | undefined;
export function inertLine(text: string | undefined): string | undefined {
  return text && oneLine(maskText(text), 4096);
}

export function describeCall(
  proposal: Proposal,
  assessment: Assessment,
  page: string | undefined,
): Omit<Shown, "findings"> {
  return {
    display: assessment.display,
    args: assessment.maskedArgs,
    callId: inertLine(proposal.callId),
    cwd: inertLine(proposal.cwd),
    home: inertLine(proposal.home),
    agentHome: inertLine(proposal.agentHome),
    backend: inertLine(proposal.backend),
    context: proposal.context,
    page,
    agentClaim: assessment.agentClaim,
    irreversible: assessment.irreversible,
  };
}

/** Returns a look-up by action id. */
export async function loadShown(actionIds: string[], tx: Tx = db()): Promise<(actionId: string) => Shown> {
  const rows = await tx.auditContent.findMany({ where: { eventId: { in: actionIds } } });
  const shown = new Map(rows.map(({ eventId, body }) => [eventId, JSON.parse(body) as Shown]));
  return (actionId) => shown.get(actionId) ?? PRUNED;
}
