import { type Range, setOf, UNKNOWN } from "../../shell/data";
import { type Language, type Token, tokenize } from "./tokens";
import { formatted, joined, joinedPath, opaque, originOf, type Value } from "./values";

/** Told of each call in the order it would be evaluated. Returns what the call yields. */
export interface CallObserver {
  call(callee: Value, args: Value[], range: Range): Value;
  /** What a name such as `os.environ` stands for, when it is known. */
  constant(name: string): Value | undefined;
  /** An expression inside a string, which is code too. */
  interpolated(code: string, range: Range): void;
  /** Whether Perl or Ruby may call this without brackets. */
  isCommand(name: string): boolean;
}

/** One level of brackets, with the expression being read in it. */
interface Level {
  opener: string;
  start: number;
  callee?: Value;
  items: Value[];
  left?: Value;
  operator?: string;
  term?: Value;
  termStart: number;
  /** The name that `term` was written as, which an `=` would assign to. */
  written?: string;
  target?: string;
}

const SEPARATING_WORDS = setOf(
  "if unless elif else or and while until do then end return for foreach of in as with from import def function class",
);
const IGNORED_WORDS = setOf("await new const let var my our not async");
const MEMBER = setOf(". :: -> ?.");
const LONGEST_NAME = 200;

/**
 * Reads code once, from left to right, folding strings, variables and lists as far as they are literal.
 * It follows no control flow: every call written counts as made.
 */
export class Scanner {
  private readonly levels: Level[] = [];
  private level: Level = { opener: "", start: 0, items: [], termStart: 0 };
  private afterMember = false;
  private previousWord = "";
  /** The names before the last in `for a, b, c in …`. */
  private loopNames: string[] = [];
  private inLoopHead = false;

  constructor(
    private readonly language: Language,
    private readonly variables: Map<string, Value>,
    private readonly observer: CallObserver,
  ) {}

  scan(code: string): void {
    let pending: Token | undefined;
    for (const token of tokenize(code, this.language)) {
      if (pending) this.read(pending, token);
      pending = token;
    }
    if (pending) this.read(pending, undefined);
    while (this.levels.length > 0) this.close(code.length);
    this.finishItem();
  }

  private read(token: Token, next: Token | undefined): void {
    if (token.kind === "name") this.name(token, next);
    else if (token.kind === "symbol") this.symbol(token, next);
    else {
      const text = this.string(token);
      const { term, written } = this.level;
      if (token.kind === "command")
        this.put(this.observer.call(opaque(0, "system"), [text], [token.pos, token.end]), token.pos);
      else this.put(term && !written && !term.name ? joined([term, text], "") : text, token.pos);
    }
  }

  private string({ text, holes, pos, end }: Token): Value {
    if (!holes?.length) return { value: text, origin: 0 };
    const pieces = text.split(UNKNOWN).flatMap((value, index): Value[] => {
      const hole = holes[index - 1]?.trim();
      if (hole === undefined) return [{ value, origin: 0 }];
      if (hole.includes("(")) this.observer.interpolated(hole, [pos, end]);
      return [this.variables.get(hole) ?? this.observer.constant(hole) ?? opaque(), { value, origin: 0 }];
    });
    return joined(pieces, "");
  }

  private put(term: Value, start: number, written?: string): void {
    const { level } = this;
    // Each use of a name reads all of it, and each call in a chain lengthens it. Its end names the method.
    const { name = "" } = term;
    level.term = name.length > 2 * LONGEST_NAME ? { ...term, name: `?${name.slice(-LONGEST_NAME)}` } : term;
    level.termStart = start;
    level.written = written;
  }

  private name({ text, pos, end }: Token, next: Token | undefined): void {
    const { level } = this;
    const [receiver, before] = [this.afterMember ? (level.term ?? opaque()) : undefined, this.previousWord];
    const wasLoopHead = this.inLoopHead;
    this.afterMember = false;
    this.previousWord = text;
    if (text === "for" || text === "in" || text === "of") this.inLoopHead = text === "for";
    if (text === "for") this.loopNames = [];
    if (receiver) {
      const name = `${receiver.name && receiver.name.length < LONGEST_NAME ? receiver.name : ""}.${text}`;
      this.put(
        this.observer.constant(name) ?? { value: UNKNOWN, origin: receiver.origin, name, receiver },
        level.termStart,
      );
    } else if (IGNORED_WORDS.has(text)) {
      return;
    } else if ((text === "in" || text === "of") && level.written && wasLoopHead) {
      // A loop's variable stands for any element.
      level.target = `each ${[...this.loopNames, level.written].join(" ")}`;
      this.loopNames = [];
      level.term = undefined;
    } else if (SEPARATING_WORDS.has(text)) {
      const last = level.term;
      while (this.level.opener === "bare") this.close(pos);
      this.finishItem();
      if (text === "as" && last && next?.kind === "name") this.variables.set(next.text, last);
    } else if (before === "def" || before === "function") {
      this.put(opaque(), pos);
    } else {
      const known = this.variables.get(text) ?? this.observer.constant(text);
      this.put(
        known ?? (/^(?:\d+|true|false)$/i.test(text) ? { value: text, origin: 0 } : opaque(0, text)),
        pos,
        text,
      );
    }
    this.callWithoutBrackets(end, next);
  }

