import {
  type Arg,
  baseName,
  byName,
  cite,
  type Data,
  derive,
  NOTHING,
  ORIGIN,
  type Range,
  UNKNOWN,
  unknownData,
} from "../../../shell/data";
import type { Machine } from "../../../shell/machine";
import type { Frame, Step } from "../../../shell/step";
import { capitalised } from "../../../text/words";
import { type Dialect, GROUP, parseWindows, type Statement, type Word } from "./syntax";

/** A path as WSL sees it. */
export const posixPath = (path: string): string =>
  path.replaceAll("\\", "/").replace(/^([a-z]):\/?/i, (_, drive: string) => `/mnt/${drive.toLowerCase()}/`);

/** Built-in names, by the program whose record says what they do. */
const ALIASES: Record<Dialect, ReadonlyMap<string, string>> = {
  cmd: byName({
    rmdir: "rd",
    erase: "del",
    type: "get-content",
    copy: "copy-item",
    "move ren rename": "move-item",
    "chdir pushd": "cd",
  }),
  powershell: byName({
    "rm ri del erase rd rmdir": "remove-item",
    "cat gc type": "get-content",
    "cp copy cpi": "copy-item",
    "mv move mi ren rni rename-item": "move-item",
    "kill spps": "stop-process",
    "curl wget iwr irm invoke-restmethod": "invoke-webrequest",
    "set-location sl chdir push-location pushd": "cd",
    "start saps": "start-process",
  }),
};

/** They only look, print or steer the script. */
const QUIET: Record<Dialect, RegExp> = {
  cmd: /^(?:echo\.?|dir|set|setlocal|endlocal|ver|vol|cls|title|pause|goto|exit|shift|popd|path|chcp|color|if|for|else)$/,
  powershell:
    /^(?:(?:get|test|select|where|foreach|sort|group|measure|compare|convert\w*|write|read|join|split|resolve|find|show|wait|import)-\w+|format-(?!volume)\w+|out-(?!file)\w+|\w+-(?:variable|alias|strictmode|host|object|member|sleep|location|clipboard|transcript|job|psdebug|psreadline\w+)|remove-module|invoke-command|ls|dir|gci|gi|gps|ps|gsv|pwd|echo|cls|select|where|sort|measure|f[tlw]|[%?]|if|else|elseif|foreach|for|while|do|switch|try|catch|finally|function|param|return|exit|throw|break|continue|begin|process|end)$/,
};

const KNOWN_FOLDERS = byName({
  "temp tmp": "/tmp",
  "windir systemroot": "/mnt/c/Windows",
  systemdrive: "/mnt/c",
});
const VARIABLE: Record<Dialect, RegExp> = {
  cmd: /%(\w+)(?::[^%]*)?%|%%?~?\w+|%\*|!(\w+)!/g,
  powershell: /\$\{?(?:\w+:)?(\w+)\}?/g,
};
const DOT_NET_DELETE = new RegExp(String.raw`(?:\.|::)(?:Delete\w*|Kill)${GROUP}`, "i");
const DOT_NET_DOWNLOAD = new RegExp(String.raw`\.Download(?:String|Data)${GROUP}`, "i");

/** Where the command starts in a line of `cmd.exe`, after any `if`, `for`, `call` or `start`. */
function afterCondition(words: Word[]): number {
  const texts = words.slice(0, 64).map(({ text }) => text.toLowerCase().replace(/^@/, ""));
  const is = (at: number, pattern: RegExp): boolean => at < texts.length && pattern.test(texts[at]!);
  for (let at = 0; ; at++) {
    if (is(at, /^for$/) && texts.includes("do", at)) at = texts.indexOf("do", at);
    else if (is(at, /^if$/)) {
      while (is(at + 1, /^(?:not|\/i)$/)) at++;
      at += is(at + 1, /^(?:exist|defined|errorlevel)$/)
        ? 2
        : is(at + 2, /^(?:==|equ|neq|lss|leq|gtr|geq)$/)
          ? 3
          : 1;
    } else if (!is(at, at === 0 ? /^(?:call|start)$/ : /^(?:call|start|\/\w+|)$/)) return at;
  }
}

/** Follows a script for `cmd.exe` or PowerShell, and hands each command in it to the rules. */
class WindowsRun {
  private readonly variables = new Map<string, Data>();

  constructor(
    private readonly machine: Machine,
    private readonly frame: Frame,
    private readonly dialect: Dialect,
    private readonly code: Data,
  ) {}

  block(statements: Statement[]): Data {
    let output = NOTHING;
    for (const statement of statements)
      output = this.statement(statement, statement.isPiped ? output : undefined);
    return output;
  }

