// Finds the secrets in what a tool printed, which is never run and so has no structure to keep.
import { findSecrets, type Secret } from "../text/mask";
import { LIKENESS, likenessOf } from "../text/secrets/copies";
import { CredentialLines } from "../text/secrets/credential-lines";
import { isSecretName } from "../text/secrets/names";
import { isPathOrAddress, isPlaceholder } from "../text/secrets/values";
import { credentialsInListing, inClusterSecrets } from "./file-secrets";

/** After a line number, a file's name, a diff's sign or a container's name, if any. */
const VARIABLE_LINE = /^(?:[^=\n]{0,80}?[\s:|→+"-])??([A-Z][A-Z\d_]{1,100})(=|: +)(.+)/gm;
const SETTING_LINE = /^[ \t+-]{0,40}([\w.-]{2,100})(=| = |: )(.+)/gm;

/** Under a name that says nothing: one word with a digit in it, and nothing that a script would expand. */
function isOpaque(value: string, sign: string): boolean {
  if (!/\d/.test(value) || /[\s$\\{]/.test(value)) return false;
  // `ERROR: E0432` and `URL: …` are messages more often than variables.
  if (sign !== "=") return likenessOf(value) >= LIKENESS.id;
  return value.includes("://") || likenessOf(value) >= LIKENESS.name;
}

/** Any program can print its environment or its settings. Such a line holds one value, which runs to its end. */
function inSettingLines(text: string): Secret[] {
  const lines = new CredentialLines(false);
  for (const pattern of [VARIABLE_LINE, SETTING_LINE]) {
    for (const { 0: line, 1: name = "", 2: sign = "", 3: rest = "", index } of text.matchAll(pattern)) {
      const start = index + line.length - rest.length;
      const isInString = text[start - sign.length - name.length - 1] === '"';
      const value = isInString ? rest.split('"', 1)[0]! : rest.trimEnd();
      if (/\s\w+=/.test(value) || isPlaceholder(value)) continue;
      if (!isSecretName(name)) {
        if (pattern === VARIABLE_LINE && isOpaque(value, sign)) lines.value(name, value, start);
        continue;
      }
      // With a space round its sign the line may be code or prose.
      const isWhole = sign === "=" ? !/[,(]$/.test(value) : !/\s|[,;()]$/.test(value) && isOpaque(value, "=");
      if (isWhole && !/^["'$]/.test(value) && !isPathOrAddress(value))
        lines.found.push({ start, end: start + value.length });
    }
  }
  return lines.found;
}

export function secretsInOutput(text: string): Secret[] {
  return [
    ...findSecrets(text, "result"),
    ...inSettingLines(text),
    ...inClusterSecrets(text),
    ...credentialsInListing(text, { isOutput: true }),
  ];
}