  private callWithoutBrackets(end: number, next: Token | undefined): void {
    const { term, termStart } = this.level;
    if (this.language === "python" || this.language === "javascript" || !term?.name) return;
    if (
      next?.text === "(" ||
      (next?.kind === "symbol" && MEMBER.has(next.text)) ||
      !this.observer.isCommand(term.name)
    )
      return;
    if (next && next.kind !== "symbol") this.open("bare", termStart, term);
    else this.put(this.observer.call(term, [], [termStart, end]), termStart);
  }

  private symbol({ text, pos, end }: Token, next: Token | undefined): void {
    const { level, language } = this;
    this.previousWord = "";
    if (MEMBER.has(text) && !(text === "." && language === "perl")) {
      this.afterMember = true;
    } else if (text === "(" || text === "[" || text === "{") {
      const applies = level.term && (text !== "{" || level.written === "$ENV");
      this.open(text, applies ? level.termStart : pos, applies ? level.term : undefined);
    } else if (text === ")" || text === "]" || text === "}") {
      while (this.level.opener === "bare") this.close(pos);
      this.close(end);
    } else if (text === ";" || text === "\n") {
      const continues =
        level.opener === "(" || level.opener === "[" || next?.text === "." || (level.operator && !level.term);
      if (text === "\n" && continues) return;
      while (this.level.opener === "bare") this.close(pos);
      this.finishItem();
    } else if (text === ",") {
      if (this.inLoopHead && level.written && this.loopNames.length < 4) this.loopNames.push(level.written);
      this.finishItem();
    } else if (text === "=" || ((text === ":" || text === "=>") && level.opener !== "" && !level.target)) {
      const name = level.written ?? (text === "=" ? undefined : level.term?.value);
      level.target =
        name !== undefined && name.length < LONGEST_NAME
          ? `${text === "=" ? "set" : "key"} ${name}`
          : undefined;
      level.left = level.term = level.operator = level.written = undefined;
    } else if (text === ":") {
      this.finishItem();
    } else {
      if (text === "+=" && level.written) level.target = `set ${level.written}`;
      level.left = this.fold();
      level.operator = text;
      level.term = level.written = undefined;
    }
  }

  private fold(): Value | undefined {
    const { left, operator, term } = this.level;
    if (!left) return operator === "-" && term ? joined([{ value: "-", origin: 0 }, term], "") : term;
    if (!term) return left;
    if (operator === "+" && left.items) {
      const added = term.items ?? [term];
      return left.items.length + added.length > 256
        ? opaque()
        : { ...left, items: [...left.items, ...added] };
    }
    if (operator === "+" || operator === "+=" || operator === ".") return joined([left, term], "");
    if (operator === "/") return joinedPath([left, term]);
    if (operator === "%") return formatted(left, term.items?.slice(0, 64) ?? [term]);
    return opaque(originOf([left, term]));
  }

  private finishItem(): void {
    const { level } = this;
    const value = this.fold();
    const space = level.target?.indexOf(" ") ?? -1;
    const [how, name] = [level.target?.slice(0, space), level.target?.slice(space + 1)];
    level.left = level.term = level.operator = level.written = level.target = undefined;
    if (!value) return;
    if (name === undefined) {
      if (level.opener) level.items.push(value);
    } else if (how === "key" || (how === "set" && level.opener === "(" && this.language === "python")) {
      level.items.push({ ...value, key: name });
    } else {
      const element = how === "each" && value.items ? anyOf(value.items) : value;
      for (const each of name.split(" ")) this.variables.set(each, element);
    }
  }

  private open(opener: string, start: number, callee: Value | undefined): void {
    this.levels.push(this.level);
    this.level = { opener, start, callee, items: [], termStart: start };
  }

  private close(end: number): void {
    this.finishItem();
    const { opener, start, callee, items } = this.level;
    const outer = this.levels.pop();
    if (!outer) return;
    this.level = outer;
    let value: Value = { value: UNKNOWN, origin: originOf(items), items };
    if (callee && (opener === "[" || opener === "{")) {
      const key = items[0]?.name ?? items[0]?.value ?? "";
      const name = `${callee.name ?? ""}.${key.length < LONGEST_NAME ? key : ""}`.slice(-LONGEST_NAME);
      value = this.observer.constant(name) ?? opaque(callee.origin, name);
    } else if (callee) value = this.observer.call(callee, items, [start, end]);
    else if (opener === "(" && items.length === 1) value = items[0]!;
    this.put(value, start);
  }
}

/** One element to stand for a list: a path that leaves the working folder says the most. */
function anyOf(items: Value[]): Value {
  const few = items.slice(0, 64);
  return few.find(({ value }) => value.length < 4096 && /^(?:[/~]|\.\.)/.test(value)) ?? few[0] ?? opaque();
}
