import { setOf } from "../../shell/data";
import type { Launcher } from "../../shell/launchers/launch";
import { type Grammar, grammar } from "../../shell/options";
import type { Behaviour } from "../commands/behaviour";
import type { Call } from "../commands/call";
import type { RuleName } from "../commands/rules";
import type { Wording } from "../commands/wording";

/** A pattern for the words after the program's name (see commands/patterns.ts), a test, or both. */
export type Use = string | Test | { pattern: string; test: Test };
type Test = (call: Call) => boolean;

/** All that is known about a program. Each part may be left out. */
export interface Program {
  /** The options that take a value. Only those that could be mistaken for an operand matter. */
  options?: Grammar;
  /** Which arguments are paths, addresses, queries or code. Without it, any may be a path that it uses. */
  behaviour?: Behaviour;
  /** Finds the command that it runs in its turn, as `ssh` does. */
  launcher?: Launcher;
  /** Patterns of the uses that change nothing. */
  reads?: string | string[];
  /** The uses that are held, by the rule's name in commands/rules. */
  holds?: Partial<Record<RuleName, Use | Use[]>>;
  /**
   * Judges its other uses by their verbs (see commands/verbs). `outward` is for a build tool, whose deletes and changes
   * are the project's own.
   */
  verbs?: "all" | "outward" | "and name";
  /** Patterns of harmless uses that their verbs would hold. */
  passes?: string | string[];
  /** Puts a held use into plain words, for its headline. */
  wording?: Wording;
  /** Options that surely take no value, so that a `--help` after one still asks for help. */
  switches?: RegExp;
  /** Last words that only ask for help. The default is `HELP` if it has subcommands; BSD's `rm x --help` deletes x. */
  help?: string;
  /** Its first operand says what it does, so one that cannot be known is held. */
  dispatches?: boolean;
  /** What it acts on is the same from any folder. */
  machineWide?: true;
  /** Its `init`, `env` or `completion` prints text for the shell to evaluate. */
  printsShellSetup?: true;
  /** Commands by the worst rule that they must raise, and look-alikes that must raise none. */
  examples?: Partial<Record<RuleName | "passes", string[]>>;
}

/** Records by the programs' names, with spaces between those that share one. */
export type Programs = Record<string, Program>;

/** The pattern that fits every use. */
export const ALWAYS = "";
export const HELP = "--help -help -h";

export const when = (pattern: string, test: Test): Use => ({ pattern, test });

export const gnu = (valued = "", attached = ""): Grammar =>
  grammar(valued, { abbreviates: true, attached: setOf(attached) });
export const singleDash = (valued = ""): Grammar => grammar(valued, { singleDash: true });
