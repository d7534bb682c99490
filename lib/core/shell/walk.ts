import {
  type AndOr,
  type ArithmeticCommand,
  forEachChild,
  type For,
  type ParsedScript,
  type Pipeline,
  type Select,
  type Statement,
  type SyntaxNode,
  type TestCommand,
} from "unbash";
import { calculate } from "./branches/arithmetic";
import {
  followAndOr,
  followCase,
  followFor,
  followIf,
  followRounds,
  followWhile,
  negated,
} from "./branches/control";
import { forEachChoice, mayBeDone, variablesIn } from "./branches/paths";
import { plainTest, testExpression } from "./branches/tests";
import { callFunction, functionKey } from "./builtins";
import { type Arg, concat, type Data, isKnown, NOTHING, ORIGIN, type Range, unknownData } from "./data";
import { expandSingle, expandWord, walkSubstitutions } from "./expand";
import { joined } from "./files/disk";
import { asProcess, runScript } from "./files/run";
import { EFFORT_LIMIT, Exhausted, Machine, type ShellFunction } from "./machine";
import { overlongStart } from "./overlong";
import { parseShell } from "./parse";
import { withRedirects } from "./redirects";
import { runWords, walkSimple } from "./simple";
import { type Frame, type Observer, rangeIn } from "./step";
import { walkTraps, withTraps } from "./traps";

/** A script that cannot be followed to its end is still followed this far, to say what it starts with. */
const EFFORT_WHEN_OVERLONG = EFFORT_LIMIT / 20;

/** Goes through a script as the shell would, without running it. It takes every branch of the command itself. */
export class Walk extends Machine {
  /** The frame of the text being judged. */
  readonly top: Frame;
  /** Only the start of a script was parsed, so a syntax error may be the cut's. */
  private isCut = false;

  constructor(observer: Observer, length: number, cwd: string, variables: Record<string, string>) {
    super(observer, length);
    this.scope.cwd = cwd;
    this.scope.setText("PWD", cwd);
    this.scope.setText("IFS", " ");
    for (const name in variables) this.scope.setText(name, variables[name]!);
    this.top = {
      base: 0,
      enclosing: [0, length],
      holes: 0,
      depth: 0,
      shell: 0,
      stdin: undefined,
      captured: false,
      concurrent: false,
      conditional: false,
      chain: undefined,
      remote: undefined,
    };
  }

  /** Walks the text being judged. */
  whole(command: string): void {
    const script = this.parse(command, this.top);
    if (typeof script === "string") this.observer.problem(script, this.top.enclosing, 0);
    else this.parsed(script, this.top);
  }

  /** A function that nothing calls here stays in the agent's shell, where a later command can. */
  finish(): void {
    walkTraps(this);
    for (const defined of this.functions) {
      if (defined.called) continue;
      if (!defined.frame.follows) callFunction(this, defined, undefined, defined.frame);
      else if (this.isLeftForLater(defined))
        callFunction(this, defined, undefined, { ...this.top, isDormant: true });
    }
    walkTraps(this);
  }

  /** It was sourced into the agent's own shell, and takes a program's name or is not from a library in use now. */
  private isLeftForLater({ name, frame }: ShellFunction): boolean {
    if (frame.shell > 0 || !this.scope.get(functionKey(name))) return false;
    return !this.usedLibraries.has(frame.script) || (this.observer.knows?.(name) ?? false);
  }

  script(code: Data, outer: Frame): Data {
    const enclosing = code.range ?? outer.enclosing;
    if (code.unread) {
      const parts = this.disk.openStream(code, this.site(outer, enclosing));
      if (parts?.[0] !== code && parts) return runScript(this, joined(parts), outer, { isSourced: true });
      if (code.file) {
        this.observer.problem("unseen_code", enclosing, 0);
        return unknownData();
      }
    }
    if (!this.afford(code.value.length, enclosing)) return unknownData();
    if (code.origin & (ORIGIN.download | ORIGIN.decoded)) {
      // A download in a command's place is reported again, with its whole origin, when that command is reached.
      const problem = code.origin & ORIGIN.download ? "runs_downloaded_file" : "unknown_code";
      if (code.value.trim().length > 1) this.observer.problem(problem, outer.enclosing, code.origin);
    }
    const frame = { ...outer, base: code.at, source: code.source, enclosing, holes: code.origin };
    const script = this.parse(code.value, frame);
    if (typeof script === "string") {
      this.observer.problem(script, enclosing, 0);
      return unknownData();
    }
    if (!script.errors?.length || isKnown(code.value)) return this.parsed(script, frame);
    // The part that cannot be seen may be what completes the syntax.
    this.observer.problem("unknown_code", enclosing, code.origin);
    return this.list(script.commands, frame);
  }

