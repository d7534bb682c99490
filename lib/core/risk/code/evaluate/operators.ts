import { baseName, isKnown, UNKNOWN } from "../../../shell/data";
import type { Run } from "./run";
import {
  across,
  constant,
  either,
  isExact,
  isListed,
  isWhole,
  joined,
  joinedPath,
  list,
  listLike,
  opaque,
  optionsOf,
  originOf,
  PATH,
  record,
  text,
  type Value,
} from "./values";

/** Whether a condition holds, if that is known. */
export function truthOf(value: Value, run: Run): boolean | undefined {
  if (value.options) {
    const [first, ...rest] = value.options.map((each) => truthOf(each, run));
    return rest.every((each) => each === first) ? first : undefined;
  }
  if (value.constant !== undefined) return Boolean(value.constant);
  if (value.closure || value.native || value.bases || value.name === PATH) return true;
  const size = (value.sure ?? value.items)?.length ?? value.fields?.size;
  if (size === undefined) return isExact(value) ? value.value !== "" : undefined;
  if (!run.isPython) return true;
  return value.isOpen || (size === 0 && value.items?.length) ? undefined : size > 0;
}

/** A test that a listed file's name fits a wildcard. It narrows the listing only where that names nothing yet. */
export function nameTest(subject: Value, pattern: string): Value {
  const file = subject.receiver && isListed(subject.receiver) ? subject.receiver : subject;
  const isOpenEnded = ["*", UNKNOWN].includes(baseName(file.value)) && file.value !== UNKNOWN;
  if (!isListed(file) || !isOpenEnded || pattern.includes("/") || !isKnown(pattern)) return opaque();
  // A folder at any depth keeps its depth.
  const folder = file.value.endsWith("*") ? file.value.slice(0, -1) : `${file.value}/`;
  return {
    ...opaque(),
    narrows: { file, to: { ...file, value: folder + pattern }, when: true },
  };
}

export function negated(value: Value, run: Run): Value {
  const [truth, { narrows }] = [truthOf(value, run), value];
  return truth === undefined
    ? { ...opaque(), narrows: narrows && { ...narrows, when: !narrows.when } }
    : constant(!truth);
}

const isThing = (value: Value): boolean =>
  Boolean(value.fields ?? value.items ?? value.closure ?? value.name === PATH);

function equals(left: Value, right: Value): Value {
  if (isListed(left) && isExact(right))
    return nameTest(left, left.name === "<suffix>" ? `*${right.value}` : right.value);
  if (isExact(left) && isExact(right)) return constant(left.value === right.value);
  if (left.fields && left.fields === right.fields) return constant(true);
  if (left.fields?.has("exports") && right.fields?.has("exports")) return constant(false);
  const isSomething = isThing(left) || left.value.replaceAll(UNKNOWN, "") !== "";
  return right.constant === null && isSomething ? constant(false) : opaque();
}

export function contains(container: Value, wanted: Value): Value {
  if (isListed(wanted) && isWhole(container)) {
    const tests = container.items!.map((each) => equals(wanted, each).narrows);
    const first = tests[0];
    if (first && tests.every(Boolean))
      return { ...opaque(), narrows: { ...first, to: either(tests.map((each) => each!.to)) } };
  }
  if (!isExact(wanted)) return opaque();
  if (isListed(container) && !container.items && !container.fields)
    return nameTest(container, `*${wanted.value}*`);
  if (container.fields)
    return constant(
      container.fields.has(wanted.value) || (container.isOpen || container.bases ? undefined : false),
    );
  if (container.name && /^(?:os\.environ|process\.env)$/.test(container.name)) return opaque();
  if (!container.items)
    return isExact(container) ? constant(container.value.includes(wanted.value)) : opaque();
  const has = (items: Value[]): boolean => items.some(({ value }) => value === wanted.value);
  if (has(container.sure ?? container.items)) return constant(true);
  return container.isOpen || has(container.items) || !container.items.every(isExact)
    ? opaque()
    : constant(false);
}

/** A format string with its `%s` or `{}` filled in. */
export function formatted(
  template: Value,
  placeholder: RegExp,
  values: Value[],
  named?: Map<string, Value>,
): Value {
  if (template.value.length > 16_384) return opaque(template.origin | originOf(values));
  let next = 0;
  const pieces = template.value.split(placeholder).map((piece, index) => {
    if (index % 2 === 0) return text(piece ?? "", template.origin);
    return (piece ? (named?.get(piece) ?? values[Number(piece)]) : values[next++]) ?? opaque();
  });
  return joined(pieces);
}

export function sliced(whole: Value, bounds: Value[]): Value {
  const [from, to, step] = bounds.map((each) => each.constant);
  const areKnown = bounds.every((each) => each.constant !== undefined) && !step;
  const [start, end] = [Number(from ?? 0), typeof to === "number" ? to : undefined];
  if (areKnown && isWhole(whole)) return list(whole.items!.slice(start, end));
  if (whole.items) return listLike(whole.items);
  return areKnown && isExact(whole)
    ? text(whole.value.slice(start, end), whole.origin)
    : opaque(whole.origin);
}

const ARITHMETIC: Record<string, (left: number, right: number) => number | boolean> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "<": (left, right) => left < right,
  ">": (left, right) => left > right,
  "<=": (left, right) => left <= right,
  ">=": (left, right) => left >= right,
};

function binary(sign: string, left: Value, right: Value, run: Run): Value {
  if (sign === "==" || sign === "is") return equals(left, right);
  if (sign === "in") return contains(right, left);
  if (typeof left.constant === "number" && typeof right.constant === "number")
    return constant(ARITHMETIC[sign]?.(left.constant, right.constant));
  if (sign === "+" && (left.items || right.items) && run.isPython) {
    const sum = list([], run.memory.depth);
    for (const part of [left, right]) run.memory.extend(sum, part);
    return sum;
  }
  if (sign === "+") return joined([left, right]);
  if (sign === "/" && run.isPython && right.constant === undefined) return joinedPath([left, right], PATH);
  if (sign === "%" && run.isPython)
    return formatted(left, /%(?:\((\w{1,64})\))?[sdr]/, right.items ?? [right], right.fields);
  if (sign === "|" && left.fields && right.fields)
    return record([...left.fields, ...right.fields], left.isOpen || right.isOpen);
  return opaque(
    left.origin | right.origin,
    /O_(?:WRONLY|RDWR|TRUNC)/.test(left.name ?? "") ? left.name : undefined,
  );
}

const OPPOSITES: Record<string, string> = { "!=": "==", "is not": "is", "not in": "in" };

/** An operator whose operands all run. */
export function operate(sign: string, operands: Value[], run: Run): Value {
  const [first = opaque(), ...rest] = operands;
  if (sign === "not") return negated(first, run);
  if (sign in OPPOSITES) return negated(operate(OPPOSITES[sign]!, operands, run), run);
  if (sign === "slice") return across([first], ([whole]) => sliced(whole!, rest));
  if (sign === "keys") return first.fields ? first : opaque(first.origin);
  if (sign === "getter") return { ...first, role: "property" };
  if (sign === "delete") optionsOf(first).forEach((each) => run.memory.loosen(each));
  return rest[0]
    ? across([first, rest[0]], ([left, right]) => binary(sign, left!, right!, run))
    : opaque(first.origin);
}
