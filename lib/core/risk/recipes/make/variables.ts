// Make's variables and functions. What only running something would tell is a gap in the text.
import { posix } from "node:path";
import { isKnown, type Range, UNKNOWN, wordsOf } from "../../../shell/data";
import { toolNamedBy } from "../../../shell/files/tools";
import { isSwitch } from "../../../shell/parameters";
import type { Call } from "../../commands/call";
import { resolve, runLine } from "../project";

export interface Variable {
  value: string;
  /** It was expanded when it was set. */
  isSimple: boolean;
  isFromCommandLine?: boolean;
}

export type Locals = ReadonlyMap<string, Variable>;

const BUILT_IN = new Map(
  Object.entries({
    MAKE: "make",
    RM: "rm -f",
    CC: "cc",
    CXX: "g++",
    CPP: "cc -E",
    AR: "ar",
    AS: "as",
    LD: "ld",
    FC: "f77",
    YACC: "yacc",
    LEX: "lex",
    "COMPILE.c": "cc -c",
    "COMPILE.cc": "g++ -c",
    "COMPILE.cpp": "g++ -c",
    "LINK.c": "cc",
    "LINK.o": "cc",
    "LINK.cc": "g++",
    "LINK.cpp": "g++",
    MAKE_VERSION: "4.3",
    MAKELEVEL: "0",
  }),
);
/** Any other variable that nothing sets is empty, as a misspelt one is. */
const LIKELY_IN_ENVIRONMENT =
  /^(?:PATH|USER|LOGNAME|CI|GOPATH|GOROOT|VIRTUAL_ENV|CONDA_PREFIX|KUBECONFIG|EDITOR|XDG_\w+|AWS_\w+)$|(?:^|_)(?:HOME|TOKEN|KEY|SECRET|PASSWORD|URL|URI|DSN|HOST|USER|USERNAME|BUCKET|REGISTRY|PROJECT|ID)$/;
const CLOSERS: Record<string, string> = { "(": ")", "{": "}" };

/**
 * Whether a check is about a switch such as `CONFIRM`. Only then does its failure end the run, since any other
 * variable that it misses may well be in the environment.
 */
export const checksSwitch = (text: string): boolean =>
  text.match(/\b[A-Z][A-Z_]+\b/g)?.some(isSwitch) ?? false;

export const simple = (value: string): Variable => ({ value, isSimple: true });

/** Where the reference that opens at `start` closes. */
export function closeOf(text: string, start: number): number {
  const [open, close] = [text[start], CLOSERS[text[start]!]];
  for (let [index, depth] = [start, 0]; index < text.length; index++) {
    if (text[index] === open) depth++;
    else if (text[index] === close && --depth === 0) return index;
  }
  return text.length;
}

/** The first of these signs that is outside every reference, or -1. */
export function findOutside(text: string, signs: string, from = 0): number {
  for (let index = from; index < text.length; index++) {
    if (signs.includes(text[index]!)) return index;
    if (CLOSERS[text[index]!] && (text[index - 1] === "$" || signs === ",")) index = closeOf(text, index);
  }
  return -1;
}

function splitArguments(text: string, most = Infinity): string[] {
  const parts: string[] = [];
  let from = 0;
  for (
    let comma = findOutside(text, ",");
    comma >= 0 && parts.length < most - 1;
    comma = findOutside(text, ",", from)
  ) {
    parts.push(text.slice(from, comma));
    from = comma + 1;
  }
  return [...parts, text.slice(from)];
}

/** What `%` stands for, if the word fits the pattern. */
export function stemOf(pattern: string, word: string): string | undefined {
  const [start, end] = pattern.split("%", 2) as [string, string?];
  if (end === undefined) return pattern === word ? "" : undefined;
  const fits = word.length >= start.length + end.length && word.startsWith(start) && word.endsWith(end);
  return fits ? word.slice(start.length, word.length - end.length) : undefined;
}

const eachWord = (text: string, change: (word: string) => string): string =>
  wordsOf(text).map(change).filter(Boolean).join(" ");

function patsubst(pattern: string, replacement: string, text: string): string {
  return eachWord(text, (word) => {
    const stem = stemOf(pattern.trim(), word);
    return stem === undefined ? word : replacement.replace("%", () => stem);
  });
}