  parsed(script: ParsedScript | undefined, outer: Frame): Data {
    if (!script) {
      this.observer.problem("unparseable", outer.enclosing, 0);
      return unknownData();
    }
    const frame = script.source === undefined ? outer : { ...outer, base: undefined, source: undefined };
    const error = script.errors?.[0];
    if (error && !this.isCut) {
      const pos = Math.max(script.pos, Math.min(error.pos, script.end - 1));
      const problem = error.message.includes("nesting") ? "too_deep" : "unparseable";
      this.observer.problem(problem, rangeIn(frame, { pos, end: Math.max(pos, script.end) }), 0);
      // A file is only held for this, and its shell may well read it, so what can be made out is still judged.
      if (this.isInFile) this.list(script.commands, { ...frame, isDormant: true });
      return unknownData();
    }
    return this.list(script.commands, frame);
  }

  command(words: Arg[], frame: Frame, range: Range): Data {
    return runWords(this, words, frame, range);
  }

  node(node: SyntaxNode, frame: Frame): Data {
    this.spend(1);
    switch (node.type) {
      case "Command":
        return walkSimple(this, node, frame);
      case "Pipeline": {
        const output = this.pipeline(node, frame);
        for (const { type } of node.prefixes)
          if (type === "Negation") this.scope.outcome = negated(this.scope.outcome);
        return output;
      }
      case "AndOr":
        return frame.follows ? followAndOr(this, node, frame) : this.andOr(node, frame);
      case "CompoundList":
        return this.list(node.commands, frame);
      case "Redirected":
        return withRedirects(this, node.redirects, frame, rangeIn(frame, node), (inner) =>
          this.node(node.command, inner),
        );
      case "Function": {
        const defined = { ...frame, enclosing: rangeIn(frame, node) };
        const size = node.end - node.pos;
        this.scope.setText(functionKey(node.name.value), String(this.functions.length));
        this.functions.push({
          name: node.name.value,
          body: node.body,
          frame: defined,
          size,
          called: false,
          running: [],
        });
        this.scope.outcome = { ok: true };
        return NOTHING;
      }
      case "TestCommand":
      case "ArithmeticCommand":
        if (node.type === "TestCommand")
          this.observer.tests?.(plainTest(node.expression), this.site(frame, frame.enclosing));
        if (frame.follows) return this.test(node, frame);
        walkSubstitutions(this, node, frame);
        return NOTHING;
      default: {
        const inner = this.deeper(frame, rangeIn(frame, node));
        return inner ? this.compound(node, inner) : unknownData();
      }
    }
  }

  /** Ends the walk early if the text is sure to use up its effort. */
  private parse(text: string, frame: Frame): ReturnType<typeof parseShell> {
    const start = this.isInFile ? undefined : overlongStart(text);
    if (!start) return parseShell(text);
    this.isCut = true;
    this.effort = Math.max(this.effort, EFFORT_LIMIT - EFFORT_WHEN_OVERLONG);
    this.list(start.commands, frame);
    throw new Exhausted();
  }

  private test(node: TestCommand | ArithmeticCommand, frame: Frame): Data {
    const { scope } = this;
    if (node.type === "ArithmeticCommand") {
      walkSubstitutions(this, node, frame);
      const value = calculate(node.expression, scope);
      scope.outcome = { ok: Number.isNaN(value) ? undefined : value !== 0 };
      return NOTHING;
    }
    const names: string[] = [];
    const collect = (part: SyntaxNode): void =>
      part.type === "Word" ? void names.push(...variablesIn(part.text)) : forEachChild(part, collect);
    collect(node);
    return forEachChoice(this, frame, names, () => {
      scope.outcome = { ok: testExpression(this, node.expression, this.site(frame, rangeIn(frame, node))) };
      return NOTHING;
    });
  }

