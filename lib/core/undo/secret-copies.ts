// A credential file that was copied is as secret under its new name, and also when the copy was cut, joined or encoded.
import { findSecrets } from "../text/mask";
import { copyFinder, LIKENESS, likenessOf, valuesOf } from "../text/secrets/copies";
import { findCredentials } from "../text/secrets/credential-lines";

/** A line of an environment file, a `.netrc` or a `.pgpass`. */
const CREDENTIAL_LINE =
  /^(?:export )?[A-Z][A-Z\d_]*=(?:"[^"]*"|'[^']*'|\S+)$|^machine \S+ .*\bpassword \S|^[^\s:]+:(?:\d{4,5}|\*):[^\s:]+:[^\s:]+:\S+$/;
/** As a key is spelt, in any encoding, and a row of a table or a call in code is not. */
const ONE_TOKEN = /^(?=.*\d)[^\s,;(){}[\]<>]+$/;

const linesOf = (text: string): string[] => text.split(/[\r\n]+/).map((line) => line.trim());
const secretsOn = (line: string): string[] => valuesOf(line, findCredentials(line, false));

/** Whether it has a line that only such a file would. */
export function readsLikeCredentials(text: string): boolean {
  return linesOf(text).some(
    (line) =>
      CREDENTIAL_LINE.test(line) && secretsOn(line).some((value) => likenessOf(value) >= LIKENESS.name),
  );
}

/** For text that may have come from anywhere: whether a new line has a random value, which needs no label to be a key. */
export function gainsRandomValue(before: string, after: string): boolean {
  const known = new Set(linesOf(before));
  const isRandom = (value: string): boolean => ONE_TOKEN.test(value) && likenessOf(value) >= LIKENESS.id;
  return linesOf(after).some((line) => !known.has(line) && secretsOn(line).some(isRandom));
}

/** Gives a test of whether a text has a secret, or a line with one, of these credential files. */
export function quotesOneOf(credentialFiles: string[]): (text: string) => boolean {
  const lines = new Set<string>();
  const values: string[] = [];
  for (const line of credentialFiles.flatMap(linesOf)) {
    const secrets = secretsOn(line);
    if (secrets.length > 0) lines.add(line);
    for (const value of secrets) {
      if (likenessOf(value) >= LIKENESS.word) lines.add(value);
      if (likenessOf(value) >= LIKENESS.name) values.push(value);
    }
    // An ordinary word counts only if its label says that it is a secret.
    values.push(
      ...valuesOf(line, findSecrets(line, "settings")).filter((value) => likenessOf(value) >= LIKENESS.word),
    );
  }
  const findCopies = copyFinder(values);
  return (text) => linesOf(text).some((line) => lines.has(line)) || findCopies(text).length > 0;
}
