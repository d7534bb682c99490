import { oneLine } from "./escape";
import { maskText } from "./mask";

/** Someone else's text as one masked line, safe to store in clear and to show. */
/** Masked before it is cut, because half of a secret may not be recognised. */
export function plainLine(text: string, max: number): string {
  return oneLine(maskText(text), max);
}

/** `plainLine` for a field that is not meant to be cut, and may be absent. */
export function inertLine(text: string): string;
export function inertLine(text: string | undefined): string | undefined;
export function inertLine(text: string | undefined): string | undefined {
  return text && plainLine(text, 4096);
}
