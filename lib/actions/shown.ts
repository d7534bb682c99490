import type { Proposal } from "@/lib/core/api/actions";
import type { Cause } from "@/lib/core/conduct/lapses";
import type { Stake } from "@/lib/core/evidence/stakes";
import type { SameKind } from "@/lib/core/grants/same-kind";
import type { Assessment, CallContext, Finding, ToolArgs } from "@/lib/core/risk/types";
import { makeVisible } from "@/lib/core/text/escape";
import { inertLine } from "@/lib/core/text/inert";
import { maskText } from "@/lib/core/text/mask";
import type { UndoLabel } from "@/lib/core/undo/types";
import { bodyOf, type StoredBody } from "@/lib/services/audit/content";
import { db, type Tx } from "@/lib/services/db/client";
import type { Action } from "@/lib/services/db/generated/client";
import { fromStored, type StoredCall } from "./stored-call";

/** All that was shown of a call, masked and inert. It is stored once, as the content of the action's first event. */
export interface Shown {
  display: string;
  findings: Finding[];
  args: ToolArgs;
  callId?: string;
  cwd?: string;
  home?: string;
  agentHome?: string;
  companionFolder?: string;
  backend?: string;
  context?: CallContext;
  willStage?: boolean;
  page?: string;
  agentClaim?: string;
  irreversible?: string;
  undo?: UndoLabel & { seconds?: number };
  fields?: Assessment["fields"];
  /** The entries of the agent's memory that mention the inspected record. */
  memory?: string[];
  /** What the live gates found, kept whatever their setting so that a draft policy can be tried on it. */
  lapses?: Cause[];
  /** The paths of the scripts that were read. Their text is not kept. */
  scripts?: string[];
  /** Of a held call, for its claim: a digest of where its paths lead, and what each target holds. */
  targets?: { leadsTo: string; stakes: Record<string, Stake> };
  /** Of a held call: the grant that its card offers for the rest of the session. */
  sameKind?: SameKind;
  /** How it was judged, where the agent's disk made that differ from how its text alone would be. */
  byEvidence?: Pick<Assessment, "score" | "failed" | "readOnly"> & { isBlocked: boolean; rules: string[] };
}

const CHARACTERS_AT_ONCE = 4_000_000;
const PRUNED: Shown = { display: "", findings: [], args: {} };

/** Keeps every space, since two paths may differ by nothing else. */
export function inertPath(path: string | undefined): string | undefined {
  return path && maskText(path).replaceAll("\n", "⟨U+000A⟩");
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
    cwd: inertPath(proposal.cwd),
    home: inertPath(proposal.home),
    agentHome: inertPath(proposal.agentHome),
    companionFolder: inertPath(proposal.companionFolder),
    backend: inertLine(proposal.backend),
    context: proposal.context,
    willStage: proposal.willStage,
    page,
    agentClaim: assessment.agentClaim,
    irreversible: assessment.irreversible,
    fields: assessment.fields,
  };
}

/** The arguments that `display` leaves out, because it is the command or the script alone. */
export function optionsOf(tool: string, { args }: Shown): string[] {
  const alone = new Map([
    ["terminal", "command"],
    ["execute_code", "code"],
  ]).get(tool);
  return Object.entries(alone ? args : {})
    .filter(([name, value]) => name !== alone && value !== null && value !== false)
    .map(([name, value]) => makeVisible(`${name}: ${JSON.stringify(value)}`));
}

export function parseShown(stored: StoredBody | undefined): Shown {
  return fromStored({ ...PRUNED, ...(JSON.parse(bodyOf(stored) ?? "{}") as Partial<StoredCall>) });
}

/** Returns a look-up by action id. A staged write shows its latest preview, which its decision also records. */
export async function loadShown(
  actions: Pick<Action, "id" | "kind">[],
  tx: Tx = db(),
): Promise<(actionId: string) => Shown> {
  const ids = (staged: boolean): string[] =>
    actions.filter(({ kind }) => (kind === "staged_write") === staged).map(({ id }) => id);
  const [calls, writes] = [ids(false), ids(true)];
  const bodies = new Map<string, StoredBody>();
  if (calls.length > 0) {
    // With Prisma's `in`, each length of list would be compiled and prepared as a statement of its own.
    const rows = await tx.$queryRaw<(StoredBody & { eventId: string })[]>`
      SELECT id AS "eventId", c.* FROM unnest(${calls}::uuid[]) id, LATERAL (SELECT body, deflated FROM "AuditContent" WHERE "eventId" = id LIMIT 1) c`;
    for (const row of rows) bodies.set(row.eventId, row);
  }
  if (writes.length > 0) {
    const rows = await tx.stagedWrite.findMany({
      where: { actionId: { in: writes } },
      select: { actionId: true, shown: true },
    });
    for (const { actionId, shown } of rows) bodies.set(actionId, { body: shown, deflated: null });
  }
  return (actionId) => parseShown(bodies.get(actionId));
}

/** Reads a few megabytes at a time, since one call may be 2 MiB. */
export async function* eachShown<Row extends Pick<Action, "id" | "kind" | "shownLength">>(
  actions: Row[],
  tx: Tx = db(),
): AsyncGenerator<[Row, Shown]> {
  for (const left = [...actions]; left.length > 0;) {
    let size = 0;
    const over = left.findIndex(({ shownLength }) => (size += shownLength) > CHARACTERS_AT_ONCE);
    const part = left.splice(0, over === -1 ? left.length : over + 1);
    const shown = await loadShown(part, tx);
    for (const action of part) yield [action, shown(action.id)];
  }
}
