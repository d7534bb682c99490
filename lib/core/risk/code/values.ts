import { LIMITS } from "../../limits";
import { type Data, UNKNOWN } from "../../shell/data";

/** What is known of an expression. */
export interface Value extends Data {
  /** The dotted name it is reached by, with imports resolved: `os.path.join`, or `pathlib.Path().unlink`. */
  name?: string;
  /** The object whose method or field it is. */
  receiver?: Value;
  /** The elements of a list, or the entries of a dictionary. */
  items?: Value[];
  /** Its keyword, as an argument or a dictionary entry. */
  key?: string;
}

export const opaque = (origin = 0, name?: string): Value => ({ value: UNKNOWN, origin, name });

export const originOf = (values: readonly (Value | undefined)[]): number =>
  values.reduce((origin, value) => origin | (value?.origin ?? 0), 0);

/** Texts end to end. Past the size of a command the rest is unknown, which stops a string from doubling for ever. */
export function joined(values: readonly Value[], separator: string): Value {
  let text = "";
  for (const [index, { value }] of values.entries()) {
    if (text.length + value.length > LIMITS.commandBytes) return opaque(originOf(values));
    text += index > 0 ? separator + value : value;
  }
  return { value: text, origin: originOf(values) };
}

/** Parts of a path, where an absolute part starts afresh, as in Python. */
export function joinedPath(parts: readonly Value[]): Value {
  const start = parts.findLastIndex(({ value }) => value.length < 4096 && value.startsWith("/"));
  return { ...joined(parts.slice(Math.max(start, 0)), "/"), name: "pathlib.Path()" };
}

/** A format string with its `%s` or `{}` filled in. */
export function formatted(template: Value, values: readonly Value[]): Value {
  if (template.value.length > 1024) return opaque(template.origin | originOf(values));
  const pieces = template.value
    .split(/%[sdr]|\{\w{0,32}\}/)
    .map((value) => ({ value, origin: template.origin }));
  return joined(
    pieces.flatMap((piece, index) => (index > 0 ? [values[index - 1] ?? opaque(), piece] : [piece])),
    "",
  );
}
