export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Undefined for text that is not JSON. Unlike `parseJson`, it sets no limits and names no cause. */
export function jsonIfAny(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function fieldOf(value: unknown, ...path: string[]): unknown {
  return path.reduce((held, key) => (isRecord(held) ? held[key] : undefined), value);
}

/** Empty unless there is a list. */
export function listAt(value: unknown, ...path: string[]): unknown[] {
  const list = fieldOf(value, ...path);
  return Array.isArray(list) ? list : [];
}

/** Undefined unless it is text, and not empty. */
export function textIn(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}
