import type { Locked } from "@/lib/actions/transition";
import { undoPlanOf, type Kept } from "@/lib/actions/undo-plan";
import { shownPath } from "@/lib/core/files/view";
import { Refusal } from "@/lib/core/refusal";
import { allTicks, isTicked, staying, ticksAnything } from "@/lib/core/undo/ticks";
import type { Ticked } from "@/lib/core/undo/types";
import { ALREADY_UNDONE } from "./begin";
import { changesOf } from "./records";

export function asShown(ticked: Ticked): Ticked {
  return ticked === "all" ? ticked : ticked.map(shownPath);
}

/** A person ticks a name as it is shown, which may be masked. */
export function asKnown({ rawNames = [] }: Kept, ticked: Ticked): Ticked {
  if (ticked === "all") return ticked;
  return ticked.flatMap((name) => {
    const raws = rawNames.filter(([shown]) => shown === name).map(([, raw]) => raw);
    return raws.length > 0 ? raws : name;
  });
}

/** What the target is told of the undos that stand. */
export function restoredOf(kept: Kept): Ticked[] | undefined {
  return kept.undos?.length ? kept.undos.map(({ ticked }) => asKnown(kept, ticked)) : undefined;
}

export function takenSoFar({ undos = [] }: Kept): Ticked {
  return allTicks(undos.map(({ taken }) => taken));
}

/** A mistyped name must not pass for an undo of that file, nor a second click for another undo. */
export async function whyNotTickable(
  { tx, action }: Locked,
  ticked: Ticked | undefined,
): Promise<Refusal | undefined> {
  if (!ticksAnything(ticked) || ticked === "all") return undefined;
  const all = (await changesOf(action.id, tx))!;
  const isWhole = all.total === all.items.length;
  const names = ticked.map(shownPath);
  const isKnown = (tick: string): boolean =>
    all.items.some(({ name }) => isTicked(name, [tick])) || (!isWhole && tick.startsWith("/"));
  const stranger = names.find((tick) => !isKnown(tick));
  if (stranger !== undefined)
    return new Refusal(
      "invalid",
      `“${stranger}” is not among this action's changes. Tick each by its whole name.`,
    );

  const earlier = takenSoFar(undoPlanOf(action).kept!);
  const takesMore = isWhole
    ? staying(all, earlier).some(({ name }) => isTicked(name, names))
    : names.some((name) => !isTicked(name, earlier));
  return action.state === "undone" && !takesMore ? new Refusal("conflict", ALREADY_UNDONE) : undefined;
}
