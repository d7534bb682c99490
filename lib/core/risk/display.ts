import { isRecord } from "../json/values";
import { codePointMover, type Edit, rangeMover } from "../text/edits";
import { makeVisible } from "../text/escape";
import type { Range } from "./judgement";
import { maskArguments, type MaskedArguments } from "./mask-arguments";
import type { Masking } from "./tools/judgement";
import type { Span, ToolArgs } from "./types";

/** A call as people see it. */
export interface Shown extends Omit<MaskedArguments, "rounds"> {
  display: string;
  /** Where an argument, or a range of its raw text, ended up in `display`. */
  spanOf: (argument: string, range?: Range) => Span | undefined;
}

const GUTTER = "│ ";
/** Deeper values are written on one line, so that indentation cannot multiply a call's size. */
const MAX_INDENT = 12;

function labelFor(name: string): string {
  return /^[\p{L}\p{N}_$@][^:\n\t"]*$/u.test(name) ? name : JSON.stringify(name);
}

function gutterEdits(text: string, indent: string): Edit[] {
  const edits = [{ start: 0, end: 0, text: `\n${indent}${GUTTER}` }];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1))
    edits.push({ start: at, end: at + 1, text: `\n${indent}${GUTTER}` });
  return edits;
}

/** What follows a name's colon or a list's dash. */
function written(value: unknown, indent: string): string {
  if (typeof value === "string" && indent.length <= MAX_INDENT) {
    if (value.includes("\n")) return `\n${value}`.replaceAll("\n", `\n${indent}${GUTTER}`);
    return ` ${value === "" ? '""' : value}`;
  }
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0 || indent.length > MAX_INDENT) return ` ${JSON.stringify(value)}`;
  const lines = entries.map(([name, item]) => {
    const rest = written(item, `${indent}  `);
    if (!Array.isArray(value)) return `${labelFor(name)}:${rest}`;
    return isRecord(item) ? `- ${rest.trimStart()}` : `-${rest}`;
  });
  return `\n${indent}${lines.join(`\n${indent}`)}`;
}

function layOut(
  maskedArgs: ToolArgs,
  only: string | undefined,
): { display: string; places: Map<string, Range> } {
  const places = new Map<string, Range>();
  const whole = only === undefined ? undefined : maskedArgs[only];
  if (only !== undefined && typeof whole === "string")
    return { display: whole, places: places.set(only, [0, whole.length]) };
  let display = "";
  for (const [name, value] of Object.entries(maskedArgs)) {
    display += `${display && "\n"}${labelFor(name)}:`;
    const rest = written(value, "  ");
    places.set(name, [display.length + (rest.startsWith(" ") ? 1 : 0), display.length + rest.length]);
    display += rest;
  }
  return { display: display || "(no arguments)", places };
}

/** Masks a call's arguments and writes them out: one text as it is, or else a line for each. */
export function show(args: ToolArgs, masking: Masking = {}): Shown {
  const {
    maskedArgs,
    hidesText,
    namesCredentials,
    maskCopies,
    rounds: roundsByArgument,
  } = maskArguments(args, masking);
  const { display, places } = layOut(maskedArgs, masking.only);

  type Mover = ReturnType<typeof rangeMover>;
  const moversByArgument = new Map<string, Mover[]>();
  let toCodePoints: Mover | undefined;
  const moversFor = (argument: string): Mover[] => {
    const text = maskedArgs[argument];
    const hasGutter = argument !== masking.only && typeof text === "string" && text.includes("\n");
    const rounds = [...(roundsByArgument.get(argument) ?? []), hasGutter ? gutterEdits(text, "  ") : []];
    return rounds.filter((edits) => edits.length > 0).map(rangeMover);
  };
  const spanOf = (argument: string, range?: Range): Span | undefined => {
    const place = places.get(makeVisible(argument));
    if (!place) return undefined;
    toCodePoints ??= codePointMover(display);
    if (!range) return toCodePoints(place);
    const movers = moversByArgument.get(argument) ?? moversFor(argument);
    moversByArgument.set(argument, movers);
    const [start, end] = movers.reduce((moved, move) => move(moved), range);
    return toCodePoints([Math.min(place[0] + start, place[1]), Math.min(place[0] + end, place[1])]);
  };
  return { display, maskedArgs, hidesText, namesCredentials, maskCopies, spanOf };
}
