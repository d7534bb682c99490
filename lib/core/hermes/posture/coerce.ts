import { isTruthy } from "../../text/python";

export function asWord(written: unknown): string {
  return typeof written === "string" ? written.trim().toLowerCase() : "";
}

/** For the settings where Hermes reads a string's words. Elsewhere any string but the empty one is on. */
export function isOn(written: unknown): boolean {
  return typeof written === "string"
    ? ["1", "true", "yes", "on"].includes(asWord(written))
    : isTruthy(written);
}

/** As Python's `int`, with the fallback where that would raise. */
export function wholeNumber(written: unknown, fallback: number): number {
  if (/^[+-]?\d+$/.test(asWord(written)) || typeof written === "boolean") return Number(written);
  return Number.isFinite(written) ? Math.trunc(Number(written)) : fallback;
}
