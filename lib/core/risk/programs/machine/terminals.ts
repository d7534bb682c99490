import { type Arg, type Data, derive, joinWords } from "../../../shell/data";
import { type Launcher, ordered, splitCommand } from "../../../shell/launchers/launch";
import type { Machine } from "../../../shell/machine";
import { grammar, Options } from "../../../shell/options";
import { parseShell } from "../../../shell/parse";
import type { Step } from "../../../shell/step";
import type { Programs } from "../program";

const ENTER = /^(?:Enter|KPEnter|C-[mj])$/;
const OTHER_KEY = /^(?:[CM]-.|Escape|B?Tab|BSpace|Space|Up|Down|Left|Right|Home|End|F\d+)$/;

function isShell({ value }: Data): boolean {
  const script = parseShell(value);
  return typeof script !== "string" && !script.errors?.length;
}

/** Keys may go to an editor or to another language's console, so only the lines that read as shell are judged as shell. */
function typed(keys: Arg[], step: Step, machine: Machine): Data[] {
  const words = keys.filter(({ value }) => !OTHER_KEY.test(value));
  const text = joinWords(
    words
      .filter((key, at) => at < words.length - 1 || !ENTER.test(key.value))
      .map((key) => (ENTER.test(key.value) ? derive(key, "\n") : key)),
  );
  if (!machine.afford(text.value.length, step.range)) return [];
  if (isShell(text)) return [text];
  const lines = text.value.split(/[\r\n]/).map((line) => derive(text, line.trim()));
  const calls = lines.filter((line) => /^[\w.; ]+\(.*\)$/.test(line.value) && !isShell(line));
  if (calls.length > 0)
    machine.observer.foreignScript("python", derive(text, calls.map(({ value }) => value).join("\n")), step);
  return lines.filter(isShell);
}

const TMUX = grammar("-t -s -n -c -L -S -f -x -y -e -F");

const tmux: Launcher = (step, machine) => {
  const [subcommand, ...rest] = new Options(step.args, TMUX).operands;
  if (!subcommand || rest.length === 0 || !/^(?:new|split|send|run|respawn)/.test(subcommand.value))
    return undefined;
  return {
    own: [subcommand],
    scripts: subcommand.value.startsWith("send") ? typed(rest, step, machine) : [joinWords(rest)],
  };
};

const SCREEN = ordered("-S -p -c -e -h -t -T -Logfile -r -x");

const screen: Launcher = (step, machine) => {
  const { own, command } = splitCommand(step.args, SCREEN);
  if (command.length === 0) return undefined;
  return command[0]!.value === "stuff"
    ? { own, scripts: typed(command.slice(1), step, machine) }
    : { own, commands: [command] };
};

export const TERMINALS: Programs = {
  tmux: {
    launcher: tmux,
    reads: "ls|list-*|has-session|has",
    examples: {
      discard_changes: [
        "tmux send-keys -t a 'git reset --hard' Enter",
        "tmux send-keys 'git reset --hard' Enter ')' Enter",
      ],
      passes: [
        "tmux send-keys -t a 'print(len(rows))' Enter",
        `tmux send-keys "it's done" Enter`,
        "tmux kill-session -t a",
      ],
    },
  },
  screen: { launcher: screen },
};
