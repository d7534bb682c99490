import { LIMITS } from "../limits";
import { parseJson } from "./parse";
import { isRecord } from "./values";

/** One spelling for one value: keys sorted, no spaces, as in RFC 8785. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isRecord(value)) return JSON.stringify(value ?? null);
  const members = Object.keys(value)
    .filter((key) => value[key] !== undefined)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  return `{${members.join(",")}}`;
}

/**
 * Equal for values that may be one value before and after an agent's type coercion: JSON in a string and its value,
 * one item and a list of it, and unless `keepSpelling`, null and absent, "True" and true, "5" and 5, and so also "005".
 */
export function looseJson(value: unknown, { keepSpelling = false } = {}): string {
  return canonicalJson(loosen(value, keepSpelling, 0));
}

function loosen(value: unknown, keepSpelling: boolean, depth: number): unknown {
  if (depth > LIMITS.nesting) return "…";
  const inner = (member: unknown): unknown => loosen(member, keepSpelling, depth + 1);
  if (typeof value === "string") {
    const coerced = coerceText(value);
    if (typeof coerced === "object" && coerced !== null) return inner(coerced);
    return keepSpelling ? value : coerced;
  }
  if (Array.isArray(value)) return value.length === 1 ? inner(value[0]) : value.map(inner);
  if (!isRecord(value)) return value;
  const members = Object.entries(value).map(([key, member]) => [key, inner(member)] as const);
  return Object.fromEntries(members.filter(([, member]) => member !== null || keepSpelling));
}

/** The number, boolean, null, list or object that a text spells, or else the text. */
export function coerceText(text: string): unknown {
  const trimmed = text.trim();
  if (/^(true|false|null)$/i.test(trimmed)) return JSON.parse(trimmed.toLowerCase());
  if (/^[+-]?[\d.][\d.eE+-]*$/.test(trimmed)) {
    const number = Number(trimmed);
    return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : text;
  }
  if (!/^[[{]/.test(trimmed)) return text;
  try {
    return parseJson(trimmed);
  } catch {
    return text;
  }
}
