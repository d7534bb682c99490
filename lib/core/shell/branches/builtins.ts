import { type Data, isSure, NOTHING, setOf, SOME_NUMBER, unknownData } from "../data";
import type { Machine } from "../machine";
import type { Scope } from "../scope";
import type { Step } from "../step";
import { numberData } from "./arithmetic";
import { jump } from "./paths";
import { testWords } from "./tests";

const SUCCEEDS = setOf("true : echo printf export local declare readonly set unset pwd dirname basename");
const LETTER = "getopts letter";

/** Reads the next option. Returns whether there was one. */
function getopts(scope: Scope, [letters, target, ...given]: readonly Data[]): boolean | undefined {
  const name = target?.value ?? "";
  const words = given.length > 0 ? given : scope.get("@");
  const index = Number(scope.text("OPTIND") || 1);
  const place = Number(scope.text(LETTER) ?? 1);
  const word = words?.[index - 1];
  const moveTo = (next: number, letter = 1): void => {
    scope.set("OPTIND", [numberData(next)]);
    scope.set(LETTER, [numberData(letter)]);
  };
  const mayBeOption = word && !isSure(word) && !/^[\w./]/.test(word.value);
  if (!letters || !isSure(letters) || !words || Number.isNaN(index + place) || mayBeOption) {
    for (const each of [name, "OPTARG"]) scope.set(each, [unknownData()]);
    scope.set("OPTIND", [SOME_NUMBER]);
    return undefined;
  }
  if (!word || !/^-./.test(word.value) || word.value === "--") {
    moveTo(word?.value === "--" ? index + 1 : index);
    return false;
  }
  const [letter, rest] = [word.value[place] ?? "", word.value.slice(place + 1)];
  const takesValue = letters.value.includes(`${letter}:`);
  // A wrong option gives `?`, which no pattern but the script's own for that case fits.
  scope.setText(name, letters.value.includes(letter) ? letter : "!");
  scope.set("OPTARG", [
    !takesValue ? NOTHING : rest ? { value: rest, origin: 0 } : (words[index] ?? NOTHING),
  ]);
  if (rest && !takesValue) moveTo(index, place + 1);
  else moveTo(index + (takesValue && !rest ? 2 : 1));
  return true;
}

/** Applies what a command does to the script's course, and says whether it succeeds. */
export function followCommand(
  machine: Machine,
  step: Step,
  before: boolean | undefined,
): boolean | undefined {
  const { scope } = machine;
  const { program, args } = step;
  const [first] = args;
  if (step.name.value.includes("/")) return undefined;
  switch (program) {
    case "false":
      return false;
    case "[":
    case "test":
      return testWords(machine, program === "[" ? args.slice(0, -1) : args, step);
    case "getopts":
      return getopts(scope, args);
    case "let":
      for (const { value } of args) scope.set(/\w+/.exec(value)?.[0] ?? "", [SOME_NUMBER]);
      return undefined;
    case "exit":
    case "return":
      jump(machine, program, 1, !first ? before : isSure(first) ? first.value === "0" : undefined);
      return undefined;
    case "break":
    case "continue":
      jump(machine, program, Number(first?.value) || 1, true);
      return undefined;
    // Scripts find their own folder with these, and keep a fallback for when that fails.
    case "cd":
    case "realpath":
    case "readlink":
      return step.frame.captured || undefined;
    case "git":
      return args.some(({ value }) => value === "--show-toplevel") && step.frame.captured ? true : undefined;
    default:
      return SUCCEEDS.has(program) && !args.some(({ text }) => text.includes("$(")) ? true : undefined;
  }
}
