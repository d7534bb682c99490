import { applyEdits, type Edit } from "./edits";
import { makeVisible } from "./escape";
import { copyFinder, LIKENESS, likenessOf, valuesOf } from "./secrets/copies";
import { findByFormat } from "./secrets/formats";
import { findByLabel } from "./secrets/labels";
import { type Dialect, MASK, type Secret } from "./secrets/values";

export { type Dialect, MASK, type Secret };

export const inOrder = (secrets: Secret[]): Secret[] => secrets.sort((a, b) => a.start - b.start);

/** Every secret in a text, in order. They may overlap. */
export function findSecrets(text: string, dialect: Dialect): Secret[] {
  const found: Secret[] = [];
  findByFormat(text, dialect, found);
  findByLabel(text, dialect, found);
  return inOrder(found);
}

/** The edits that hide these secrets, which are in order. A mask has one length, whatever it hides. */
export function maskEdits(secrets: readonly Secret[]): Edit[] {
  const edits: Edit[] = [];
  for (const { start, end } of secrets) {
    const last = edits.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else edits.push({ start, end, text: MASK });
  }
  return edits;
}

/** These secrets of a text and every other copy of them in it, in order. */
export function withCopies(text: string, secrets: Secret[]): Secret[] {
  if (secrets.length === 0) return secrets;
  const values = valuesOf(text, secrets).filter((value) => likenessOf(value) >= LIKENESS.name);
  return inOrder([...secrets, ...copyFinder(values)(text)]);
}

/** Prose or JSON, with its secrets masked and its hidden characters made visible. */
export function maskText(text: string): string {
  return maskAs(text, "text");
}

export function maskAs(text: string, dialect: Dialect): string {
  return makeVisible(applyEdits(text, maskEdits(withCopies(text, findSecrets(text, dialect)))));
}
