import type { ParameterExpansionPart, Word } from "unbash";
import { type Data, isKnown, ORIGIN, UNKNOWN, unknownData } from "./data";
import type { Scope } from "./scope";

const NUMBER: readonly Data[] = [{ value: "0", origin: 0 }];
const SOME_NUMBER: readonly Data[] = [{ value: `1${UNKNOWN}`, origin: 0 }];
const LONGEST_EDITED = 1024;

/** What `$name` holds, or nothing when the script has not set it. */
export function lookUp(scope: Scope, name: string): readonly Data[] | undefined {
  if (name === "?" || name === "#") return NUMBER;
  if (name === "$" || name === "!" || name === "RANDOM") return SOME_NUMBER;
  if (/^AWS_SECRET|PRIVATE_KEY$/.test(name)) return scope.get(name) ?? [unknownData(ORIGIN.secret)];
  if (name === "*") return scope.get("@");
  if (!/^[1-9]\d*$/.test(name)) return scope.get(name);
  const positional = scope.get("@")?.[Number(name) - 1];
  return positional && [positional];
}

/** What `${…}` yields. `operand` expands a word inside it. */
export function expandParameter(
  part: ParameterExpansionPart,
  scope: Scope,
  operand: (word: Word) => Data,
): readonly Data[] | undefined {
  const values = select(lookUp(scope, part.parameter), part, operand);
  const { operation } = part;
  const words = operandsOf(part).map(operand);
  if (part.prefix) return part.prefix === "#" ? SOME_NUMBER : undefined;
  if (!operation) return values;
  if (operation.type === "Default") {
    if (operation.operator.endsWith("?")) return values;
    if (operation.operator.endsWith("+")) return words;
    if (values?.[0]?.value) return values;
    if (operation.operator.endsWith("=")) scope.set(part.parameter, words);
    return words;
  }
  if (operation.type === "Slice" && part.parameter === "@") {
    return values?.slice(Math.max(0, Number(words[0]?.value) - 1) || 0);
  }
  const first = values?.[0];
  if (!first || values.length > 1 || first.value.length > LONGEST_EDITED)
    return first && [unknownData(first.origin)];
  return [{ value: edit(first.value, operation.operator, words), origin: first.origin }];
}

function select(
  values: readonly Data[] | undefined,
  { index, parameter }: ParameterExpansionPart,
  operand: (word: Word) => Data,
): readonly Data[] | undefined {
  if (!index) return parameter === "@" || parameter === "*" ? values : values?.slice(0, 1);
  if (index.text === "@" || index.text === "*") return values;
  const position = Number(operand(index).value);
  const element = values?.[position];
  return element && [element];
}

function operandsOf({ operation }: ParameterExpansionPart): Word[] {
  if (!operation) return [];
  if (operation.type === "Replace") return [operation.pattern, operation.replacement];
  if (operation.type === "Slice")
    return operation.length ? [operation.offset, operation.length] : [operation.offset];
  return "operand" in operation && operation.operand ? [operation.operand] : [];
}

function edit(value: string, operator: string, [first, second]: Data[]): string {
  const pattern = first?.value ?? "";
  if (operator === ",,") return value.toLowerCase();
  if (operator === "^^") return value.toUpperCase();
  if (isKnown(pattern) && !/[*?[]/.test(pattern)) {
    const replacement = (second?.value ?? "").slice(0, 64);
    if (operator[0] === "%")
      return pattern && value.endsWith(pattern) ? value.slice(0, -pattern.length) : value;
    if (operator[0] === "#") return value.startsWith(pattern) ? value.slice(pattern.length) : value;
    if (operator === "/") return value.replace(pattern, () => replacement);
    if (operator === "//" && pattern) return value.split(pattern).join(replacement);
  }
  // Edits of a file's name, the usual case, leave it in its folder.
  if (operator === "##" && pattern === "*/") return value.slice(value.lastIndexOf("/") + 1);
  if (operator[0] === "%" && !value.startsWith(UNKNOWN)) {
    return `${value.slice(0, value.lastIndexOf("/") + 1) || "./"}${UNKNOWN}`;
  }
  return UNKNOWN;
}