  private compound(node: SyntaxNode, frame: Frame): Data {
    switch (node.type) {
      case "BraceGroup":
        return this.node(node.body, frame);
      case "Subshell":
      case "Coproc":
        if (frame.follows) return asProcess(this, () => this.node(node.body, frame));
        return this.scope.isolated(() => withTraps(this, () => this.node(node.body, frame)));
      case "If": {
        if (frame.follows) return followIf(this, node, frame);
        this.node(node.clause, frame);
        const rest = node.elif.flatMap(({ clause, then }) => [clause, then]);
        return this.branches([node.then, ...rest, ...(node.else ? [node.else] : [])], frame);
      }
      case "While":
        if (frame.follows) return followWhile(this, node, frame);
        this.node(node.clause, frame);
        return this.branches([node.body], frame);
      case "For":
      case "Select":
        return frame.follows ? followFor(this, node, frame) : this.loop(node, frame);
      case "ArithmeticFor":
        for (const part of [node.initialize, node.test, node.update]) {
          if (part) walkSubstitutions(this, part, frame);
          calculate(part, this.scope, true);
        }
        return frame.follows ? followRounds(this, node.body, frame) : this.branches([node.body], frame);
      case "Case":
        if (frame.follows) return followCase(this, node, frame);
        expandSingle(this, node.word, frame);
        for (const item of node.items) for (const word of item.pattern) expandSingle(this, word, frame);
        return this.branches(
          node.items.map(({ body }) => body),
          frame,
        );
      default:
        this.observer.problem("unparseable", rangeIn(frame, node), 0);
        return unknownData();
    }
  }

  private list(statements: readonly Statement[], outer: Frame): Data {
    let [output, frame] = [NOTHING, outer];
    for (const { command, background } of statements) {
      if (this.scope.ended) break;
      if (frame.follows && !frame.isOptional && mayBeDone(this)) frame = { ...frame, isOptional: true };
      const printed = background
        ? this.scope.isolated(() => this.node(command, { ...frame, concurrent: true }))
        : this.node(command, frame);
      output = concat(output, printed);
    }
    return output;
  }

  private branches(bodies: SyntaxNode[], outer: Frame): Data {
    const frame = { ...outer, conditional: true };
    let output = NOTHING;
    for (const body of bodies)
      output = concat(
        output,
        this.scope.perhaps(() => this.node(body, frame)),
      );
    return output;
  }

  private pipeline({ commands }: Pipeline, frame: Frame): Data {
    if (commands.length === 1) return this.node(commands[0]!, frame);
    let { stdin } = frame;
    for (const command of commands) {
      const stage = { ...frame, stdin, concurrent: true };
      stdin = this.scope.isolated(() => this.node(command, stage));
    }
    return stdin ?? NOTHING;
  }

  private andOr({ commands, operators }: AndOr, outer: Frame): Data {
    const start = this.scope.cwd;
    const first = { ...outer, chain: { depth: outer.depth } };
    let output = this.node(commands[0]!, first);
    let frame = { ...first, conditional: true };
    this.scope.perhaps(() => {
      for (let index = 1; index < commands.length; index++) {
        const { cwd } = this.scope;
        const run = (): Data => this.node(commands[index]!, frame);
        const isFallback = operators[index - 1] === "||";
        if (isFallback) frame = { ...frame, chain: { depth: outer.depth } };
        output = concat(output, isFallback ? this.scope.perhaps(run) : run());
        // In `cd a || cd b` the first is the likely one. Any other `cd` counts, as it does in every branch.
        if (isFallback && cwd !== start && this.scope.cwd !== cwd) this.scope.moveTo(cwd);
      }
    });
    return output;
  }

  private loop(node: For | Select, frame: Frame): Data {
    const range = rangeIn(frame, node);
    const listed = node.wordlist?.flatMap((word) => expandWord(this, word, frame)) ?? this.scope.get("@");
    const values = listed?.length ? listed : [unknownData()];
    const cost = (node.body.end - node.body.pos) * 4;
    let output = NOTHING;
    for (const [round, value] of values.entries()) {
      if (round > 0 && !this.afford(cost, range)) break;
      this.scope.set(node.name.value, [value]);
      output = concat(output, this.branches([node.body], frame));
    }
    return output;
  }
}
