import type { Arg, Data } from "../data";
import type { Machine } from "../machine";
import { grammar, type Grammar, Options } from "../options";
import type { Frame, Step } from "../step";

/** What a program runs in its turn. */
export interface Launch {
  /** The launcher's own arguments. */
  own: Arg[];
  commands?: Arg[][];
  scripts?: Data[];
  /** Words of the form NAME=value. */
  environment?: Arg[];
  /** Folders to enter first, in order. */
  folders?: string[];
  positional?: Arg[];
  frame?: Partial<Frame>;
  /** Its `cd` and assignments outlast it, as with `eval`. */
  sameShell?: boolean;
  /** The scripts are the text of this file. */
  file?: Arg;
}

/** Returns nothing when this use of the program runs no other. */
export type Launcher = (step: Step, machine: Machine) => Launch | undefined;

export const ordered = (valued = ""): Grammar => grammar(valued, { ordered: true });

/** Splits a launcher's arguments from the command that follows its options and `skipped` operands. */
export function splitCommand(
  args: Arg[],
  rules: Grammar,
  skipped = 0,
): { own: Arg[]; command: Arg[]; options: Options } {
  const options = new Options(args, rules);
  const rest = options.operands.slice(skipped);
  const command = rest[0]?.value === "--" ? rest.slice(1) : rest;
  return { own: args.slice(0, args.length - command.length), command, options };
}

/** The stream that a shell with no script would read its commands from. */
export function scriptFromInput({ frame: { stdin } }: Step): Data[] {
  return stdin && (!stdin.file || stdin.unread) ? [stdin] : [];
}
