import { posix } from "node:path";
import { quoted } from "../../../shell/branches/getopt";
import { expressionOf } from "../../../shell/branches/patterns";
import { isKnown, UNKNOWN } from "../../../shell/data";
import type { Call } from "../../commands/call";
import { resolve } from "../project";
import { type Justfile, unquoted } from "./justfile";

export interface Context {
  call: Call;
  justfile: Justfile;
  variable(name: string): string;
  /** Runs a backtick, and gives what it prints. */
  shell(command: string, args: string[]): string;
  /** Which way a condition that cannot be decided goes this time. */
  doubt(): boolean;
}

function callFunction(
  name: string,
  [first = "", second, third = ""]: string[],
  { call, justfile }: Context,
): string {
  switch (name.replace(/_dir$/, "_directory")) {
    case "env":
    case "env_var":
    case "env_var_or_default":
      return call.variable(first) ?? second ?? UNKNOWN;
    case "justfile_directory":
    case "source_directory":
      return justfile.file.folder;
    case "justfile":
    case "source_file":
      return justfile.file.path;
    case "invocation_directory":
    case "invocation_directory_native":
      return call.step.cwd;
    case "home_directory":
      return call.step.home;
    case "just_executable":
      return "just";
    case "os_family":
      return "unix";
    case "absolute_path":
    case "canonicalize":
      return resolve(call, first);
    case "parent_directory":
      return isKnown(first) ? posix.dirname(first) : UNKNOWN;
    case "file_name":
      return posix.basename(first);
    case "join":
      return posix.join(first, second ?? "", third);
    case "quote":
      return quoted(first);
    case "replace":
      return second ? first.split(second).join(third.slice(0, 256)) : first;
    case "lowercase":
      return first.toLowerCase();
    case "uppercase":
      return first.toUpperCase();
    case "trim":
    case "clean":
    case "require":
    case "which":
      return first.trim();
    case "error":
      return "";
    default:
      return UNKNOWN;
  }
}

/** Works through a list of tokens from the front. */
export class Expressions {
  private position = 0;
  /** Above zero in an arm that is not taken, whose backticks do not run. */
  private skipping = 0;

  constructor(
    private readonly tokens: string[],
    private readonly context: Context,
  ) {}

  get next(): string | undefined {
    return this.tokens[this.position];
  }

  take(wanted?: string): string | undefined {
    return wanted === undefined || this.next === wanted ? this.tokens[this.position++] : undefined;
  }

  skipped<T>(isSkipped: boolean, read: () => T): T {
    this.skipping += Number(isSkipped);
    const result = read();
    this.skipping -= Number(isSkipped);
    return result;
  }

  expression(): string {
    let value = this.next === "/" ? "" : this.value();
    while (/^(?:[+/]|&&|\|\|)$/.test(this.next ?? "")) {
      const [operator, right] = [this.take(), this.value()];
      value =
        operator === "&&"
          ? value && right
          : operator === "||"
            ? value || right
            : value + (operator === "/" ? "/" : "") + right;
    }
    this.context.call.inspector.machine.spend(0.25 + value.length / 256);
    return value;
  }

  /** Expressions up to a closing bracket. */
  list(): string[] {
    const values: string[] = [];
    while (this.next !== undefined && !this.take(")")) if (!this.take(",")) values.push(this.expression());
    return values;
  }

  value(): string {
    const { context } = this;
    const token = this.take() ?? "";
    const shell = (command: string, args: string[] = []): string =>
      this.skipping > 0 ? "" : context.shell(command, args);
    if (/^[xf]$/.test(token) && /^['"]/.test(this.next ?? ""))
      return this.value().replace(/\{\{.*?\}\}/g, UNKNOWN);
    if (/^['"]/.test(token)) return unquoted(token);
    if (token[0] === "`") return shell(unquoted(token));
    if (token === "(") return this.list()[0] ?? "";
    if (token === "if") return this.conditional();
    if (!this.take("(")) return this.skipping > 0 ? "" : context.variable(token);
    const args = this.list();
    return token === "shell" ? shell(args[0] ?? "", args.slice(1)) : callFunction(token, args, context);
  }

  private conditional(): string {
    const [left, operator = "", right] = [this.expression(), this.take(), this.expression()];
    const isAlike = operator.endsWith("~") ? expressionOf(right)?.matcher(left).find() : left === right;
    const holds =
      isKnown(left + right) && isAlike !== undefined
        ? isAlike === (operator[0] === "=")
        : this.context.doubt();
    const block = (): string => {
      if (!this.take("{")) return this.value();
      const value = this.expression();
      this.take("}");
      return value;
    };
    const yes = this.skipped(!holds, block);
    const no = this.take("else") ? this.skipped(holds, block) : "";
    return holds ? yes : no;
  }
}
