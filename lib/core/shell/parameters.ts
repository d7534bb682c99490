import type { ParameterExpansionPart, Word } from "unbash";
import { SKIPS_COMMAND } from "./branches/choices";
import { removePattern } from "./branches/patterns";
import {
  type Data,
  ENV_FILE,
  guessed,
  isKnown,
  isSingle,
  isSure,
  NOTHING,
  ORIGIN,
  UNKNOWN,
  unknownData,
} from "./data";
import type { Scope, Values } from "./scope";

const NUMBER: readonly Data[] = [{ value: "0", origin: ORIGIN.guessed }];
const SOME_NUMBER: readonly Data[] = [{ value: `1${UNKNOWN}`, origin: 0 }];
const LONGEST_EDITED = 1024;

/** A variable that turns something on for one run. People give it with the command, and keep none in the environment. */
const SWITCH =
  /^(?:DO|ALLOW|ENABLE|WITH|SKIP|NO|FORCE|CONFIRM)_\w+$|(?:^|_)(?:DRY|DRY_?RUN|FORCE|CONFIRM|CONFIRMED|YES|APPLY|EXECUTE|REALLY|CLEAN|RESET|PURGE|PRUNE|WIPE|FRESH|DEPLOY|PUBLISH|PUSH|UPLOAD|RELEASE|DELETE|DESTROY|NUKE)$/;

export const isSwitch = (name: string): boolean => SWITCH.test(name);

/** The key that marks a variable as handed on to other programs. */
export const exportKey = (name: string): string => `export ${name}`;

const count = (values: Values): readonly Data[] =>
  values?.every(isSingle) ? [{ value: String(values.length), origin: 0 }] : [unknownData()];

const asOneWord = (values: Values): Values =>
  values && [
    {
      value: values.map(({ value }) => value).join(" "),
      origin: values.reduce((all, { origin }) => all | origin, 0),
    },
  ];

/** In a file, the arguments are known to their end, and so is the last command's status. */
function lookUpInFile(scope: Scope, name: string): Values {
  const positional = scope.get("@");
  if (name === "?") return [scope.outcome.ok ? { value: "0", origin: 0 } : unknownData()];
  if (name === "#") return count(positional);
  if (name === "*") return asOneWord(positional);
  if (!/^[1-9]\d*$/.test(name))
    return lookUp(scope, name) ?? (SWITCH.test(name) && !scope.get(ENV_FILE) ? [NOTHING] : undefined);
  if (!positional?.slice(0, Number(name) - 1).every(isSingle)) return undefined;
  return [positional[Number(name) - 1] ?? NOTHING];
}

/** What `$name` holds, or nothing when the script has not set it. */
export function lookUp(scope: Scope, name: string, isInFile = false): Values {
  if (isInFile) {
    const values = lookUpInFile(scope, name);
    // Under `set -u` a missing argument is an error, not an empty word.
    return values?.[0] === NOTHING && /^\d/.test(name) && scope.get("set -u") ? undefined : values;
  }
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
  operand: (word: Word, isPattern?: boolean) => Data,
  isInFile = false,
): Values {
  const { operation, parameter } = part;
  const held = isInFile && operation ? lookUpInFile(scope, parameter) : lookUp(scope, parameter, isInFile);
  const values = select(held, part, operand);
  if (isInFile) {
    const exact = expandInFile(part, values, scope, operand);
    if (exact) return exact;
  }
  const words = operandsOf(part).map((word) => operand(word));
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
  const origin = words.reduce((all, word) => all | (word.origin & ORIGIN.guessed), first.origin);
  return [{ value: edit(first.value, operation.operator, words), origin }];
}

