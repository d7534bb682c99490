// Reads a Makefile into its variables and rules.
import { isKnown, type Range, UNKNOWN, wordsOf } from "../../../shell/data";
import { runScript } from "../../../shell/files/run";
import type { Call } from "../../commands/call";
import { listed, type ProjectFile, readFile } from "../project";
import {
  checksSwitch,
  closeOf,
  findOutside,
  type Locals,
  simple,
  type Variable,
  Variables,
} from "./variables";

export interface Line {
  text: string;
  range: Range;
  /** It is there only under a condition about a switch, which is sure to hold. */
  isGuard?: boolean;
  /** It is there only under a condition that cannot be decided. */
  isOptional?: boolean;
}

export interface Rule {
  prerequisites: string[];
  recipe: Line[];
  /** The pattern that gives the stem. */
  pattern?: string;
  /** None of its prerequisites can make it out of date. */
  isOrderOnly: boolean;
}

interface Conditional {
  /** Whether this arm is read: `unsure` ones are, but only one of them sets the variables. */
  arm: "taken" | "skipped" | "unsure" | "passed over";
  /** An earlier arm was sure to be taken. */
  isSettled: boolean;
  hasSetter: boolean;
  checksSwitch: boolean;
}

const MOST_INCLUDES = 200;
const ASSIGNMENT = /^((?:(?:export|override|private)[ \t]+)*)([^\s:#=]+?)[ \t]*(:{0,3}|[?+!])=[ \t]*([^]*)$/;
const DEFINE = /^((?:(?:export|override)[ \t]+)*)define[ \t]+(\S+?)[ \t]*(?:(:{0,3}|[?+!])=)?[ \t]*$/;
const CONDITIONAL = /^(else\b[ \t]*)?(?:(ifn?(?:eq|def))\b[ \t]*([^]*))?$/;
const LOGICAL_LINE = /(?:\\[^]|[^\\\n])*\\?(?:\n|$)/g;

const unfolded = (text: string): string => text.replace(/[ \t]{0,64}\\\n[ \t]*/g, " ");

function withoutComment(text: string): string {
  let at = findOutside(text, "#");
  while (text[at - 1] === "\\") at = findOutside(text, "#", at + 1);
  return (at < 0 ? text : text.slice(0, at)).replaceAll("\\#", "#").trim();
}

export class Makefile {
  readonly variables: Variables;
  readonly rules = new Map<string, Rule[]>();
  /** `target: NAME = value` lines, by target or pattern. */
  readonly targetSettings: [target: string, assignment: string][] = [];
  readonly exported = new Set<string>();
  exportsAll = false;
  firstTarget: string | undefined;
  /** The files that were read, less those of secrets. */
  readonly withoutSecrets: string[] = [];
  /** Included files that are not there, which Make would first try to make. */
  readonly missing: string[] = [];
  /** A check of a switch has ended Make before any recipe. */
  isRefused = false;
  private includes = 0;

  constructor(
    private readonly call: Call,
    doubtsHold: boolean,
    printed: Map<string, string>,
  ) {
    this.variables = new Variables(call, doubtsHold, printed, (text, locals) => {
      const { range } = this.variables;
      this.readText(text, () => range, locals);
    });
  }

  read(file: ProjectFile, name: string): void {
    const { values } = this.variables;
    values.set("MAKEFILE_LIST", simple(`${values.get("MAKEFILE_LIST")?.value ?? ""} ${name}`.trim()));
    if (file.data.source?.reduced !== "secrets") {
      this.withoutSecrets.push(name);
      return this.readText(file.text, file.at);
    }
    // Only its names and commands were sent, written as shell.
    const { inspector, step } = this.call;
    runScript(
      inspector.machine,
      file.data,
      { ...step.frame, enclosing: step.range },
      { name, isSourced: true },
    );
    for (const [, variable] of file.text.matchAll(/(\w+)=/g))
      if (!values.get(variable!)?.isFromCommandLine) values.delete(variable!);
  }

  /** Makes an assignment, among `into` if it is for one target. Returns whether the line is one. */
  assign(line: string, into?: Map<string, Variable>, locals: Locals | undefined = into): boolean {
    const reference = line.search(/\$[({]/);
    const sign = findOutside(line, ":=");
    // A computed name may hold spaces and signs of its own.
    const named =
      reference >= 0 && reference < sign
        ? this.variables.expand(line.slice(0, sign), locals) + line.slice(sign)
        : line;
    const [, modifiers, name, operator, value] = ASSIGNMENT.exec(named) ?? [];
    if (name) this.set(modifiers!, name, operator!, value!, into, locals);
    return name !== undefined;
  }

  private set(
    modifiers: string,
    name: string,
    operator: string,
    text: string,
    into?: Map<string, Variable>,
    locals?: Locals,
  ): void {
    const { variables } = this;
    const old = variables.lookUp(name, into);
    if (modifiers.includes("export")) this.exported.add(name);
    if ((old?.isFromCommandLine && !modifiers.includes("override")) || (old && operator === "?")) return;
    const isSimple = operator === "+" ? (old?.isSimple ?? false) : /[:!]/.test(operator);
    const expanded = isSimple ? variables.expand(text, locals) : text;
    const value =
      operator === "!"
        ? variables.shell(expanded)
        : operator === "+" && old?.value
          ? `${old.value} ${expanded}`
          : expanded;
    // As in `TOKEN ?=`, which only says that the environment gives it.
    if (operator !== "?" || value || isKnown(variables.valueOf(name)))
      (into ?? variables.values).set(name, { value, isSimple });
  }

  private test(keyword: string, written: string, locals?: Locals): boolean | undefined {
    const expand = (text = ""): string => this.variables.expand(text, locals).trim();
    let sides: string[];
    if (keyword.endsWith("def")) {
      const name = expand(written);
      sides = [this.variables.lookUp(name, locals)?.value ?? this.variables.valueOf(name), ""];
    } else if (written.startsWith("(")) {
      const inside = written.slice(1, closeOf(written, 0));
      const comma = findOutside(inside, ",");
      sides = [expand(inside.slice(0, comma)), expand(inside.slice(comma + 1))];
    } else
      sides = [...written.matchAll(/"([^"]*)"|'([^']*)'/g)].map(([, double, single]) =>
        expand(double ?? single),
      );
    if (sides.some((side) => side.includes(UNKNOWN) || side.includes("*"))) return undefined;
    return (sides[0] === sides[1]) === (keyword === "ifeq" || keyword === "ifndef");
  }

  private enterArm(conditional: Conditional, truth: boolean | undefined): void {
    const { variables } = this;
    if (conditional.isSettled || truth === false) return void (conditional.arm = "skipped");
    variables.metDoubt ||= truth === undefined;
    const sets = !conditional.hasSetter && (truth ?? variables.doubtsHold);
    conditional.arm = !sets ? "passed over" : truth ? "taken" : "unsure";
    conditional.hasSetter ||= sets;
    conditional.isSettled = truth === true;
  }

  private readText(text: string, at: (offset: number) => Range, locals?: Locals): void {
    const { variables } = this;
    const open: Conditional[] = [];
    const lines = [...text.matchAll(LOGICAL_LINE)];
    let recipe: Line[] | undefined;
    for (let index = 0; index < lines.length; index++) {
      const { 0: whole, index: offset } = lines[index]!;
      const raw = whole.replace(/\n$/, "");
      const isSkipped = open.some(({ arm }) => arm === "skipped");
      const prefix = variables.values.get(".RECIPEPREFIX")?.value[0] ?? "\t";
      this.call.inspector.machine.spend(0.25);
      if (recipe && raw.startsWith(prefix)) {
        const isOptional = open.some(({ arm }) => arm !== "taken");
        const isGuard = open.at(-1)?.checksSwitch && !isOptional;
        if (!isSkipped)
          recipe.push({
            text: raw.slice(1).replaceAll(`\\\n${prefix}`, "\\\n"),
            range: at(offset),
            isGuard,
            isOptional,
          });
        continue;
      }
      const line = withoutComment(unfolded(raw));
      if (!line) continue;
      variables.range = at(offset);
      const [, isElse, keyword, condition] = CONDITIONAL.exec(line) ?? [];
      const [, modifiers, defined, operator = ""] = DEFINE.exec(line) ?? [];
      const body: string[] = [];
      for (let depth = 1; defined && ++index < lines.length; body.push(unfolded(lines[index]![0]))) {
        depth += Number(/^ *define\s/.test(lines[index]![0])) - Number(/^\s*endef\b/.test(lines[index]![0]));
        if (depth === 0) break;
      }
      if (line === "endif") open.pop();
      else if (isElse !== undefined || keyword) {
        if (isElse === undefined)
          open.push({
            arm: "skipped",
            isSettled: isSkipped,
            hasSetter: false,
            checksSwitch: checksSwitch(line),
          });
        const conditional = open.at(-1);
        if (conditional)
          this.enterArm(
            conditional,
            keyword && !conditional.isSettled ? this.test(keyword, condition!, locals) : true,
          );
      } else if (!isSkipped) {
        // An arm that is passed over this time still shows its rules, and what its lines would run.
        const into = open.some(({ arm }) => arm === "passed over") ? new Map<string, Variable>() : undefined;
        const { errors } = variables;
        recipe = undefined;
        if (defined)
          this.set(
            modifiers!,
            variables.expand(defined, locals),
            operator,
            body.join("").replace(/\n$/, ""),
            into,
            locals,
          );
        else if (!this.assign(line, into, locals) && !this.directive(line, locals))
          recipe = this.rule(line, raw, locals);
        const isSure = open.every(({ arm }) => arm === "taken");
        if (variables.errors > errors && isSure)
          this.isRefused ||=
            checksSwitch(line.split("$(error", 1)[0]!) || (open.at(-1)?.checksSwitch ?? false);
      }
    }
  }

  private directive(line: string, locals?: Locals): boolean {
    const [, keyword, rest = ""] =
      /^([-s]?include|export|unexport|undefine|vpath)(?:[ \t]+([^]*)|$)/.exec(line) ?? [];
    if (!keyword || rest.startsWith(":")) return false;
    const words = wordsOf(this.variables.expand(rest, locals));
    if (keyword === "export") {
      this.exportsAll ||= rest === "";
      for (const name of words) this.exported.add(name);
    }
    // Compilers write the `.d` files, which only list headers.
    for (const word of keyword.endsWith("include")
      ? words.filter((each) => isKnown(each) && !/\.(?:d|Po)$/.test(each))
      : []) {
      for (const name of word.includes("*") ? listed(this.call, word) : [word]) {
        if (++this.includes > MOST_INCLUDES) this.call.inspector.machine.spend(Infinity);
        const file = readFile(this.call, name);
        if (file) this.read(file, name);
        else this.missing.push(name);
      }
    }
    return true;
  }

  /** Returns the list that the rule's recipe goes into. */
  private rule(line: string, raw: string, locals?: Locals): Line[] | undefined {
    const { variables } = this;
    const { range } = variables;
    const colon = findOutside(line, ":");
    const head = variables.expand(colon < 0 ? line : line.slice(0, colon), locals);
    if (colon < 0) return head.includes(":") ? this.rule(head.replaceAll("$", "$$$$"), "") : undefined;
    const targets = wordsOf(head.replace(/&$/, "")).map((target) => target.replace(/^\.\//, ""));
    const rest = line
      .slice(colon + 1)
      .replace(/^:/, "")
      .trim();
    const semicolon = findOutside(rest, ";");
    const needs = semicolon < 0 ? rest : rest.slice(0, semicolon);
    if (findOutside(needs, "=") >= 0) {
      for (const target of targets) this.targetSettings.push([target, rest]);
      return undefined;
    }
    const [first, second] = variables.expand(needs, locals).split(":", 2) as [string, string?];
    const recipe = semicolon < 0 ? [] : [{ text: raw.slice(findOutside(raw, ";") + 1), range }];
    const prerequisites = wordsOf((second ?? first).replace("|", " "));
    const isOrderOnly = /^\s*(?:\||$)/.test(first);
    for (const target of targets) {
      const pattern = second === undefined ? (target.includes("%") ? target : undefined) : first.trim();
      this.rules.set(target, [
        ...(this.rules.get(target) ?? []),
        { prerequisites, recipe, pattern, isOrderOnly },
      ]);
      if (!/^\.[^/]*$|%/.test(target)) this.firstTarget ??= target;
    }
    this.call.inspector.machine.spend(targets.length / 8);
    return recipe;
  }
}
