// One model of a script's own command line, which each library for reading one fills in.
import { UNKNOWN } from "../../../shell/data";
import { constant, isExact, list, NONE, opaque, text, type Value } from "../evaluate/values";

export interface Parameter {
  key: string;
  /** None for an operand. */
  flags: string[];
  takes: "nothing" | "one" | "maybe" | "many";
  /** What a flag that takes nothing stands for. */
  means?: Value;
  fallback?: Value;
  /** Each use adds to a list. */
  collects?: boolean;
  convert?(word: Value): Value;
}

export class Command {
  readonly parameters: Parameter[] = [];
  readonly subcommands = new Map<string, Command>();
  readonly defaults = new Map<string, Value>();
  /** Where the name of the chosen subcommand is kept. */
  chosenKey?: string;
  handler?: Value;
  /** It takes options that were not declared. */
  isLoose = false;
}

/** A command that the words reach, with its values. */
export interface Reached {
  command: Command;
  values: Map<string, Value>;
  /** Words that no parameter took. */
  rest: Value[];
  /** The words could not be followed, so this one may or may not be reached, with any values. */
  isGuess?: boolean;
}

const isFlag = ({ value }: Value): boolean => /^--?[A-Za-z]/.test(value);
export const camelCase = (name: string): string =>
  name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());

function guesses(command: Command, depth = 0): Reached[] {
  const values = new Map(command.defaults);
  for (const { key } of command.parameters) values.set(key, opaque());
  if (command.chosenKey) values.set(command.chosenKey, opaque());
  const below =
    depth < 4 ? [...new Set(command.subcommands.values())].flatMap((each) => guesses(each, depth + 1)) : [];
  return [{ command, values, rest: [opaque()], isGuess: true }, ...below];
}

function parameterFor(flag: string, { parameters }: Command): Parameter | undefined {
  const abbreviated = flag.startsWith("--")
    ? parameters.filter(({ flags }) => flags.some((each) => each.startsWith(flag)))
    : [];
  return (
    parameters.find(({ flags }) => flags.includes(flag)) ??
    (abbreviated.length === 1 ? abbreviated[0] : undefined)
  );
}

function undeclared(flag: string): Parameter {
  const isNegated = flag.startsWith("--no-");
  return {
    key: flag.replace(/^--no-|^--?/, ""),
    flags: [flag],
    takes: isNegated ? "nothing" : "maybe",
    means: constant(!isNegated),
  };
}

function give(values: Map<string, Value>, parameter: Parameter, words: Value[]): void {
  const { key, takes, means = constant(true), collects, convert = (word) => word } = parameter;
  const given = takes === "many" ? list(words.map(convert)) : words[0] ? convert(words[0]) : means;
  values.set(key, collects ? list([...(values.get(key)?.items ?? []), given]) : given);
}

/** Takes one option, with its values, off the front of the words. Returns whether it is known. */
function takeOption(words: Value[], reached: Reached[]): boolean {
  const word = words.shift()!;
  const [flag = "", attached] = word.value.split(/=(.*)/s);
  const own = reached.findLast(({ command }) => parameterFor(flag, command)) ?? reached.at(-1)!;
  let parameter = parameterFor(flag, own.command);
  if (!parameter && /^-[^-]./.test(flag) && (parameter = parameterFor(flag.slice(0, 2), own.command))) {
    words.unshift(text((parameter.takes === "nothing" ? "-" : "") + word.value.slice(2), word.origin));
  } else if (attached !== undefined) words.unshift(text(attached, word.origin));
  parameter ??= reached.some(({ command }) => command.isLoose) ? undeclared(flag) : undefined;
  if (!parameter) return false;
  const { takes } = parameter;
  const available = words.some(isFlag) ? words.findIndex(isFlag) : words.length;
  const count =
    takes === "one" || attached !== undefined
      ? 1
      : takes === "nothing"
        ? 0
        : takes === "many"
          ? available
          : Math.min(available, 1);
  const taken = words.splice(0, count);
  give(
    own.values,
    parameter,
    /^(?:true|false)$/.test(attached ?? "") ? [constant(attached === "true")] : taken,
  );
  return true;
}

function enter(command: Command): Reached {
  const values = new Map<string, Value>(command.chosenKey ? [[command.chosenKey, NONE]] : []);
  for (const { key, fallback } of command.parameters) if (!values.has(key)) values.set(key, fallback ?? NONE);
  return { command, values: new Map([...values, ...command.defaults]), rest: [] };
}

function giveOperands({ command, values, rest }: Reached): void {
  const operands = command.parameters.filter(({ flags }) => flags.length === 0);
  for (const [index, parameter] of operands.entries()) {
    const needed = operands.slice(index + 1).filter(({ takes }) => takes === "one").length;
    const words = rest.splice(0, parameter.takes === "many" ? rest.length - needed : 1);
    if (words.length > 0 || (parameter.takes === "many" && !parameter.fallback))
      give(values, parameter, words);
    else if (parameter.takes === "one" && !parameter.fallback) values.set(parameter.key, opaque());
  }
}

/** The commands that these words reach, outermost first. Nothing if they only ask for help. */
export function readCommandLine(top: Command, given: Value): Reached[] | undefined {
  if (!given.items || given.isOpen || given.sure) return guesses(top);
  const [words, reached] = [[...given.items], [enter(top)]];
  let takesOptions = true;
  while (words.length > 0) {
    const [word, current] = [words[0]!, reached.at(-1)!];
    const { subcommands, parameters, chosenKey, isLoose } = current.command;
    if (takesOptions && word.value === "--") takesOptions = !words.shift();
    else if (takesOptions && isFlag(word)) {
      if (/^(?:-h|--help)$/.test(word.value) && !parameterFor(word.value, current.command) && !isLoose)
        return undefined;
      if (word.value.split("=")[0]!.includes(UNKNOWN) || !takeOption(words, reached)) return guesses(top);
    } else if (
      subcommands.size > 0 &&
      current.rest.length >=
        parameters.filter(({ flags, takes }) => flags.length === 0 && takes === "one").length
    ) {
      const chosen = isExact(word) ? subcommands.get(word.value) : undefined;
      if (!chosen && !(isExact(word) && (current.command.handler ?? isLoose))) return guesses(top);
      if (chosen && chosenKey) current.values.set(chosenKey, word);
      if (chosen) reached.push(enter(chosen));
      else current.rest.push(word);
      words.shift();
    } else current.rest.push(words.shift()!);
  }
  reached.forEach(giveOperands);
  return reached;
}
