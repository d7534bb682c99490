import { ENV_FILE, isKnown, joinPath, type Range, UNKNOWN } from "../../../shell/data";
import { SHELL_NAMES, shebangOf } from "../../../shell/files/run";
import { grammar, Options } from "../../../shell/options";
import { programName } from "../../../shell/step";
import type { Call } from "../../commands/call";
import { exportVariable, inFolder, readFile, readNearest, type Recipes, resolve, runLine } from "../project";
import { type Context, Expressions } from "./expression";
import {
  type Justfile,
  JUSTFILE_NAMES,
  readJustfile,
  readModule,
  type Recipe,
  tokensFrom,
  unquoted,
  type Written,
} from "./justfile";

const JUST = grammar(
  "-f --justfile -d --working-directory -E --dotenv-path --dotenv-filename --shell --shell-arg --color",
  { ordered: true },
);
const ONLY_SHOWS =
  "-l --list -n --dry-run -s --show --summary --dump --variables --groups --fmt --init -e --edit --choose -h --help -V --version".split(
    " ",
  );

/** One reading of a command line. */
class Run {
  metDoubt = false;
  private readonly values = new Map<Written, string>();
  private readonly done = new Set<string>();

  constructor(
    private readonly call: Call,
    private readonly options: Options,
    private readonly overrides: Map<string, string>,
    private readonly doubtsHold: boolean,
    /** What each line and backtick printed, so that none is judged twice. */
    private readonly printed: Map<string, string>,
  ) {}

  /** Runs the first recipe that the words name, and returns the words that are left. */
  invoke(justfile: Justfile, words: string[]): string[] {
    const isDefault = ([, { attributes }]: [string, Recipe]): boolean => /\bdefault\b/.test(attributes);
    const first = words[0] ?? [...justfile.recipes].find(isDefault)?.[0] ?? justfile.first ?? "";
    if (!isKnown(first))
      this.call.inspector.machine.observer.problem("unknown_code", this.call.step.range, 0);
    const [name = "", ...path] = (justfile.aliases.get(first) ?? first).split("::");
    const inner = readModule(this.call, justfile, name);
    if (inner) return this.invoke(inner, [...path, ...words.slice(1)]);
    const recipe = justfile.recipes.get(name);
    if (!recipe) return [];
    const { settings, file } = justfile;
    const given = this.options.value("-d", "--working-directory")?.value;
    return inFolder(
      this.call,
      given === undefined ? file.folder : joinPath(this.call.step.cwd, given),
      () => {
        const { machine } = this.call.inspector;
        if (settings.has("working-directory"))
          machine.changeFolder(unquoted(settings.get("working-directory")![0]), file.at(0));
        const envFile =
          this.options.value("-E", "--dotenv-path", "--dotenv-filename")?.value ??
          unquoted((settings.get("dotenv-path") ?? settings.get("dotenv-filename"))?.[0]);
        if (envFile) machine.scope.setText(ENV_FILE, resolve(this.call, envFile));
        // Every assignment is evaluated, used or not.
        for (const [variable, { isExported, range }] of justfile.variables) {
          const value = this.contextOf(justfile, new Map(), range).variable(variable);
          if (isExported || isOn(justfile, "export")) exportVariable(this.call, variable, value);
        }
        return this.recipe(justfile, name, recipe, words.slice(1));
      },
    );
  }

  private contextOf(justfile: Justfile, parameters: Map<string, string>, range: Range): Context {
    return {
      call: this.call,
      justfile,
      doubt: () => ((this.metDoubt = true), this.doubtsHold),
      shell: (command, args) => this.line(command, range, args, true),
      variable: (name) => {
        const written = justfile.variables.get(name);
        const given = parameters.get(name) ?? this.overrides.get(name);
        if (given !== undefined || !written) return given ?? (/^[A-Z_]+$/.test(name) ? "" : UNKNOWN);
        if (!this.values.has(written)) {
          this.values.set(written, UNKNOWN);
          this.values.set(
            written,
            new Expressions(written.tokens, this.contextOf(justfile, new Map(), written.range)).expression(),
          );
        }
        return this.values.get(written)!;
      },
    };
  }

  private line(text: string, range: Range, args: string[], captured = false): string {
    const key = [range[2]?.offset, text, ...args, captured ? "" : [...this.done].at(-1)].join("\0");
    if (!this.printed.has(key))
      this.printed.set(key, runLine(this.call, text, range, { args, captured }).value.trim());
    return this.printed.get(key)!;
  }

