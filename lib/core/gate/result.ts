import { jsonOrText } from "../json/parse";
import { isRecord } from "../json/values";
import { secretsInOutput } from "../risk/output-secrets";
import type { Assessment } from "../risk/types";
import { applyEdits } from "../text/edits";
import { makeVisible } from "../text/escape";
import { findSecrets, inOrder, maskEdits, type Secret } from "../text/mask";
import { copyFinder, LIKENESS, likenessOf, valuesOf } from "../text/secrets/copies";

const KEPT_CHARACTERS = 4000;
const COLOUR = /\p{Cc}\[[\d;]{0,20}[mK]/gu;

/** Tools answer in JSON, often inside a string. A person reads it better as a line for each field that says something. */
export function readableResult(result: unknown, mask = (text: string): string => text): string {
  const value = typeof result === "string" && /^[[{]/.test(result) ? jsonOrText(result) : result;
  const asText = (field: unknown): string =>
    typeof field === "string"
      ? mask(field)
      : JSON.stringify(field, (_, each: unknown) => (typeof each === "string" ? mask(each) : each));
  if (!isRecord(value)) return asText(value);
  return Object.entries(value)
    .filter(([, field]) => field !== null && field !== "")
    .map(([name, field]) => `${name}: ${asText(field).trimEnd().replaceAll("\n", "\n  ")}`)
    .join("\n");
}

/** Each text is masked by its own lines, and then the whole, where a field's name can be a secret's label. */
function maskedResult(result: unknown): string {
  const values: string[] = [];
  const hide = (text: string, secrets: Secret[]): string => {
    for (const value of valuesOf(text, secrets)) if (likenessOf(value) >= LIKENESS.name) values.push(value);
    return applyEdits(text, maskEdits(inOrder(secrets)));
  };
  const readable = readableResult(result, (text) => {
    // A colour code would join itself to the word after it.
    const plain = text.replace(COLOUR, "");
    return hide(plain, secretsInOutput(plain));
  });
  const labelled = hide(readable, findSecrets(readable, "result"));
  return makeVisible(applyEdits(labelled, maskEdits(copyFinder(values)(labelled))));
}

/** Masked before it is cut, or the cut could leave half of a secret that no longer looks like one. */
function excerpt(result: unknown): string {
  const masked = maskedResult(result);
  return masked.length > KEPT_CHARACTERS ? `${masked.slice(0, KEPT_CHARACTERS).toWellFormed()}…` : masked;
}

/** Decided when the call is proposed, since its arguments are not at hand when it ends. */
export function keepsResult({ readOnly, hidesText, handlesSecrets }: Assessment): boolean {
  return !readOnly && !hidesText && !handlesSecrets;
}

/** What the record keeps of a call's result. */
export function keptResult(
  action: { keepsResult: boolean },
  result: unknown,
): { result: string } | undefined {
  return action.keepsResult && result !== undefined ? { result: excerpt(result) } : undefined;
}
