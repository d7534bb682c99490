import { LIMITS } from "../limits";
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
 * Equal for arguments that differ only as an agent's type coercion makes them differ: "5" and 5, "True" and
 * true, JSON in a string and its value, one item and a list of it, null and absent.
 */
export function looseJson(value: unknown): string {
  return canonicalJson(loosen(value, 0));
}

function loosen(value: unknown, depth: number): unknown {
  if (depth > LIMITS.nesting) return "…";
  if (typeof value === "string") {
    const coerced = coerce(value);
    return typeof coerced === "string" ? coerced : loosen(coerced, depth + 1);
  }
  if (Array.isArray(value)) {
    return value.length === 1 ? loosen(value[0], depth + 1) : value.map((item) => loosen(item, depth + 1));
  }
  if (!isRecord(value)) return value;
  const members = Object.entries(value).map(([key, member]) => [key, loosen(member, depth + 1)] as const);
  return Object.fromEntries(members.filter(([, member]) => member !== null));
}

function coerce(text: string): unknown {
  const trimmed = text.trim();
  if (/^(true|false|null)$/i.test(trimmed)) return JSON.parse(trimmed.toLowerCase());
  if (/^[+-]?[\d.]/.test(trimmed)) {
    const number = Number(trimmed);
    return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : text;
  }
  if (!/^[[{]/.test(trimmed)) return text;
  try {
    return JSON.parse(trimmed);
  } catch {
    return text;
  }
}