  private recipe(justfile: Justfile, name: string, recipe: Recipe, words: string[]): string[] {
    const parameters = new Map<string, string>();
    const header = new Expressions(
      recipe.header.tokens,
      this.contextOf(justfile, parameters, recipe.header.range),
    );
    const [rest, args, exported]: string[][] = [[...words], [], []];
    while (header.next !== undefined && !header.take(":")) {
      const isList = header.take("+") ?? header.take("*");
      const isExported = header.take("$") ?? isOn(justfile, "export");
      const parameter = header.take()!;
      const given = rest!.splice(0, isList ? Infinity : 1);
      const fallback = header.take("=")
        ? [header.skipped(given.length > 0, () => header.value())]
        : isList
          ? []
          : [UNKNOWN];
      const values = given.length > 0 ? given : fallback;
      parameters.set(parameter, values.join(" "));
      args!.push(...values);
      if (isExported) exported!.push(parameter);
    }
    const key = [justfile.file.path, name, ...args!].join("\0");
    if (this.done.has(key)) return rest!;
    this.done.add(key);
    const dependencies = (): void => {
      while (header.next !== undefined && !header.take("&&")) {
        const words = header.take("(") ? [header.take() ?? "", ...header.list()] : [header.take()!];
        if (!this.options.has("--no-deps")) this.invoke(justfile, words);
      }
    };
    dependencies();
    const own = /working-directory \S (\S+)/.exec(recipe.attributes)?.[1];
    inFolder(
      this.call,
      recipe.attributes.includes("no-cd") ? this.call.step.cwd : own ? unquoted(own) : ".",
      () => {
        for (const parameter of exported!) exportVariable(this.call, parameter, parameters.get(parameter)!);
        const isPositional =
          isOn(justfile, "positional-arguments") || recipe.attributes.includes("positional-arguments");
        this.body(justfile, recipe, parameters, isPositional ? args! : []);
      },
    );
    dependencies();
    return rest!;
  }

  private body(
    justfile: Justfile,
    { lines: written, attributes }: Recipe,
    parameters: Map<string, string>,
    args: string[],
  ): void {
    const start = written.findIndex(({ text }) => text.trim());
    if (start < 0) return;
    const indent = /^\s*/.exec(written[start]!.text)![0].length;
    const lines = written.slice(start).map(({ text, range }) => ({
      range,
      text: text
        .slice(indent)
        .replace(/\{\{\{\{|\{\{(.{0,2000}?)\}\}(?!\})/g, (_, inside?: string) =>
          inside === undefined
            ? "{{"
            : new Expressions(
                tokensFrom(inside)[0],
                this.contextOf(justfile, parameters, range),
              ).expression(),
        ),
    }));
    const { text: first, range } = lines[0]!;
    const script = /\bscript\b(?: [(:] (\S+))?/.exec(attributes);
    if (!script && !first.startsWith("#!")) {
      let command = "";
      for (const [index, { text }] of lines.entries()) {
        command += command ? `\n${text}` : text.replace(/^[@-]{0,2}/, "");
        if (text.endsWith("\\") && !command.startsWith("#")) continue;
        this.line(command, lines[index - command.split("\n").length + 1]?.range ?? range, args);
        command = "";
      }
      return;
    }
    const value = lines.map(({ text }) => text).join("\n");
    const named = script?.[1] ?? justfile.settings.get("script-interpreter")?.[1];
    const program = programName(script && named ? unquoted(named) : shebangOf(first)[0]!);
    if (SHELL_NAMES.split(" ").includes(program)) return void this.line(value, range, args);
    this.call.inspector.machine.observer.foreignScript(
      program === "uv" ? "python" : program,
      { value, origin: 0, range },
      this.call.step,
    );
  }
}

function isOn({ settings }: Justfile, name: string): boolean {
  return settings.has(name) && settings.get(name)![0] !== "false";
}

export const just: Recipes = (call) => {
  const args = [...call.args];
  const overrides = new Map<string, string>();
  for (let at; (at = args.findIndex(({ value }) => value === "--set")) >= 0;) {
    const [, name, value] = args.splice(at, 3);
    overrides.set(name?.value ?? "", value?.value ?? "");
  }
  const options = new Options(args, JUST);
  if (options.has(...ONLY_SHOWS)) return true;
  const words = options.operands.map(({ value }) => value);
  for (let found; (found = /^([\w-]+)=(.*)/s.exec(words[0] ?? "")); words.shift())
    overrides.set(found[1]!, found[2]!);
  // `just web/build` runs `build` in that folder.
  const [, folder = ".", name] = /^(.*\/)(.*)$/.exec(words[0] ?? "") ?? [];
  if (name !== undefined) words.splice(0, 1, ...(name ? [name] : []));
  const named = options.value("-f", "--justfile");
  const file = named ? readFile(call, named.value) : readNearest(call, resolve(call, folder), JUSTFILE_NAMES);
  if (!file) return false;

  const justfile = readJustfile(call, file);
  const printed = new Map<string, string>();
  // Where a condition cannot be decided, the recipes are read both ways.
  for (const doubtsHold of [true, false]) {
    const run = new Run(call, options, overrides, doubtsHold, printed);
    for (let rest = run.invoke(justfile, words); rest.length > 0;) rest = run.invoke(justfile, rest);
    if (!run.metDoubt) break;
  }
  return true;
};
