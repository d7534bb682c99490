import type { ToolArgs } from "@/lib/core/risk/types";
import { groupDigits } from "@/lib/core/text/words";
import type { Shown } from "./shown";

/** Where an argument's text stands in `display`, in UTF-16 units, and what starts each of its lines there. */
type Place = [start: number, end: number, lineStart: string];

/** A long argument is stored once, in `display`, and is null in `args`. */
export interface StoredCall extends Shown {
  argsInDisplay?: Record<string, Place>;
}

const SHORTEST_SHARED = 100;
const MOST_SHARED = 8;
const LINE_STARTS = ["", "  │ "];
const KEPT_OF_BLOCKED = 8000;

const textAt = (display: string, [start, end, lineStart]: Place): string =>
  display.slice(start, end).replaceAll(`\n${lineStart}`, "\n");

function placeOf(text: string, display: string): Place | undefined {
  return LINE_STARTS.map((lineStart): Place => {
    const written = text.replaceAll("\n", `\n${lineStart}`);
    // Looking for all of a long text could take quadratic time.
    const start = display.indexOf(written.slice(0, SHORTEST_SHARED));
    return [start, start + written.length, lineStart];
  }).find((place) => place[0] >= 0 && textAt(display, place) === text);
}

export function toStored(shown: Shown): StoredCall {
  const places = Object.entries(shown.args)
    .filter(([, value]) => typeof value === "string" && value.length >= SHORTEST_SHARED)
    .slice(0, MOST_SHARED)
    .flatMap(([name, text]) => {
      const place = placeOf(text as string, shown.display);
      return place ? [[name, place] as const] : [];
    });
  if (places.length === 0) return shown;
  const args = { ...shown.args, ...Object.fromEntries(places.map(([name]) => [name, null])) };
  return { ...shown, args, argsInDisplay: Object.fromEntries(places) };
}

export function fromStored({ argsInDisplay = {}, ...shown }: StoredCall): Shown {
  const texts = Object.entries(argsInDisplay).map(([name, place]) => [name, textAt(shown.display, place)]);
  return { ...shown, args: { ...shown.args, ...(Object.fromEntries(texts) as ToolArgs) } };
}

const startOf = (text: string): string => text.slice(0, KEPT_OF_BLOCKED).toWellFormed();

/** A blocked call never ran, and its entry has the digest of all of it, so its start is enough. */
export function startOnly(shown: Shown): Shown {
  const args = Object.fromEntries(
    Object.entries(shown.args).map(([name, value]) => [
      name,
      typeof value === "string" ? startOf(value) : value,
    ]),
  );
  const kept = { ...shown, args: JSON.stringify(args).length > 1.5 * KEPT_OF_BLOCKED ? {} : args };
  const left = shown.display.length - KEPT_OF_BLOCKED;
  if (left <= 0) return kept;
  const start = startOf(shown.display);
  const end = [...start].length;
  return {
    ...kept,
    display: `${start}\n… It was blocked, so its other ${groupDigits(left)} characters were not kept.`,
    findings: shown.findings.map(({ span, ...finding }) =>
      span && span[0] < end ? { ...finding, span: [span[0], Math.min(span[1], end)] } : finding,
    ),
  };
}
