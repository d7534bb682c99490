import { type Arg, type Data, derive, joinWords, ORIGIN, setOf, UNKNOWN, unknownData } from "../data";
import { readFind } from "../find";
import type { Machine } from "../machine";
import { grammar, Options } from "../options";
import type { Step } from "../step";
import { type Launcher, ordered, splitCommand } from "./launch";

/** The command once for each item, with the item in place of the placeholder. */
function forEach(command: Arg[], placeholder: string, items: Arg[], step: Step, machine: Machine): Arg[][] {
  const pieces = command.map(({ value }) => value.split(placeholder));
  const size = command.reduce((total, { value }) => total + value.length + 8, 0);
  const gaps = pieces.reduce((total, parts) => total + parts.length - 1, 0);
  const commands: Arg[][] = [];
  for (const item of items) {
    if (!machine.afford(size + gaps * item.value.length, step.range)) break;
    commands.push(
      command.map((word, index) => {
        if (word.value === placeholder) return { ...item, range: word.range, at: undefined };
        if (pieces[index]!.length === 1) return word;
        return { ...derive(word, pieces[index]!.join(item.value)), origin: word.origin | item.origin };
      }),
    );
  }
  return commands;
}

function itemsOf(input: Data | undefined, separator: RegExp, step: Step, machine: Machine): Arg[] {
  const affordable = input && machine.afford(input.value.length, step.range);
  const { value, origin } = affordable ? input : unknownData(input?.origin);
  return value
    .split(separator)
    .filter(Boolean)
    .map((item) => {
      const arg = derive({ value, origin, range: step.range }, item.replace(/^(["'])(.*)\1$/, "$2"));
      if (item.includes(UNKNOWN))
        arg.text = origin & ORIGIN.fileSearch ? `the files found in ${arg.text}` : "what is piped in";
      return arg;
    });
}

const XARGS = grammar(
  "-I -J -n -P -L -s -d -E -a -R -S --max-args --max-procs --delimiter --arg-file --max-chars",
  {
    ordered: true,
    attached: setOf("-i -l -e"),
  },
);

const xargs: Launcher = (step, machine) => {
  const { own, command: given, options } = splitCommand(step.args, XARGS);
  const command = given.length > 0 ? given : [derive(step.name, "echo")];
  const input = options.has("-a", "--arg-file") ? undefined : step.frame.stdin;
  const frame = { stdin: undefined };
  if (options.has("-I", "-J", "-i", "--replace")) {
    const placeholder = options.value("-I", "-J", "-i", "--replace")?.value || "{}";
    const items = itemsOf(input, /[\n\0]/, step, machine);
    return {
      own,
      frame,
      commands: items.length > 0 ? forEach(command, placeholder, items, step, machine) : [command],
    };
  }
  const separator = options.has("-0", "--null", "-d", "--delimiter") ? /[\n\0]/ : /[\s\0]/;
  const filled = command.concat(itemsOf(input, separator, step, machine));
  // With nothing to read, xargs runs the command as it stands.
  return { own, frame, commands: input ? [filled] : [filled, command] };
};

const PARALLEL = ordered("-j --jobs -P -n -N -a -S --sshlogin --colsep --delay --timeout --joblog");

const parallel: Launcher = (step, machine) => {
  const { own, command: words } = splitCommand(step.args, PARALLEL);
  const marker = words.findIndex(({ value }) => value.startsWith(":::"));
  const command = marker < 0 ? words : words.slice(0, marker);
  const items = marker < 0 ? itemsOf(step.frame.stdin, /\n/, step, machine) : words.slice(marker + 1);
  const template = command.some(({ value }) => value.includes("{}"))
    ? command
    : [...command, derive(step.name, "{}")];
  const scripts = forEach(template, "{}", items, step, machine).map(joinWords);
  return { own, scripts, frame: { stdin: undefined } };
};

const find: Launcher = (step, machine) => {
  if (!step.args.some(({ value }) => value.startsWith("-exec") || value.startsWith("-ok"))) return undefined;
  const { commands, found } = readFind(step.name, step.args);
  const inner = new Set(commands.flat());
  const launched: Arg[][] = [];
  for (const command of commands) {
    const each = forEach(command, "{}", found, step, machine);
    if (each.length === 0) break;
    for (const words of each) launched.push(words);
  }
  return { own: step.args.filter((arg) => !inner.has(arg)), commands: launched };
};

const FD = grammar("-e --extension -t --type -E --exclude -d --max-depth -S --size");

const fd: Launcher = (step, machine) => {
  const start = step.args.findIndex(({ value }) => /^(?:-[xX]|--exec(?:-batch)?)$/.test(value));
  if (start < 0) return undefined;
  const [own, command] = [step.args.slice(0, start), step.args.slice(start + 1)];
  const root = new Options(own, FD).operands[1]?.value ?? ".";
  const found = { ...derive(step.name, `${root}/${UNKNOWN}`), origin: ORIGIN.fileSearch };
  const placed = command.some(({ value }) => value.includes("{}"));
  return { own, commands: placed ? forEach(command, "{}", [found], step, machine) : [[...command, found]] };
};

/** Programs that run a command over a list. */
export const BATCHES: Record<string, Launcher> = { xargs, parallel, find, "fd fdfind": fd };