const filter =
  (keeps: boolean) =>
  (patterns: string, text: string): string => {
    const wanted = wordsOf(patterns).slice(0, 200);
    const isDoubtful = (word: string): boolean => !isKnown(word) || !isKnown(patterns);
    return eachWord(text, (word) =>
      isDoubtful(word)
        ? keeps || !isKnown(word)
          ? word.replace(/^[^/]*$/, UNKNOWN)
          : word
        : wanted.some((each) => stemOf(each, word) !== undefined) === keeps
          ? word
          : "",
    );
  };

const TEXT_FUNCTIONS = new Map<string, (...args: string[]) => string>(
  Object.entries({
    subst: (from: string, to: string, text: string) =>
      from ? text.split(from).join(to.slice(0, 256)) : text + to,
    patsubst,
    strip: (text: string) => wordsOf(text).join(" "),
    findstring: (wanted: string, text: string) =>
      text.includes(wanted) ? wanted : isKnown(text + wanted) ? "" : UNKNOWN,
    filter: (patterns: string, text: string) => filter(true)(patterns, text),
    "filter-out": (patterns: string, text: string) => filter(false)(patterns, text),
    sort: (text: string) => [...new Set(wordsOf(text))].sort().join(" "),
    word: (place: string, text: string) =>
      wordsOf(text)[Number(place) - 1] ?? (isKnown(text + place) ? "" : UNKNOWN),
    words: (text: string) => (isKnown(text) ? String(wordsOf(text).length) : UNKNOWN),
    wordlist: (from: string, to: string, text: string) =>
      wordsOf(text)
        .slice(Number(from) - 1, Number(to) || undefined)
        .join(" "),
    firstword: (text: string) => wordsOf(text)[0] ?? "",
    lastword: (text: string) => wordsOf(text).at(-1) ?? "",
    dir: (text: string) =>
      eachWord(
        text,
        (word) => word.slice(0, word.lastIndexOf("/") + 1) || (isKnown(word) ? "./" : `${UNKNOWN}/`),
      ),
    notdir: (text: string) => eachWord(text, (word) => word.slice(word.lastIndexOf("/") + 1)),
    suffix: (text: string) => eachWord(text, posix.extname),
    basename: (text: string) => eachWord(text, (word) => word.replace(/\.[^./]*$/, "")),
    addsuffix: (suffix: string, text: string) => eachWord(text, (word) => word + suffix.slice(0, 256)),
    addprefix: (prefix: string, text: string) => eachWord(text, (word) => prefix.slice(0, 256) + word),
  }),
);

export class Variables {
  readonly values = new Map<string, Variable>();
  /** Where the text being expanded is written. */
  range: Range;
  /** Some condition could not be decided. */
  metDoubt = false;
  /** How often `$(error …)` has been met. */
  errors = 0;
  private readonly expanding = new Set<Variable>();

  constructor(
    private readonly call: Call,
    /** Which way such a condition goes this time. */
    readonly doubtsHold: boolean,
    /** What each `$(shell …)` printed, so that none is judged twice. */
    private readonly printed: Map<string, string>,
    private readonly evaluate: (text: string, locals?: Locals) => void,
  ) {
    this.range = call.step.range;
  }

  lookUp(name: string, locals?: Locals): Variable | undefined {
    const own = locals?.get(name) ?? this.values.get(name);
    if (own) return own;
    const { scope } = this.call.inspector.machine;
    const inherited =
      name === "CURDIR"
        ? scope.cwd
        : (BUILT_IN.get(name) ?? (/^[A-Za-z_]\w*$/.test(name) ? scope.text(name) : undefined));
    return inherited === undefined ? undefined : simple(inherited);
  }

  valueOf(name: string, locals?: Locals): string {
    const variable = this.lookUp(name, locals);
    if (!variable) return !isKnown(name) || LIKELY_IN_ENVIRONMENT.test(name) ? UNKNOWN : "";
    if (this.expanding.has(variable)) return UNKNOWN;
    this.expanding.add(variable);
    const value = variable.isSimple ? variable.value : this.expand(variable.value, locals);
    this.expanding.delete(variable);
    return value === UNKNOWN ? (toolNamedBy(this.call.inspector.machine, name) ?? value) : value;
  }

