import type { Handler, ScriptCall } from "../evaluate/call";
import { sliced } from "../evaluate/operators";
import { constant, native, NONE, record, type Value } from "../evaluate/values";
import { type Command, type Reached, readCommandLine } from "./command-line";

/** An object of a library's. Its other methods only describe it, and give it back. */
export function objectWith(
  methods: Record<string, Handler>,
  field?: (key: string) => Value | undefined,
): Value {
  const object: Value = {
    ...record([], true),
    lookUp: (key) =>
      field?.(key) ??
      native((call) => (Object.hasOwn(methods, key) ? methods[key]!(call) : undefined) ?? object),
  };
  return object;
}

/** The words after the script's name. */
export const ownWords = ({ run }: ScriptCall): Value =>
  sliced(run.argv, [constant(run.isPython ? 1 : 2), NONE]);

/** Reads the words, and ends the script if they only ask for help. */
export function parse(call: ScriptCall, command: Command, words: Value | undefined): Reached[] {
  const reached = readCommandLine(command, words && words.constant !== null ? words : ownWords(call));
  if (!reached) call.run.leaving = "exit";
  return reached ?? [];
}

/** Calls the handlers of the commands that were reached. */
export function dispatch(call: ScriptCall, reached: Reached[], handle: (each: Reached) => Value): void {
  for (const each of reached.filter(({ command }) => command.handler)) {
    if (each.isGuess) call.run.perhaps(() => handle(each));
    else if (!call.run.leaving) handle(each);
  }
}
