"use client";

import { Undo2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { compare, undo } from "@/app/_actions/undo";
import type { ActionCard } from "@/lib/actions/card";
import { countOf } from "@/lib/core/text/words";
import { describeFiles } from "@/lib/core/undo/net-changes";
import { isTicked, staying, ticksAnything } from "@/lib/core/undo/ticks";
import type { Difference, Differences, Ticked } from "@/lib/core/undo/types";
import type { ActionChanges } from "@/lib/features/undo/read";
import { useRead } from "../live/queries";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { countdown } from "../ui/format";
import { ErrorNotice, Notice } from "../ui/notice";
import { Section } from "../ui/page";
import { DifferenceList } from "./differences";
import { TickBox } from "./tick-box";
import { IfStopped, useUndoTimeLeft } from "./undo-button";

/** Puts what has changed since in place of its entry, and first. */
function withConflicts(all: Differences, later: Differences | undefined): Differences {
  const conflicts = later?.items.filter(({ now }) => now !== undefined) ?? [];
  const rest = all.items.filter(({ name }) => !conflicts.some((conflict) => conflict.name === name));
  return { ...all, items: [...conflicts, ...rest] };
}

function Comparison({ compared, ticked }: { compared: Differences; ticked: Ticked }): ReactNode {
  if (compared.conflicts === 0)
    return <Notice tone="good">Nothing has changed since, so it can be put back.</Notice>;
  const left = staying(compared, ticked).filter(({ now }) => now !== undefined);
  return (
    <Notice tone="warn">
      {compared.conflicts > left.length
        ? "Something has changed since, so an undo would stop and touch nothing."
        : "Only what is not ticked has changed since, so the rest can be put back."}
    </Notice>
  );
}

function titleOf({ state, undo }: ActionCard, isOpen: boolean): string {
  if (undo?.byTick) return "What it changed";
  return state === "undone" ? "What was put back" : isOpen ? "What Undo puts back" : "What it changed";
}

function ChangeList({
  card,
  all,
  takenBack,
  latest,
}: { card: ActionCard; all: Differences } & ActionChanges): ReactNode {
  const left = useUndoTimeLeft(card);
  const [ticked, setTicked] = useState<Ticked>([]);
  const comparing = useAct(compare);
  const undoing = useAct(undo, () => {
    setTicked([]);
    comparing.reset();
  });
  const isOpen = left > 0;
  const byTick = card.undo?.byTick ?? 0;
  const compared = isOpen ? comparing.value : undefined;
  const stopped = latest?.status !== "done" && !latest?.reverses ? latest?.differences : undefined;
  const stays = ({ name, needsTick }: Difference): boolean =>
    Boolean(needsTick) && !isTicked(name, takenBack ?? []);
  const count =
    ticked === "all" ? byTick : staying(all, takenBack).filter(({ name }) => isTicked(name, ticked)).length;

  function under(difference: Difference): ReactNode {
    const { name } = difference;
    if (!isOpen || !stays(difference)) {
      if (!takenBack || byTick === 0) return null;
      return (
        <p className="font-medium">{stays(difference) ? "Not undone: it was not ticked." : "Undone."}</p>
      );
    }
    const names = ticked === "all" ? [] : ticked;
    const checked = isTicked(name, ticked);
    return (
      <TickBox
        aria-label={`Take this back: ${name}`}
        checked={checked}
        // Ticked with its folder, or with all.
        disabled={checked && !names.includes(name)}
        onTick={(isOn) => setTicked(isOn ? [...names, name] : names.filter((other) => other !== name))}
      >
        Take this back
      </TickBox>
    );
  }

  return (
    <Section
      title={titleOf(card, isOpen)}
      lead={describeFiles(all.files)}
      action={
        isOpen && (
          <Button size="small" disabled={comparing.pending} onClick={() => comparing.run(card.id)}>
            Compare with now
          </Button>
        )
      }
    >
      <ErrorNotice message={comparing.error} />
      {compared && <Comparison compared={compared} ticked={ticked} />}
      {isOpen && byTick > 0 && (
        <>
          <p className="text-muted">
            What was changed or added while this ran may be someone else’s, so it stays unless you tick it.
          </p>
          <TickBox checked={ticked === "all"} onTick={(isOn) => setTicked(isOn ? "all" : [])}>
            Tick all ({countOf(byTick, "change")})
          </TickBox>
        </>
      )}
      <DifferenceList differences={withConflicts(all, compared ?? stopped)} under={under} />
      {isOpen && ticksAnything(ticked) && (
        <div className="sticky bottom-(--tab-bar) grid bg-page py-2">
          <Button
            look="solid"
            size="thumb"
            disabled={undoing.pending}
            onClick={() => undoing.run(card.id, ticked)}
          >
            <Undo2 aria-hidden />
            Undo {count} ticked{!takenBack && !card.undo?.onlyByTick && ", with the deletions"}
            <span className="text-xs font-normal tabular-nums">{countdown(left)}</span>
          </Button>
        </div>
      )}
      <IfStopped act={undoing} />
    </Section>
  );
}

/** What an action changed, what of it an undo has taken back or would, and whatever stood in the way of one. */
export function Changes({ card }: { card: ActionCard }): ReactNode {
  const { data } = useRead("changes", { id: card.id }, { enabled: card.undoUntil !== null });
  return (
    <div id="changes">{data?.differences && <ChangeList card={card} all={data.differences} {...data} />}</div>
  );
}
