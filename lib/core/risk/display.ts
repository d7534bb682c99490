import { isRecord } from "../json/values";
import { applyEdits, codePointMover, type Edit, rangeMover } from "../text/edits";
import { makeVisible, visibleEdits } from "../text/escape";
import { findSecrets, MASK, maskEdits, maskText } from "../text/mask";
import { isSecretName } from "../text/secrets/names";
import { isPathOrAddress, isPlaceholder, startsWithCommand } from "../text/secrets/values";
import type { Range } from "./judgement";
import type { Masking } from "./tools/judgement";
import type { Span, ToolArgs } from "./types";

/** A call as people see it. */
export interface Shown {
  display: string;
  maskedArgs: ToolArgs;
  hidesText: boolean;
  /** Where an argument, or a range of its raw text, ended up in `display`. */
  spanOf: (argument: string, range?: Range) => Span | undefined;
}

const GUTTER = "│ ";
/** Deeper values are written on one line, so that indentation cannot multiply a call's size. */
const MAX_INDENT = 12;

/** To a wallet's tools a token is a currency, which an approver must see. */
function isCoin(name: string, value: unknown): boolean {
  return /token$/i.test(name) && typeof value === "string" && /^(?:[A-Z]{2,5}|0x[\da-fA-F]{40})$/.test(value);
}

class Masker {
  hidesText = false;
  /** For each top-level text, the rounds of edits that it went through. */
  readonly rounds = new Map<string, Edit[][]>();

  constructor(private readonly masking: Masking) {}

  record(record: ToolArgs, isTop: boolean): ToolArgs {
    // As in { name: "API_KEY", value: "…" }.
    const label = record.name ?? record.key ?? record.Name ?? record.Key;
    const holdsSecret = typeof label === "string" && isSecretName(label);
    const names = new Set<string>();
    return Object.fromEntries(
      Object.entries(record).map(([name, value], index) => {
        const isSecret =
          (isSecretName(name) && !isCoin(name, value)) || (holdsSecret && name.toLowerCase() === "value");
        let shownName = /^[a-z_]{1,19}$/.test(name) ? name : maskText(name);
        while (names.has(shownName)) shownName += ` (${index + 1})`;
        names.add(shownName);
        return [shownName, this.value(name, value, isSecret, isTop)];
      }),
    );
  }

  private value(name: string, value: unknown, isSecret: boolean, isTop: boolean): unknown {
    if (typeof value === "string") return this.text(name, value, isSecret, isTop);
    if (Array.isArray(value)) return value.map((item) => this.value(name, item, isSecret, false));
    if (isRecord(value)) return this.record(value, false);
    if (typeof value !== "number") return value ?? null;
    const isHidden =
      this.masking.isTyped?.(name, String(value)) || (isSecret && !isPlaceholder(String(value)));
    this.hidesText ||= isHidden;
    return isHidden ? MASK : value;
  }

  private text(name: string, text: string, isSecret: boolean, isTop: boolean): string {
    const { chosen = {}, isTyped } = this.masking;
    const isHidden =
      isTyped?.(name, text) ||
      (isSecret && !isPlaceholder(text) && !isPathOrAddress(text) && !startsWithCommand(text));
    const masks =
      (isTop && Object.hasOwn(chosen, name) ? chosen[name] : undefined) ??
      maskEdits(isHidden ? [{ start: 0, end: text.length }] : findSecrets(text, "text"));
    const masked = applyEdits(text, masks);
    const marks = visibleEdits(masked);
    this.hidesText ||= masks.length > 0;
    if (isTop) this.rounds.set(name, [masks, marks]);
    return applyEdits(masked, marks);
  }
}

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
  const masker = new Masker(masking);
  const maskedArgs = masker.record(args, true);
  const { display, places } = layOut(maskedArgs, masking.only);

  type Mover = ReturnType<typeof rangeMover>;
  const moversByArgument = new Map<string, Mover[]>();
  let toCodePoints: Mover | undefined;
  const moversFor = (argument: string): Mover[] => {
    const text = maskedArgs[argument];
    const hasGutter = argument !== masking.only && typeof text === "string" && text.includes("\n");
    const rounds = [...(masker.rounds.get(argument) ?? []), hasGutter ? gutterEdits(text, "  ") : []];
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
  return { display, maskedArgs, hidesText: masker.hidesText, spanOf };
}
