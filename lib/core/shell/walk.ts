import {
  type AndOr,
  type For,
  type ParsedScript,
  type Pipeline,
  type Select,
  type Statement,
  type SyntaxNode,
} from "unbash";
import { callFunction, functionKey } from "./builtins";
import { type Arg, concat, type Data, isKnown, NOTHING, ORIGIN, type Range, unknownData } from "./data";
import { expandSingle, expandWord, walkSubstitutions } from "./expand";
import { EFFORT_LIMIT, Exhausted, Machine } from "./machine";
import { overlongStart } from "./overlong";
import { parseShell } from "./parse";
import { withRedirects } from "./redirects";
import { runWords, walkSimple } from "./simple";
import { type Frame, type Observer, rangeIn } from "./step";

/** A script that cannot be followed to its end is still followed this far, to say what it starts with. */
const EFFORT_WHEN_OVERLONG = EFFORT_LIMIT / 20;

/** Goes through a script as the shell would, without running it, and takes every branch. */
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
    for (const defined of this.functions) {
      if (!defined.called) callFunction(this, defined, undefined, defined.frame);
    }
  }

  script(code: Data, outer: Frame): Data {
    const enclosing = code.range ?? outer.enclosing;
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
      case "Pipeline":
        return this.pipeline(node, frame);
      case "AndOr":
        return this.andOr(node, frame);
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
        this.functions.push({ body: node.body, frame: defined, size, called: false, running: false });
        return NOTHING;
      }
      case "TestCommand":
      case "ArithmeticCommand":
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
    const start = overlongStart(text);
    if (!start) return parseShell(text);
    this.isCut = true;
    this.effort = Math.max(this.effort, EFFORT_LIMIT - EFFORT_WHEN_OVERLONG);
    this.list(start.commands, frame);
    throw new Exhausted();
  }

  private compound(node: SyntaxNode, frame: Frame): Data {
    switch (node.type) {
      case "BraceGroup":
        return this.node(node.body, frame);
      case "Subshell":
      case "Coproc":
        return this.scope.isolated(() => this.node(node.body, frame));
      case "If": {
        this.node(node.clause, frame);
        const rest = node.elif.flatMap(({ clause, then }) => [clause, then]);
        return this.branches([node.then, ...rest, ...(node.else ? [node.else] : [])], frame);
      }
      case "While":
        this.node(node.clause, frame);
        return this.branches([node.body], frame);
      case "For":
      case "Select":
        return this.loop(node, frame);
      case "ArithmeticFor":
        for (const part of [node.initialize, node.test, node.update]) {
          if (part) walkSubstitutions(this, part, frame);
        }
        return this.branches([node.body], frame);
      case "Case":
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

  private list(statements: readonly Statement[], frame: Frame): Data {
    let output = NOTHING;
    for (const { command, background } of statements) {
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
