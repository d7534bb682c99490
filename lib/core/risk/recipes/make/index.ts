import { posix } from "node:path";
import { derive, isKnown, UNKNOWN, wordsOf } from "../../../shell/data";
import { grammar, Options } from "../../../shell/options";
import { isSwitch } from "../../../shell/parameters";
import type { Call } from "../../commands/call";
import { globMatches } from "../../paths/glob";
import {
  exportVariable,
  inFolder,
  type ProjectFile,
  readFile,
  readFirst,
  type Recipes,
  resolve,
  runLine,
} from "../project";
import { type Line, Makefile, type Rule } from "./makefile";
import { checksSwitch, type Locals, simple, stemOf } from "./variables";

const MAKE = grammar("-C --directory -f --file --makefile -I --include-dir -o -W --eval -E");
/** What a make hands to the makes that it starts. */
const INHERITED = "make flags";
/** A rule for many files runs the same commands on each. */
const FILES_OF_ONE_RULE = 3;

const LISTS_COMMENTS = /\b(?:awk|[ef]?grep|sed|perl)\b[^]{0,400}?#|_HELP|HELP_/;
const IS_SET = /(?:-[zn]|test|\[) +["']?\$[({](\w+)[)}]["']? *(?:[\];|&]|!?=+ *(?:""|''))/g;

/** Runs the recipes of some goals and of all that they need, as if everything were out of date. */
class Build {
  private readonly made = new Set<string>();
  private readonly uses = new Map<Line[], number>();
  /** A check of a switch has failed. */
  private isStopped = false;
  private readonly phony: Set<string>;
  private readonly patterns: [string, Rule][];

  constructor(
    private readonly call: Call,
    private readonly makefile: Makefile,
    private readonly isDryRun: boolean,
    /** It was told to ignore errors. */
    private readonly goesOn: boolean,
    /** The lines that have been judged. */
    private readonly judged: Set<string>,
  ) {
    const { rules } = makefile;
    this.phony = new Set(rules.get(".PHONY")?.flatMap(({ prerequisites }) => prerequisites));
    this.patterns = [...rules]
      .flatMap(([target, list]) =>
        target.includes("%") ? list.map((rule): [string, Rule] => [target, rule]) : [],
      )
      .filter(([, { recipe }]) => recipe.length > 0)
      .sort(([a], [b]) => b.length - a.length);
  }

  make(target: string, inherited: Locals, depth = 0): void {
    if (this.isStopped || this.made.has(target) || !isKnown(target) || depth > 40) return;
    this.made.add(target);
    const { makefile } = this;
    this.call.inspector.machine.spend(0.25 + (makefile.targetSettings.length + this.patterns.length) / 128);
    const locals = new Map(inherited);
    for (const [pattern, line] of makefile.targetSettings)
      if (stemOf(pattern, target) !== undefined) makefile.assign(line, locals);
    const rules = this.rulesFor(target, depth === 0).map(({ prerequisites, recipe, pattern }) => {
      const stem = pattern === undefined ? "" : (stemOf(pattern, target) ?? "");
      return {
        recipe,
        stem,
        needs: prerequisites.map((each) => each.replace("%", () => stem).replace(/^\.\//, "")),
      };
    });
    const needs = rules.flatMap((rule) => rule.needs);
    for (const each of needs) this.make(each, locals, depth + 1);
    if (depth > 0 && rules.some(({ recipe }) => recipe.length > 0) && this.isFetched(target)) return;
    for (const rule of rules.filter(({ recipe }) => recipe.length > 0)) {
      const uses = this.uses.get(rule.recipe) ?? 0;
      if (uses >= FILES_OF_ONE_RULE && /[./]/.test(target) && depth > 0 && !this.phony.has(target)) continue;
      this.uses.set(rule.recipe, uses + 1);
      const all = needs.join(" ");
      for (const [name, value] of Object.entries({
        "@": target,
        "<": rule.needs[0] ?? needs[0] ?? "",
        "^": all,
        "+": all,
        "?": all,
        "*": rule.stem,
      })) {
        const [folder, file] = [posix.dirname, posix.basename].map((part) =>
          simple(
            wordsOf(value)
              .slice(0, 50)
              .map((word) => part(word))
              .join(" "),
          ),
        );
        locals.set(name, simple(value)).set(`${name}D`, folder!).set(`${name}F`, file!);
      }
      this.run(rule.recipe, locals);
    }
  }

  /** A file that is there and is made from no other, such as a tool that was downloaded once, is not made again. */
  private isFetched(target: string): boolean {
    const { call, makefile } = this;
    const { observer, disk } = call.inspector.machine;
    const isLeaf = makefile.rules.get(target)?.every(({ isOrderOnly }) => isOrderOnly);
    if (!isLeaf || this.phony.has(target) || disk.mayHaveLost || call.has("-B", "--always-make"))
      return false;
    return target.includes("/") && !!observer.matches?.(resolve(call, target))?.length;
  }

  private rulesFor(target: string, isGoal: boolean): Rule[] {
    const own = this.makefile.rules.get(target) ?? [];
    if (this.phony.has(target) || own.some(({ recipe }) => recipe.length > 0)) return own;
    // A pattern that fits anything is there for goals, and one that lengthens a name would never end.
    const [, implicit] =
      this.patterns.find(
        ([pattern]) => (isGoal || pattern !== "%") && target.length < 300 && stemOf(pattern, target),
      ) ?? [];
    return implicit
      ? [implicit, ...own]
      : isGoal && own.length === 0
        ? (this.makefile.rules.get(".DEFAULT") ?? [])
        : own;
  }

  private run(recipe: Line[], locals: Locals): void {
    const { call, makefile } = this;
    const { variables, rules } = makefile;
    const lines = recipe.flatMap(({ text, range, isGuard = false, isOptional }) => {
      variables.range = range;
      const { errors } = variables;
      // A line that asks whether a variable is set expects the environment to give it.
      const given = new Map(locals);
      for (const [, name] of text.matchAll(IS_SET))
        if (!isSwitch(name!) && !variables.lookUp(name!, locals)) given.set(name!, simple(UNKNOWN));
      // A help target searches the Makefiles for comments, which shows nothing of an included `.env`.
      if (LISTS_COMMENTS.test(text)) given.set("MAKEFILE_LIST", simple(makefile.withoutSecrets.join(" ")));
      const commands = variables.expand(text, given).split(/(?<!\\)\n/);
      const guards = isGuard || checksSwitch(text.split(/\$\(error|echo /, 1)[0]!);
      this.isStopped ||= guards && variables.errors > errors;
      if (this.isDryRun && !/^[\s@-]*\+|\$[({]MAKE[)}]/.test(text)) return [];
      return commands.map((command) => ({
        text: command.replace(/^[\s@+-]+/, ""),
        range,
        isOptional,
        isGuard: guards && !/^[\s@+]*-/.test(command),
      }));
    });
    if (lines.length === 0 || this.isStopped) return;
    call.inspector.machine.scope.isolated(() => {
      const all = makefile.exportsAll || rules.has(".EXPORT_ALL_VARIABLES");
      const names = [...(all ? variables.values.keys() : []), ...makefile.exported].filter(
        (name) => /^\w+$/.test(name) && name !== "SHELL",
      );
      const environment = names.flatMap((name) => {
        const isOwn = locals.has(name) || variables.values.has(name);
        return isOwn ? [[name, variables.valueOf(name, locals)] as const] : [];
      });
      for (const [name, value] of environment) exportVariable(call, name, value);
      const whole: Line = { text: lines.map(({ text }) => text).join("\n"), range: lines[0]!.range };
      for (const { text, range, isGuard, isOptional } of rules.has(".ONESHELL") ? [whole] : lines) {
        const key = `${text}\0${isOptional}\0${environment.join()}`;
        if (this.judged.has(key) && !isGuard) continue;
        this.judged.add(key);
        runLine(call, text, range, { isOptional });
        this.isStopped =
          isGuard === true &&
          text !== "" &&
          call.inspector.machine.scope.outcome.ok === false &&
          !this.goesOn;
        if (this.isStopped) return;
      }
    });
  }
}

function build(call: Call, files: [string, ProjectFile][], options: Options): void {
  const { machine } = call.inspector;
  const words = options.operands.filter(({ value }) => !/^\d+$/.test(value));
  const settings = words.filter(({ value }) => value.includes("="));
  const goals = words.filter(({ value }) => !value.includes("=")).map(({ value }) => value);
  const isDryRun = options.has(
    "-n",
    "--dry-run",
    "--just-print",
    "--recon",
    "-q",
    "--question",
    "-t",
    "--touch",
  );
  machine.scope.set(INHERITED, [...settings, ...(isDryRun ? [derive(call.step.name, "-n")] : [])]);
  if (goals.includes(UNKNOWN)) machine.observer.problem("unknown_code", call.step.range, 0);

  const [printed, judged] = [new Map<string, string>(), new Set<string>()];
  // Where a condition cannot be decided, the Makefile is read both ways.
  for (const doubtsHold of [true, false]) {
    const makefile = new Makefile(call, doubtsHold, printed);
    const { variables } = makefile;
    variables.values.set("MAKECMDGOALS", simple(goals.join(" ")));
    for (const { value } of settings) makefile.assign(`export ${value}`);
    for (const variable of variables.values.values()) variable.isFromCommandLine = true;
    for (const [name, file] of files) makefile.read(file, name);
    const first = variables.valueOf(".DEFAULT_GOAL").trim() || makefile.firstTarget;
    const run = new Build(
      call,
      makefile,
      isDryRun,
      options.has("-i", "--ignore-errors", "-k", "--keep-going"),
      judged,
    );
    for (const name of makefile.missing) run.make(name, new Map(), 1);
    const wanted = (goals.length > 0 ? goals : first ? [first] : []).flatMap((goal) =>
      isKnown(goal)
        ? goal.replace(/^\.\//, "")
        : [...makefile.rules.keys()].filter((target) => globMatches(goal, target)),
    );
    for (const goal of makefile.isRefused ? [] : wanted) run.make(goal, new Map());
    if (!variables.metDoubt) return;
  }
}

export const make: Recipes = (call) => {
  const inherited =
    call.inspector.machine.scope.get(INHERITED)?.map((word) => derive(word, word.value)) ?? [];
  const options = new Options([...inherited, ...call.args], MAKE);
  if (options.has("-v", "--version", "-h", "--help")) return false;
  const folder = options
    .values("-C", "--directory")
    .reduce((from, { value }) => posix.resolve(from, value), resolve(call, "."));
  return inFolder(call, folder, () => {
    const named = options
      .values("-f", "--file", "--makefile")
      .map(({ value }) => [value, readFile(call, value)] as const);
    const usual =
      named.length > 0 ? undefined : readFirst(call, ".", ["GNUmakefile", "makefile", "Makefile"]);
    const files = [...named, [posix.basename(usual?.path ?? ""), usual] as const].flatMap(
      ([name, file]): [string, ProjectFile][] =>
        file && file.data.source?.reduced !== "generated" ? [[name, file]] : [],
    );
    if (files.length > 0) build(call, files, options);
    return files.length > 0;
  });
};
