import { applyEdits, type Edit } from "./edits";
import { makeVisible } from "./escape";
import { findByFormat } from "./secrets/formats";
import { findByLabel } from "./secrets/labels";
import { type Dialect, MASK, type Secret } from "./secrets/values";

export { type Dialect, MASK, type Secret };

/** Every secret in a text, in order. They may overlap. */
export function findSecrets(text: string, dialect: Dialect): Secret[] {
  const found: Secret[] = [];
  findByFormat(text, dialect, found);
  findByLabel(text, dialect, found);
  return found.sort((a, b) => a.start - b.start);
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

/** Prose, JSON or a tool's result, with its secrets masked and its hidden characters made visible. */
export function maskText(text: string): string {
  return makeVisible(applyEdits(text, maskEdits(findSecrets(text, "text"))));
}
