import clsx from "clsx";
import { Eye, ScanSearch, ShieldAlert, Undo2, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { FIRST_STATE, type State, type Verdict } from "@/lib/core/gate/lifecycle";
import type { ActionCard } from "@/lib/features/history/card";
import type { Step } from "@/lib/features/history/receipt";
import { TONES, type Tone } from "../ui/badge";
import { ExactTime } from "../ui/time";
import { CODE_BLOCK } from "./call-text";
import { deciderName, STATE_LOOKS } from "./state";

interface Stage {
  title: string;
  tone: Tone;
  icon: LucideIcon;
  at?: string;
  note?: string | null;
  result?: string;
}

const STILL_AHEAD: Partial<Record<State, string[]>> = {
  held: ["A person decides", "The agent claims the approval", "The agent reports the outcome"],
  approved: ["The agent claims the approval", "The agent reports the outcome"],
  released: ["The agent reports the outcome"],
};

function firstStages({ at, actor, facts }: Step, card: ActionCard): Stage[] {
  const verdict = facts.verdict as Verdict;
  const title = {
    allow: `Released by ${deciderName(card)}`,
    hold: "Held for a person",
    block: `Blocked by ${deciderName(card)}`,
  }[verdict];
  return [
    {
      title: `Proposed by ${actor}`,
      note: `Inspected, and scored ${facts.score} of 10.`,
      tone: "neutral",
      icon: ScanSearch,
      at,
    },
    { ...STATE_LOOKS[FIRST_STATE[verdict]], title, note: verdict === "block" ? card.reason : undefined },
  ];
}

function laterStage({ type, at, actor, facts, reason, result }: Step): Stage {
  const told = { at, note: reason, result };
  const moved = (title: string, note = reason): Stage => ({
    ...STATE_LOOKS[facts.to as State],
    ...told,
    title,
    note,
  });
  const alarm = (title: string): Stage => ({ ...told, title, tone: "danger", icon: ShieldAlert });
  const signed = `${reason ? `“${reason}” ` : ""}Nonce fingerprint ${facts.fingerprint}.`;
  switch (type) {
    case "action.approved":
      return moved(`Approved by ${actor}`, signed);
    case "action.rejected":
      return moved(`Rejected by ${actor}`, signed);
    case "action.claimed":
      return moved("Claimed and released", "The call matched what was approved.");
    case "action.decision_refused":
      return alarm(`An attempt to decide by ${actor} was refused`);
    case "action.arguments_differed":
      return alarm("It ran with other arguments than those released");
    case "action.ran_unreleased":
      return alarm("The agent says that it ran, though it was never released");
    case "action.revealed":
      return { ...told, title: `${actor} looked at the masked text`, tone: "neutral", icon: Eye };
    case "action.rejection_lifted":
      return { ...told, title: `${actor} let the agent ask again`, tone: "neutral", icon: Undo2 };
    case "alert.acknowledged":
      return { ...told, title: `${actor} acknowledged the alert`, tone: "neutral", icon: Eye };
    default:
      return moved(STATE_LOOKS[facts.to as State].label);
  }
}

const ROW =
  "relative flex gap-3 pb-4 last:pb-0 before:absolute before:top-7 before:bottom-0 before:left-3.5 before:w-px before:bg-line last:before:hidden";

/** The action's path along the lifecycle: what the log holds, then what is still to come. */
export function Path({ card, steps }: { card: ActionCard; steps: Step[] }): ReactNode {
  const stages = steps.flatMap((step) =>
    step.type === "action.proposed" ? firstStages(step, card) : laterStage(step),
  );
  return (
    <ol className="panel p-4">
      {stages.map(({ title, tone, icon: Icon, at, note, result }, index) => (
        <li key={index} className={ROW}>
          <span className={clsx("grid size-7 shrink-0 place-items-center rounded-full", TONES[tone])}>
            <Icon aria-hidden className="size-3.5" />
          </span>
          <div className="grid min-w-0 grow grid-cols-1 gap-0.5 pt-1">
            <p className="flex flex-wrap items-baseline justify-between gap-x-4">
              <span className="font-medium">{title}</span>
              <span className="text-xs text-muted">{at && <ExactTime at={at} />}</span>
            </p>
            {note && <p className="text-muted">{note}</p>}
            {result && (
              <pre dir="ltr" className={clsx(CODE_BLOCK, "mt-1")}>
                {result}
              </pre>
            )}
          </div>
        </li>
      ))}
      {STILL_AHEAD[card.state]?.map((title) => (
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
