import clsx from "clsx";
import {
  ArrowRight,
  Eye,
  Pencil,
  Redo2,
  ScanSearch,
  ShieldAlert,
  Trash2,
  Undo2,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import type { ActionCard } from "@/lib/actions/card";
import { FIRST_STATE, type State, type Verdict } from "@/lib/core/gate/lifecycle";
import { authorityOf } from "@/lib/core/history/decision";
import { describeEvent } from "@/lib/core/history/events";
import { countOf } from "@/lib/core/text/words";
import { coversWorkspace, undoLabel } from "@/lib/core/undo/labels";
import { describeStaying } from "@/lib/core/undo/ticks";
import type { UndoExtent } from "@/lib/core/undo/types";
import type { ReceiptStep } from "@/lib/features/history/receipt";
import { TONES, type Tone } from "../ui/badge";
import { CodeBlock } from "../ui/code-block";
import { Link } from "../ui/link";
import { ExactTime } from "../ui/time";
import { STATE_LOOKS } from "./state";

interface Stage {
  title: string;
  tone: Tone;
  icon: LucideIcon;
  at?: string;
  note?: string | null;
  result?: string;
  rollbackId?: string;
}

const TO_COME = {
  call: ["A person decides", "The agent claims the approval", "The agent reports the outcome"],
  write: ["A security lead decides", "The host takes it up", "The host writes the files and reads them back"],
};

const READ_BACK: Record<string, string> = {
  full: "Read back, so it can be undone",
  partial: "Read back, so part of it can be undone",
  none: "It cannot be undone",
};

/** A step that lies behind is not still running. */
const PASSED = { tone: "info", icon: ArrowRight } as const;

function stillAhead({ kind, state }: ActionCard): string[] {
  if (kind === "console_change")
    return ["approved", "released"].includes(state) ? TO_COME.write.slice(-1) : [];
  const done = ["held", "approved", "released"].indexOf(state);
  return done === -1 ? [] : TO_COME[kind === "staged_write" ? "write" : "call"].slice(done);
}

function firstStages({ at, actor, facts }: ReceiptStep, card: ActionCard): Stage[] {
  if (card.kind === "console_change")
    return [{ title: `Made by ${actor} in the console`, tone: "neutral", icon: Pencil, at }];
  const verdict = facts.verdict as Verdict;
  const by = authorityOf({
    deciderKind: card.decidedBy?.kind ?? null,
    deciderName: card.decidedBy?.name ?? null,
    rule: card.rule,
  });
  const title = {
    allow: `Released by ${by}`,
    hold: "Held for a person",
    block: `Blocked by ${by}`,
  }[verdict];
  return [
    {
      title: `${card.kind === "staged_write" ? "Reported" : "Proposed"} by ${actor}`,
      note: `Inspected, and scored ${facts.score} of 10.`,
      tone: "neutral",
      icon: ScanSearch,
      at,
    },
    {
      ...STATE_LOOKS[FIRST_STATE[verdict]],
      ...(verdict === "allow" && PASSED),
      title,
      note: verdict === "block" ? card.reason : undefined,
    },
  ];
}

function describeTicks(ticked: ReceiptStep["facts"][string]): string {
  return ticked ? `, with ${ticked === "all" ? "every change" : countOf(Number(ticked), "path")} ticked` : "";
}

function laterStage(
  { id, type, at, actor, facts, reason, result, ticked }: ReceiptStep,
  staged: boolean,
): Stage {
  const rollbackId = type === "action.undo_started" ? id : facts.undo?.toString();
  const told = { at, note: reason, result, rollbackId };
  const moved = (title: string, note = reason): Stage => ({
    ...STATE_LOOKS[facts.to as State],
    ...told,
    title,
    note,
  });
  const noted = (title: string, icon: LucideIcon): Stage => ({ ...told, title, tone: "neutral", icon });
  const alarm = (title: string): Stage => ({ ...told, title, tone: "danger", icon: ShieldAlert });
  const signed = `${reason ? `“${reason}” ` : ""}Nonce fingerprint ${facts.fingerprint}${facts.token ? ", sent with an API token" : ""}.`;
  switch (type) {
    case "action.approved":
      return moved(`Approved by ${actor}`, signed);
    case "action.rejected":
      return moved(`Rejected by ${actor}`, signed);
    case "action.claimed":
      return {
        ...(staged
          ? moved(`Taken up by ${actor}`)
          : moved("Claimed and released", "The call matched what was approved.")),
        ...PASSED,
      };
    case "action.settled":
      return staged
        ? moved("Applied", "The files read back exactly as approved, and the record was removed.")
        : moved(
            "Done",
            facts.changed === 0 ? "Read back, and nothing that was covered had changed." : reason,
          );
    case "action.record_removed":
      return noted(`${actor} removed the record`, Trash2);
    case "action.host_failed":
      return alarm(`${actor} could not finish`);
    case "action.not_staged":
      return alarm("It was to be staged, and no staged record was reported");
    case "action.decision_refused":
      return alarm(`An attempt to decide by ${actor} was refused`);
    case "action.arguments_differed":
      return alarm("It ran with other arguments than those released");
    case "action.ran_unreleased":
      return alarm("The agent reported an outcome, though it was never released");
    case "action.revealed":
      return noted(`${actor} looked at the masked text`, Eye);
    case "action.rejection_lifted":
      return noted(`${actor} let the agent ask again`, Undo2);
    case "alert.acknowledged":
      return noted(`${actor} acknowledged the alert`, Eye);
    case "action.read_back":
      if (coversWorkspace({ extent: facts.extent as UndoExtent, why: reason }))
        return noted("Read back, so it can be undone in the workspace", ScanSearch);
      return noted(READ_BACK[String(facts.extent)] ?? "Read back", ScanSearch);
    case "action.relabelled":
      return noted(
        `The label became “${undoLabel({ extent: facts.extent as UndoExtent, why: reason })}”`,
        Undo2,
      );
    case "action.undo_started":
      return {
        ...moved(
          `${actor} started ${facts.reverses ? "to take back " : ""}an undo${describeTicks(facts.ticked)}`,
          reason && `“${reason}”`,
        ),
        result: Array.isArray(ticked) ? ticked.join("\n") : undefined,
      };
    case "action.undone":
      return facts.stayed
        ? moved("Partly undone", `${describeStaying(Number(facts.stayed))} ${reason ?? ""}`)
        : moved("Undone");
    case "action.redone":
      return noted("The undo was taken back", Redo2);
    case "action.undo_stopped":
    case "action.undo_abandoned":
      return { ...told, title: "The undo was stopped", tone: "warn", icon: Undo2 };
    case "action.undo_unknown":
      return { ...told, title: "The undo got no answer", tone: "warn", icon: Undo2 };
    case "action.undo_refused":
      return alarm(`An attempt to undo by ${actor} was refused`);
    case "gap.no_outcome":
      return alarm("An alert was raised: it was approved, and has no outcome");
    case "gap.ran_undecided":
      return alarm("The agent reports that it ran, though it was not released");
    default: {
      if (facts.to) return moved(STATE_LOOKS[facts.to as State].label);
      const details = Object.fromEntries(Object.entries(facts).map(([name, value]) => [name, String(value)]));
      return noted(describeEvent({ type, actor, details }), ArrowRight);
    }
  }
}

/** Whether retention has removed the action's content. */
export function isEmptied(steps: ReceiptStep[]): boolean {
  return steps.some(({ type }) => type === "retention.applied");
}

const ROW =
  "relative flex gap-3 pb-4 last:pb-0 before:absolute before:top-7 before:bottom-0 before:left-3.5 before:w-px before:bg-line last:before:hidden";

/** The action's path along the lifecycle: what the log holds, then what is still to come. */
export function Path({ card, steps }: { card: ActionCard; steps: ReceiptStep[] }): ReactNode {
  const stages = steps.flatMap((step) => {
    if (step.type === "action.proposed") return firstStages(step, card);
    // A later record of a repeated refusal. Its first has the whole count.
    if (step.facts.times) return [];
    const stage = laterStage(step, card.kind === "staged_write");
    const { times = 1 } = step;
    return times > 1 ? { ...stage, title: `${stage.title} (${countOf(times, "time")})` } : stage;
  });
  return (
    <ol className="panel p-4">
      {stages.map(({ title, tone, icon: Icon, at, note, result, rollbackId }, index) => (
        <li key={index} className={ROW}>
          <span className={clsx("grid size-7 shrink-0 place-items-center rounded-full", TONES[tone])}>
            <Icon aria-hidden className="size-3.5" />
          </span>
          <div className="grid min-w-0 grow grid-cols-1 gap-0.5 pt-1">
            <p className="flex flex-wrap items-baseline justify-between gap-x-4">
              {rollbackId ? (
                <Link href={`/history/rollbacks/${rollbackId}`} className="link font-medium">
                  {title}
                </Link>
              ) : (
                <span className="font-medium">{title}</span>
              )}
              <span className="text-xs text-muted">{at && <ExactTime at={at} />}</span>
            </p>
            {note && <p className="text-muted">{note}</p>}
            {result && <CodeBlock className="mt-1">{result}</CodeBlock>}
          </div>
        </li>
      ))}
      {stillAhead(card).map((title) => (
        <li key={title} className={ROW}>
          <span className="size-7 shrink-0 rounded-full border border-dashed border-edge" />
          <p className="pt-1 text-muted">
            <span className="sr-only">Still to come: </span>
            {title}
          </p>
        </li>
      ))}
    </ol>
  );
}
