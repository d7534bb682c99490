// A value in a file can run on into a command, as in `A=1 dropdb sales`, which a shell that loads the file would run.
import { findSecrets, type Secret } from "../text/mask";
import { judgeShell } from "./commands";
import { UNFINISHED_RULE } from "./judgement";
import { HOLD_SCORE } from "./types";

/** A password with a stray quote or dollar sign meets these rules too. */
const SAYS_NOTHING = new Set(["unparseable", "too_deep", "unknown_command", UNFINISHED_RULE]);
const LONGEST_JUDGED = 300;
const HAS_STRUCTURE = /\s|(?:\$\(|`)[a-z][\w.-]{1,100}[)`]/;
const FIRST_WORD = /^([^\s;&|"'`$(]*)["']?[\s;&|]+/;
const WORD = /[^\s;&|<>()$`"']+/g;

/** How many more values may be judged. The texts of one call share it, since a call can hold thousands. */
export interface Budget {
  left: number;
}

export const newBudget = (): Budget => ({ left: 500 });

function wouldBeHeld(command: string): boolean {
  const { hits } = judgeShell(command.slice(0, LONGEST_JUDGED), { trustedHosts: [] });
  return hits.some(({ rule, score, isGuess }) => score >= HOLD_SCORE && !isGuess && !SAYS_NOTHING.has(rule));
}

/** The parts of a value to mask if it is a command that would be held, or goes on with one. */
function aroundCommand(value: string, isQuoted: boolean): Secret[] | undefined {
  const [lead, word = ""] = (!isQuoted && FIRST_WORD.exec(value)) || [];
  // The mask may have left out the last quote.
  const isHeld = (command: string): boolean => wouldBeHeld(command.replace(/["']/g, ""));
  if (lead && isHeld(value.slice(lead.length)))
    return [...(word ? [{ start: 0, end: word.length }] : []), ...findSecrets(value, "shell")];
  return isHeld(value) ? findSecrets(value, "shell") : undefined;
}

/**
 * Narrows a file's secrets so that a command which would be held stays readable. Of any other, in a file that a
 * shell may load, the words are masked one by one, so that it still shows as a command.
 */
export function showingCommands(
  text: string,
  secrets: Secret[],
  isLoaded: boolean,
  budget: Budget,
): Secret[] {
  return secrets.flatMap((secret) => {
    const { start, end, certain } = secret;
    const value = text.slice(start, end);
    if (certain || !HAS_STRUCTURE.test(value)) return [secret];
    const quote = /["']/.exec(text[start - 1] ?? "")?.[0];
    const isQuoted =
      quote !== undefined && !value.includes(quote) && (quote === "'" || !/\$\(|`/.test(value));
    const parts =
      (budget.left-- > 0 ? aroundCommand(value, isQuoted) : undefined) ??
      (isLoaded && !isQuoted
        ? [...value.matchAll(WORD)].map(({ 0: word, index }) => ({ start: index, end: index + word.length }))
        : [{ start: 0, end: value.length }]);
    return parts.map((part) => ({ start: start + part.start, end: start + part.end }));
  });
}