  private argument({ text, isLiteral, groups }: Word, range: Range): Arg {
    let origin = DOT_NET_DOWNLOAD.test(text) ? ORIGIN.download | ORIGIN.untrustedHost : 0;
    for (const group of groups) origin |= this.block(group).origin;
    const expand = (_: string, ...[first, second]: unknown[]): string => {
      const name = String(first ?? second).toLowerCase();
      const known = this.variables.get(name);
      origin |= known?.origin ?? 0;
      if (known && !this.machine.afford(known.value.length, range)) return UNKNOWN;
      return (
        known?.value ??
        KNOWN_FOLDERS.get(name) ??
        (/^(?:home|userprofile)$/.test(name) ? this.machine.home : UNKNOWN)
      );
    };
    const value = (isLiteral ? text : text.replace(VARIABLE[this.dialect], expand)).replaceAll(
      GROUP,
      UNKNOWN,
    );
    return { value, text: text.replaceAll(GROUP, "(…)"), origin, range };
  }

  private statement({ words, outputs, assigned, offset }: Statement, stdin: Data | undefined): Data {
    const { machine, dialect, code } = this;
    const range = code.source ? cite(this.frame.enclosing, code.source, offset) : this.frame.enclosing;
    const frame = { ...this.frame, stdin, enclosing: range };
    machine.spend(1 + words.length);
    const all = words.map((word) => this.argument(word, range));
    for (const file of outputs.map((word) => this.argument(word, range)))
      if (!/^(?:nul|\$null)$/i.test(file.text))
        machine.observer.redirect("write", derive(file, posixPath(file.value)), machine.site(frame, range));
    if (dialect === "powershell" && words.some(({ text }) => DOT_NET_DELETE.test(text)))
      machine.command([derive(all[0]!, ".delete()")], frame, range);

    const start = dialect === "cmd" ? afterCondition(words) : Number(/^[&.]$/.test(words[0]?.text ?? ""));
    const [name, ...args] = all.slice(start);
    if (!name) return NOTHING;
    const setting =
      dialect === "cmd" && /^@?set$/i.test(name.value)
        ? /^(\w+)=(.*)/.exec(args.map(({ value }) => value).join(" "))
        : null;
    if (setting) this.variables.set(setting[1]!.toLowerCase(), derive(name, setting[2]!));
    // Unless it is called with `&`, a string, a number, a variable or a type starts an expression.
    const { text, isQuoted } = words[start]!;
    const isValue =
      text.startsWith(GROUP) || (dialect === "powershell" && (isQuoted || /^[-$![]|^[\d.]+$/.test(text)));
    const output = isValue && (start === 0 || text === GROUP) ? name : this.run(name, args, frame, range);
    if (assigned) this.variables.set(assigned, output);
    return output;
  }

  private run(name: Arg, args: Arg[], frame: Frame, range: Range): Data {
    const { machine, dialect } = this;
    const path = posixPath(name.value.replace(/^@/, ""));
    const written = baseName(path).toLowerCase();
    const passedOn = args.reduce((origin, arg) => origin | arg.origin, frame.stdin?.origin ?? 0);
    if (/^(?:echo|write-output)$/.test(written) && args.length === 1) return args[0]!;
    if (QUIET[dialect].test(written) && written !== "get-content")
      return unknownData(passedOn | ORIGIN.localData);
    const program = ALIASES[dialect].get(written) ?? written;
    const step = { ...machine.site(frame, range), name: derive(name, path) };
    if (
      /\.(?:ps1|bat|cmd)$/.test(written) &&
      runWindowsFile(machine, step, written.endsWith("1") ? "powershell" : "cmd")
    )
      return unknownData();
    const spelled =
      dialect === "powershell" && /^\w+-\w+$/.test(program)
        ? program.split("-").map(capitalised).join("-")
        : program;
    const own =
      program === "cd"
        ? args
            .filter(({ value }) => !/^(?:\/d|-\w+)$/i.test(value))
            .map((arg) => derive(arg, posixPath(arg.value)))
        : args;
    return machine.command([derive(name, spelled), ...own], frame, range);
  }
}

type Site = Pick<Step, "frame" | "range" | "cwd" | "home">;

export function runWindows(
  machine: Machine,
  code: Data,
  dialect: Dialect,
  { frame: outer, range }: Site,
): void {
  if (code.origin & (ORIGIN.download | ORIGIN.decoded) || code.value.trim() === UNKNOWN)
    return machine.observer.problem("unknown_code", range, code.origin);
  const frame = machine.deeper(outer, range, { enclosing: range, stdin: undefined });
  if (!frame || !machine.afford(code.value.length, range)) return;
  machine.scope.isolated(() =>
    new WindowsRun(machine, frame, dialect, code).block(parseWindows(code.value, dialect)),
  );
}

/** Returns whether the file's text was there to follow. */
export function runWindowsFile(machine: Machine, site: Site & { name: Arg }, dialect: Dialect): boolean {
  const code = machine.load(site.name, site);
  if (code && code.origin & ORIGIN.download)
    machine.observer.problem("runs_downloaded_file", site.range, code.origin);
  else if (code) runWindows(machine, code, dialect, site);
  return code !== undefined;
}
