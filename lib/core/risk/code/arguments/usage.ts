// Python's getopt and docopt, which learn their options from a text.
import { UNKNOWN } from "../../../shell/data";
import type { Handler, Library } from "../evaluate/call";
import { constant, isExact, isWhole, list, opaque, record, text, type Value } from "../evaluate/values";
import { Command, type Parameter } from "./command-line";
import { ownWords, parse } from "./objects";

/** Gives the options as pairs, in their order, and then the operands. */
const getopt: Handler = (call) => {
  const [given, letters, long = list([])] = [call.first, call.arg(1, "shortopts"), call.arg(2, "longopts")];
  if (!letters || !isWhole(given) || !isWhole(long)) return undefined;
  if (![letters, ...given.items!, ...long.items!].every(isExact)) return undefined;
  const takesValue = new Map<string, boolean>([
    ...(letters.value.match(/\w:?/g) ?? []).map((each) => [`-${each[0]}`, each.endsWith(":")] as const),
    ...long.items!.map(({ value }) => [`--${value.replace(/=$/, "")}`, value.endsWith("=")] as const),
  ]);
  const [words, pairs, operands] = [given.items!.map(({ value }) => value), [] as Value[], [] as string[]];
  while (words.length > 0) {
    const word = words.shift()!;
    if (word === "--") break;
    if (!/^-./.test(word)) {
      operands.push(word);
      if (call.method === "getopt") break;
      continue;
    }
    const [flag = "", attached] = word.startsWith("--")
      ? word.split(/=(.*)/s)
      : [word.slice(0, 2), word.slice(2) || undefined];
    if (!takesValue.has(flag)) return undefined;
    if (attached && !takesValue.get(flag)) words.unshift(`-${attached}`);
    const value = takesValue.get(flag) ? (attached ?? words.shift() ?? "") : "";
    pairs.push(list([text(flag), text(value, given.origin)]));
  }
  return list([list(pairs), list([...operands, ...words].map((word) => text(word, given.origin)))]);
};

const DOCSTRING = /^\s*r?("""|''')(.*?)\1/s;
const FLAG = /(?<![\w-])--?[A-Za-z][\w-]*/g;
const LONGEST_HELP = 8192;

/** Those that have a line of their own, and then those that only the patterns name. */
function optionsIn(help: string, patterns: string): Parameter[] {
  const described = help.split(/^[ \t]*(?:options:[ \t]*)?(?=--?[A-Za-z])/im).slice(1);
  const options = new Map<string, Parameter>();
  for (const entry of [...described, ...(patterns.match(/(?<![\w-])--[\w-]+=?/g) ?? [])]) {
    const names = entry.split(/ {2}|\r?\n/, 1)[0]!;
    const flags: string[] = names.match(FLAG) ?? [];
    const key = flags.find((flag) => flag.startsWith("--")) ?? flags[0];
    if (!key || options.has(key)) continue;
    const takes = /[^\s,]/.test(names.replace(FLAG, "")) ? "one" : "nothing";
    const given = /\[default: (.*)\]/i.exec(entry)?.[1];
    const fallback = takes === "nothing" ? constant(false) : given === undefined ? undefined : text(given);
    options.set(key, { key, flags, takes, fallback });
  }
  return [...options.values()];
}

/** The patterns are not matched: a command is off unless its word is given, and operands stay unknown. */
const docopt: Handler = (call) => {
  const source = call.scope.unit.code.value.slice(0, LONGEST_HELP).replace(/^(?:#.*\n)+/, "");
  const help = call.first.name === "__doc__" ? DOCSTRING.exec(source)?.[2] : call.first.value;
  const patterns = /usage:(.*?)(?:\n\s*\n|$)/is.exec(help?.slice(0, LONGEST_HELP) ?? "")?.[1];
  const words = call.arg(1, "argv") ?? ownWords(call);
  if (!help || help.includes(UNKNOWN) || !patterns || !isWhole(words) || !words.items!.every(isExact))
    return undefined;
  const command = new Command();
  command.parameters.push(...optionsIn(help.slice(0, LONGEST_HELP), patterns));
  const [reached] = parse(call, command, words);
  if (!reached || reached.isGuess) return undefined;
  const leading = patterns.split("\n").map((line) => line.trim().split(/\s+/)[1]);
  for (const name of patterns.match(/(?<![\w<=-])[a-z][\w-]*/g) ?? []) {
    const at = reached.rest.findIndex(({ value }) => value === name);
    reached.values.set(name, at < 0 || (at === 0 && leading.includes(name)) ? constant(at === 0) : opaque());
  }
  return record(reached.values, true);
};

export const USAGE_TEXTS: Library = [
  [/^getopt$/, { "getopt gnu_getopt": getopt }],
  [/^docopt$/, { docopt }],
];
