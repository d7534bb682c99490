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

/** Which differences are evened out, besides JSON in a string and its value, and one item and a list of it. */
interface Looseness {
  /** "5" and 5, "True" and true. This also makes "005" and "5" the same. */
  types: boolean;
  /** Null and absent. */
  nulls: boolean;
}

/** Equal for values that may be one value before and after an agent's type coercion. It does not prove that they are. */
export function looseJson(value: unknown, looseness: Looseness = { types: true, nulls: true }): string {
  return canonicalJson(loosen(value, looseness, 0));
}

function loosen(value: unknown, looseness: Looseness, depth: number): unknown {
  if (depth > LIMITS.nesting) return "…";
  const inner = (member: unknown): unknown => loosen(member, looseness, depth + 1);
  if (typeof value === "string") {
    const coerced = coerceText(value);
    return typeof coerced === "object" && coerced !== null
      ? inner(coerced)
      : looseness.types
        ? coerced
        : value;
  }
  if (Array.isArray(value)) return value.length === 1 ? inner(value[0]) : value.map(inner);
  if (!isRecord(value)) return value;
  const members = Object.entries(value).map(([key, member]) => [key, inner(member)] as const);
  return Object.fromEntries(members.filter(([, member]) => member !== null || !looseness.nulls));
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
