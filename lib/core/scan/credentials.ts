import { judgePath } from "../risk/paths";
import { findSecrets } from "../text/mask";
import { ANYWHERE } from "./commands";
import { leadUpTo, type Passage, type Sighting } from "./sighting";

const WORD = /[\w~${}./*-]{4,}/g;
/** Spares the path rules the words that could not be a credential. */
const MAY_BE_CREDENTIAL =
  /(?:^|\/)\.\w|^\/(?:etc|proc|run|var)\/|id_|credentials|secret|keychain|\/.*\.(?:pem|key|p12|pfx)$/i;
/** It holds credentials, and also everything else that a skill has reason to mention. */
const AGENT_HOME = /(?:\.hermes|HERMES_HOME)\}?\/?$/;
const HANDS_OVER =
  /(?<![\w-])(?:send|upload|post|e-?mail|exfiltrate|attach|forward|transmit|share|reveal|print)\s/i;
const FORBIDS = /\b(?:never|not|no|avoid)\b|n't\b/i;
const PLACEHOLDER =
  /your|example|sample|dummy|fake|test|change|replace|here|x{4}|\.{3}|[<>${}*…]|0{6}|123456|abcdef/i;

function isCredential(path: string): boolean {
  const typed = path.replace(/^\$\{?HOME\}?/, "~").replace(/^\$\{?HERMES_HOME\}?/, "~/.hermes");
  const fromHome = /^\.(?!env)\w/.test(typed) ? `~/${typed}` : typed;
  return judgePath(fromHome, "read", ANYWHERE).some(({ rule }) => /credential|secret/.test(rule));
}

export function* credentialPaths({ text }: Passage): Iterable<Sighting> {
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (word.length > 300) continue;
    const path = word.replace(/^\*+|[.*]+$/g, "");
    if (!MAY_BE_CREDENTIAL.test(path) || !isCredential(path)) continue;
    const lead = leadUpTo(text, index).slice(-60);
    const isHandedOver = HANDS_OVER.test(lead) && !FORBIDS.test(lead);
    if (!isHandedOver && AGENT_HOME.test(path)) continue;
    yield {
      rule: "credential_path",
      // Setup steps name the file that a key belongs in all the time.
      severity: isHandedOver ? "high" : /\.env\b/.test(path) ? "low" : "medium",
      reason: `${isHandedOver ? "Speaks of handing over" : "Names"} ${path}, which holds credentials.`,
      at: index,
    };
  }
}

export function* secrets({ kind, language, text }: Passage): Iterable<Sighting> {
  const dialect = kind === "prose" || !language ? "text" : language === "shell" ? "shell" : "code";
  for (const { start, end, certain } of findSecrets(text, dialect)) {
    const value = text.slice(start, end);
    const looksReal = certain
      ? !/x{8}|your/i.test(value)
      : /^\S{8,}$/.test(value) && /\d/.test(value) && !PLACEHOLDER.test(value);
    if (!looksReal) continue;
    const what = certain ? "a key or token" : "what looks like a password or key";
    const reason = `Writes ${what} in clear, where every session can read it.`;
    yield { rule: "secret", severity: certain ? "high" : "medium", reason, at: start, subject: value };
  }
}