  expand(text: string, locals?: Locals): string {
    let [result, from] = ["", 0];
    for (let at = text.indexOf("$"); at >= 0; at = text.indexOf("$", from)) {
      const next = text[at + 1] ?? "";
      const end = CLOSERS[next] ? closeOf(text, at + 1) : at + 1;
      this.call.inspector.machine.spend(0.1 + (end - at) / 256);
      const value =
        next === "$" ? "$" : this.reference(CLOSERS[next] ? text.slice(at + 2, end) : next, locals);
      this.call.inspector.machine.spend(value.length / 256);
      result += text.slice(from, at) + value;
      from = end + 1;
    }
    return result + text.slice(from);
  }

  shell(command: string): string {
    if (!this.printed.has(command)) {
      const { value, choices } = runLine(this.call, command, this.range, { captured: true });
      this.printed.set(command, (choices?.[0]?.[0]?.value ?? value).trim().replaceAll("\n", " "));
    }
    return this.printed.get(command)!;
  }

  /** Whether a condition's text counts as true. */
  holds(text: string): boolean {
    const isSure = wordsOf(text).some((word) => isKnown(word) && !word.includes("*"));
    if (isSure || !text.trim()) return isSure;
    this.metDoubt = true;
    return this.doubtsHold;
  }

  private reference(inside: string, locals?: Locals): string {
    const [, name, rest] = /^([a-z-]+)[ \t]+([^]*)/.exec(inside) ?? [];
    if (name) return this.callFunction(name, rest!, locals);
    const expanded = this.expand(inside, locals);
    const [, variable, from, to] = /^([^:]+):([^=]*)=([^]*)/.exec(expanded) ?? [];
    if (variable === undefined) return this.valueOf(expanded, locals);
    const mark = from!.includes("%") ? "" : "%";
    return patsubst(mark + from, mark + to, this.valueOf(variable, locals));
  }

  private callFunction(name: string, written: string, locals?: Locals): string {
    const expand = (text = ""): string => this.expand(text, locals);
    const onText = TEXT_FUNCTIONS.get(name);
    if (onText) {
      const args = splitArguments(written, onText.length).map(expand);
      return args.length < onText.length ? "" : onText(...args);
    }
    switch (name) {
      case "shell":
        return this.shell(expand(written));
      case "if": {
        const [test, yes, no] = splitArguments(written, 3);
        return expand(this.holds(expand(test)) ? yes : no);
      }
      case "or":
      case "and": {
        let value = "";
        for (const part of splitArguments(written))
          if (this.holds((value = expand(part).trim())) === (name === "or")) break;
        return value;
      }
      case "foreach": {
        const [variable, list, body] = splitArguments(written, 3);
        const bound = (word: string): Locals => new Map(locals).set(expand(variable).trim(), simple(word));
        return eachWord(expand(list), (word) => this.expand(body ?? "", bound(word)));
      }
      case "call": {
        const args = splitArguments(written).map(expand);
        const bound = new Map(locals);
        for (let index = 0; index < Math.max(args.length, 10); index++)
          bound.set(String(index), simple(args[index] ?? ""));
        const called = this.lookUp(args[0]!.trim(), locals);
        return called?.isSimple ? called.value : this.expand(called?.value ?? "", bound);
      }
      case "eval":
        this.evaluate(expand(written), locals);
        return "";
      case "value":
        return this.lookUp(expand(written), locals)?.value ?? "";
      case "origin": {
        const variable = expand(written);
        if (this.values.has(variable))
          return this.values.get(variable)!.isFromCommandLine ? "command line" : "file";
        return BUILT_IN.has(variable) ? "default" : this.valueOf(variable) ? "environment" : "undefined";
      }
      // A pattern stays as it is, since the shell would read it the same way.
      case "wildcard":
        return eachWord(expand(written), (word) => (word.includes("*") || this.exists(word) ? word : ""));
      case "abspath":
      case "realpath":
        return eachWord(expand(written), (word) => resolve(this.call, word));
      case "error":
        this.errors += 1;
        expand(written);
        return "";
      case "warning":
      case "info":
        expand(written);
        return "";
      default:
        expand(written);
        return UNKNOWN;
    }
  }

  private exists(path: string): boolean {
    const { observer, disk } = this.call.inspector.machine;
    const found = observer.matches?.(resolve(this.call, path));
    return found?.length ? true : found && !disk.mayHaveGained ? false : this.holds(UNKNOWN);
  }
}
