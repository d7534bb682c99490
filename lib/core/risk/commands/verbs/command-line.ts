import type { Arg } from "../../../shell/data";
import { wordSet, wordsOf } from "../../../text/words";
import { KINDS, LIVE_NOUNS } from "./vocabulary";

/** A word that may be a subcommand, split where its spelling says: `delete-files`, `sendMail`, `vm.destroy`. */
export interface Term {
  words: string[];
  /** It follows a colon, as in `build:cancel`, so it is no name. */
  isJoined: boolean;
  /** How many operands come after it. */
  followers: number;
}

/** The arguments of a program whose options are not known. */
export interface CommandLine {
  terms: Term[];
  operands: string[];
  /** By name, in lower case and without dashes, but for single letters, which keep their case. */
  options: Map<string, string>;
}

/** Subcommands come early. */
const OPERANDS_SEARCHED = 6;
const MOST_ARGUMENTS = 200;
const LONGEST_VALUE = 2000;

const TERM = /^[+:]?[a-z][\w:.+-]{0,79}$/i;
const SWITCH =
  /^(?:y|yes|force|q|quiet|silent|v+|verbose|debug|json|no-.*|non-?interactive|insecure|all|prod|production|live|remote|local|global|confirm|help|dry-?run)$/;
/** Their value is the subcommand. */
const NAMES_ACTION = wordSet("action operation op command cmd task mode");
/** Their value is never the subcommand, whatever it spells. */
const NAMES_THING =
  wordSet(`k t g e m n p c s f name grep filter query search match pattern only skip exclude include tag tags
  type kind label event title text message subject profile env stage context project target format output status`);
const SELDOM_A_VALUE = wordSet("restore destroy purge wipe deploy publish rollback");
const ALSO_FOLDERS = wordSet("app site service function worker route feature pipeline");
/** Extensions that spell a verb. */
const VERB_EXTENSION =
  /\.(?:patch|lock|log|pub|list|spec|test|bundle|pack|dump|diff|rb|rm|msg|text|mv|up|down)$/;

function isTerm(word: string): boolean {
  if (!TERM.test(word)) return false;
  // In `vm.destroy` the verb follows the last dot. In `deploy.yml` and `send.example.com` none does.
  const [, last] = /\.([^.]*)$/.exec(word) ?? [];
  return last === undefined || (!VERB_EXTENSION.test(word) && wordsOf(last).some((each) => KINDS.has(each)));
}

export const SWITCHED_OFF = /^(?:false|no|none|never|0)$/i;
const RECIPIENT = /^(?:mailto:)?[\w.+-]+@[\w-]+\.[\w.]+(?:,|$)|^\+\d{7,15}$/;

export const valuesOf = ({ operands, options }: CommandLine): string[] => [...operands, ...options.values()];

export const hasOption = ({ options }: CommandLine, name: RegExp): boolean =>
  [...options].some(([each, value]) => name.test(each) && !SWITCHED_OFF.test(value));

/** It names an email address or a phone number. */
export const hasRecipient = (line: CommandLine): boolean =>
  valuesOf(line).some((value) => RECIPIENT.test(value));

export function readCommandLine(args: readonly Arg[], valued?: ReadonlySet<string>): CommandLine {
  const values = args.slice(0, MOST_ARGUMENTS).map(({ value }) => value.slice(0, LONGEST_VALUE));
  const operands: string[] = [];
  const options = new Map<string, string>();
  const isOperand = (at: number): boolean => at < values.length && !/^-./.test(values[at]!);
  for (let at = 0; at < values.length; at++) {
    const value = values[at]!;
    // A tool is called as `call mail.send(to: "a")`, and Windows's programs start with `/delete`.
    const named = operands.at(-1) === "call" ? /^([\w.-]+)\(/ : at === 0 ? /^\/([a-z-]+)$/i : undefined;
    if (isOperand(at)) operands.push(named?.exec(value)?.[1] ?? value);
    if (isOperand(at) || value === "--") continue;
    const [, written = "", attached] = /^-+([^=]*)(?:=([^]*))?/.exec(value)!;
    const name = written.length === 1 ? written : written.toLowerCase().replaceAll("_", "-");
    const next =
      attached === undefined && isOperand(at + 1) && !SWITCH.test(name) ? values[at + 1]! : undefined;
    // In `--insecure-tls delete 7` the option takes no value, and in `--about deploy list` it does.
    const precedesVerb =
      operands.length === 0 &&
      KINDS.has(next ?? "") &&
      (isOperand(at + 2)
        ? KINDS.get(next!) === "read" || !KINDS.has(values[at + 2]!)
        : at + 2 === values.length && SELDOM_A_VALUE.has(next!)) &&
      !NAMES_THING.has(name) &&
      !valued?.has(value);
    const given = attached ?? (precedesVerb ? undefined : next);
    options.set(name, given ?? "");
    if (given !== undefined && attached === undefined) at++;
    if (given && NAMES_ACTION.has(name)) operands.push(given);
  }

  const phraseAt = operands.findIndex((operand) => /\s/.test(operand));
  const terms = operands.slice(0, Math.min(OPERANDS_SEARCHED, phraseAt >>> 0)).flatMap((operand, at) => {
    // A remote procedure is named after its service: `shop.Users/DeleteUser`.
    const procedure = operand.replace(/^[\w.]+\/(?=[A-Z][a-z]+[A-Z]\w+$)/, "");
    // And a resource after its kind: `users/7`.
    const kind = /^([a-z]+)s\/[\w-]+$/.exec(operand)?.[1] ?? "";
    const word = LIVE_NOUNS.has(kind) && !ALSO_FOLDERS.has(kind) ? kind : procedure;
    const parts = isTerm(word) ? word.split(/[:.]+/).filter(Boolean) : [];
    const followers = operands.length - at - 1;
    return parts.map((part, index) => ({ words: wordsOf(part), isJoined: index > 0, followers }));
  });
  return { terms, operands, options };
}
