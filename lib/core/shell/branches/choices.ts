// After a branch that may or may not be taken, a variable has several possible values.
import { type Data, guessed, NOTHING, UNKNOWN } from "../data";
import type { Values } from "../scope";

const MOST_CHOICES = 8;
/** Put before a command, these turn it into a dry run. */
export const SKIPS_COMMAND = /^(?:echo|printf|:|true)(?: |$)/;

/** A compiler's options gain a few at each of a hundred checks, and no verdict turns on which. */
export const COMPILER_FLAGS = /^(?:C|CXX|CPP|LD)FLAGS/;

export const choicesOf = (values: Values): (readonly Data[])[] | undefined =>
  values?.length === 1 ? values[0]!.choices : undefined;

const isSame = (first: readonly Data[], second: readonly Data[]): boolean =>
  first === second ||
  (first.length === second.length &&
    first.every(
      ({ value, origin }, index) => value === second[index]!.value && origin === second[index]!.origin,
    ));

/** The words that all of the lists start with, and then a gap. */
function commonStart([first, ...rest]: (readonly Data[])[], origin: number): Data[] {
  const end = first!.findIndex(({ value }, index) => rest.some((list) => list[index]?.value !== value));
  const shared = end < 0 ? first! : first!.slice(0, end);
  const words = (first![shared.length]?.value ?? "").split(" ", 16);
  const others = rest.map((list) => (list[shared.length]?.value ?? "").split(" ", 16));
  const differs = words.findIndex((word, index) => others.some((other) => other[index] !== word));
  return [
    ...shared,
    { value: [...(differs < 0 ? words : words.slice(0, differs)), UNKNOWN].join(" "), origin },
  ];
}

/** One value that stands for all of these. It reads as unknown to whatever does not try each choice. */
export function choiceOf(options: Values[]): Values {
  if (options.every((each) => each === options[0])) return options[0];
  let lists = options.flatMap((values) => choicesOf(values) ?? (values ? [values] : []));
  if (options.includes(undefined)) {
    // Unset, it comes from the environment. What the script would set it to is the best guess at that.
    if (lists.some(([first]) => SKIPS_COMMAND.test(first?.value ?? ""))) lists.push([NOTHING]);
    lists = lists.map(guessed);
  }
  const choices = lists.filter((list, index) => lists.findIndex((each) => isSame(each, list)) === index);
  if (choices.length === 1) return choices[0];
  const earlier = options.find((values) => choicesOf(values)?.length === choices.length);
  if (earlier && !options.includes(undefined)) return earlier;
  const origin = choices.flat().reduce((all, each) => all | each.origin, 0);
  return choices.length > MOST_CHOICES ? commonStart(choices, origin) : [{ value: UNKNOWN, origin, choices }];
}

/** For a value that changes with each round. Names that differ only after a gap, as in `conf$$-$n.c`, keep their start. */
export function anyOf(values: Values): Data {
  const all = (choicesOf(values)?.flat() ?? values ?? []).map(({ value }) => value);
  const start = all[0]?.slice(0, all[0].indexOf(UNKNOWN) + 1) ?? "";
  const isShared = all.every((value) => value.startsWith(start) && !value.includes("/", start.length));
  return { value: (isShared && start) || UNKNOWN, origin: values?.[0]?.origin ?? 0 };
}

export const isSameValue = (first: Values, second: Values): boolean =>
  first === second ||
  (!!first && !!second && isSame(first, second) && choicesOf(first)?.length === choicesOf(second)?.length);
