import type { HookAgent } from "../../agents/agent";
import { fieldOf, listAt, textIn } from "../../json/values";
import { maskAs } from "../../text/mask";
import { isOurs } from "../entries";

const WORD = /[^\s;&|()<>"'`[\]{}]+/g;
const SCRIPT = /^[^=:]+\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl|php|ps1)$/;
/** Words that say nothing of which hook this is: the shell's own, flags, variables, and what starts another program. */
const LEAD_IN =
  /^(?:if|then|else|fi|test|command|exec|env|[!.]|-.*|\w+=.*|(?:.*\/)?(?:(?:ba|z)?sh|python[\d.]*|node|bunx?|deno|npx|uvx?|pipx|run))$/;

/** By its script, or else its program. The other arguments may hold a secret. */
function nameOf(handler: unknown): string {
  const command = textIn(fieldOf(handler, "command"));
  if (!command) return `of type ${textIn(fieldOf(handler, "type")) ?? "unknown"}`;
  const words = maskAs(command.slice(0, 4000), "script").match(WORD) ?? [];
  return (
    words.find((word) => SCRIPT.test(word)) ?? words.find((word) => !LEAD_IN.test(word)) ?? words[0] ?? ""
  );
}

/** The other hooks in a file that see a call first, and so can change it. `where` follows each name. */
export function otherHooks({ events }: HookAgent, values: unknown, where = ""): string[] {
  const names = Object.entries(events)
    .flatMap(([event, moment]) => (moment === "before" ? listAt(values, "hooks", event) : []))
    .flatMap((item) => (fieldOf(item, "hooks") ? listAt(item, "hooks") : [item]))
    .filter((handler) => !isOurs(handler))
    .slice(0, 50)
    .map(
      (handler) =>
        `hook ${nameOf(handler)
          .replace(/[^\p{L}\p{N}\p{P}\p{S} ]/gu, "?")
          .slice(-80)
          .toWellFormed()}`,
    );
  return names.map((name, index) => {
    const earlier = names.slice(0, index).filter((other) => other === name).length;
    return `${name}${earlier > 0 ? ` (${earlier + 1})` : ""}${where}`;
  });
}
