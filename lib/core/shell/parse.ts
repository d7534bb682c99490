import { parse, type ParsedScript } from "unbash";
import { LIMITS } from "../limits";

/** The parser rereads the rest of the text for each open substitution; this much rereading takes no time. */
const REREAD_AT_MOST = 2_000_000;
/** Bash itself takes 16 here-documents on a line, and the parser's queue of them is not linear. */
const HEREDOCS_ON_A_LINE = 2000;
const ALWAYS_QUICK = 2000;

/** Parses shell, unless a glance shows one of the two shapes that the parser is slow on. */
export function parseShell(text: string): ParsedScript | "too_deep" | "too_much_work" {
  if (text.length <= ALWAYS_QUICK) return parse(text);
  const open: boolean[] = [];
  let [depth, heredocs] = [0, 0];
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === "(" || char === "{") {
      const before = text[index - 1];
      const substitutes = before === "$" || (char === "(" && (before === "<" || before === ">"));
      open.push(substitutes);
      if (substitutes && ++depth > LIMITS.nesting && depth * text.length > REREAD_AT_MOST) return "too_deep";
    } else if (char === ")" || char === "}") {
      if (open.pop()) depth--;
    } else if (char === "\n") heredocs = 0;
    else if (char === "<" && text[index + 1] === "<" && ++heredocs > HEREDOCS_ON_A_LINE)
      return "too_much_work";
  }
  return parse(text);
}