/** `${name:-word}` and its kin. A variable that only the environment could set is taken to have its default. */
function withDefault(name: string, operator: string, values: Values, word: () => Data, scope: Scope): Values {
  const first = values?.[0];
  const isGiven = first && !(first.origin & ORIGIN.guessed) && isKnown(first.value);
  // The environment's names are in capitals.
  const isUnset = !values && /^_*[a-z](?!pm_|.*proxy)/.test(name) && !scope.get(ENV_FILE);
  const isEmpty =
    isUnset ||
    values?.length === 0 ||
    first === NOTHING ||
    (isGiven && first.value === "" && operator[0] === ":");
  if (operator.endsWith("?")) {
    if (isEmpty && /^\d/.test(name)) scope.ended = true;
    return isEmpty ? [unknownData()] : (values ?? [unknownData()]);
  }
  if (operator.endsWith("+")) {
    if (isEmpty) return [NOTHING];
    const given = word();
    if (isGiven) return [given];
    return SKIPS_COMMAND.test(given.value) || /dry|^-n$/.test(given.value)
      ? [unknownData()]
      : guessed([given]);
  }
  if (!isEmpty && (first?.value || isGiven)) return values;
  const fallback = word();
  const isInherited = !values && /^[A-Za-z_]/.test(name) && !scope.get(ENV_FILE);
  const chosen =
    isEmpty || (isInherited && fallback.value)
      ? [fallback]
      : fallback.value
        ? guessed([fallback])
        : [unknownData()];
  if (operator.endsWith("=")) scope.set(name, chosen);
  return chosen;
}

/** The expansions that a file's branches turn on, where they can be worked out exactly. */
function expandInFile(
  { prefix, operation, parameter, index }: ParameterExpansionPart,
  values: Values,
  scope: Scope,
  operand: (word: Word, isPattern?: boolean) => Data,
): Values {
  const first = values?.[0];
  const isList = parameter === "@" || index?.text === "@" || index?.text === "*";
  if (prefix === "#" && isList) return count(values);
  if (prefix) return undefined;
  if (!operation) return index?.text === "*" ? asOneWord(values) : undefined;
  if (operation.type === "Default") {
    // `${1+"$@"}` and `${list[@]+"${list[@]}"}` are old ways to write the list.
    if (operation.operator.endsWith("+") && operation.operand.text.includes("@"))
      return (isList ? values : scope.get("@")) ?? [unknownData()];
    return withDefault(parameter, operation.operator, values, () => operand(operation.operand), scope);
  }
  if (operation.type === "Slice") {
    const [start, length] = [operation.offset, operation.length].map(
      (word) => word && Number(operand(word).value),
    );
    const from = parameter === "@" && start! > 0 ? start! - 1 : start!;
    const isClear = Number.isInteger(from) && (length === undefined || length >= 0);
    if (isClear && isList && values?.every(isSingle)) return values.slice(from).slice(0, length);
    return isClear && !isList && first && isSure(first)
      ? [{ ...NOTHING, value: first.value.slice(from).slice(0, length) }]
      : [unknownData(first?.origin)];
  }
  if (operation.type !== "Remove" || isList || !first || first.value.length > LONGEST_EDITED / 4)
    return undefined;
  if (!isKnown(first.value) || /[*?[]/.test(first.value)) return undefined;
  const pattern = operand(operation.operand, true);
  const value = isKnown(pattern.value)
    ? removePattern(first.value, operation.operator, pattern.value)
    : undefined;
  return value === undefined ? undefined : [{ value, origin: first.origin | pattern.origin }];
}

function select(
  values: readonly Data[] | undefined,
  { index, parameter }: ParameterExpansionPart,
  operand: (word: Word) => Data,
): readonly Data[] | undefined {
  if (!index) return parameter === "@" || parameter === "*" ? values : values?.slice(0, 1);
  if (index.text === "@" || index.text === "*") return values;
  const wanted = operand(index);
  const isKeyed = values?.[0]?.key !== undefined;
  const element = isKeyed
    ? values.findLast(({ key }) => key === wanted.value)
    : values?.[Number(wanted.value)];
  if (!element) return [unknownData()];
  return isSure(wanted) && values!.every(isSingle) ? [element] : guessed([element]);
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
