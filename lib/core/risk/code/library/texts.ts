// What is done with strings. Methods that are not here give something unknown.
import { merged } from "../../../merged";
import { ORIGIN, UNKNOWN } from "../../../shell/data";
import { ANY, type Handler, type Library, type ScriptCall } from "../evaluate/call";
import { contains, formatted, nameTest, sliced } from "../evaluate/operators";
import {
  constant,
  either,
  elementsOf,
  isExact,
  isListed,
  joined,
  list,
  listLike,
  opaque,
  originOf,
  text,
  type Value,
} from "../evaluate/values";

const TEXT = /^<(?:text|suffix|url)>$/;

export const asText = ({ value, origin, setting, path, encodes }: Value): Value => ({
  encodes,
  value,
  origin,
  setting,
  path,
});

export function quoted(word: Value): Value {
  const isBare = /^[\w@%+=:,./*-]+$/.test(word.value.replaceAll(UNKNOWN, "_"));
  return text(isBare ? word.value : `'${word.value.replaceAll("'", "'\\''")}'`, word.origin);
}

export function joinedList(whole: Value, separator: string): Value {
  if (!whole.items) return opaque(whole.origin);
  const versions = [whole.items, ...(whole.sure?.length ? [whole.sure] : [])];
  return either(versions.map((items) => joined(items, separator)));
}

function anyNameTest(name: Value, patterns: string[]): Value {
  const tests = patterns.map((pattern) => nameTest(name, pattern).narrows);
  const narrows =
    tests[0] && tests.every(Boolean) ? { ...tests[0], to: either(tests.map((each) => each!.to)) } : undefined;
  return { ...opaque(), narrows };
}

const changing =
  (change: (value: string, call: ScriptCall) => string): Handler =>
  (call) =>
    isListed(call.receiver)
      ? call.receiver
      : { ...asText(call.receiver), value: change(call.receiver.value, call) };

const atEdge =
  (isEnd: boolean): Handler =>
  ({ receiver, first }) => {
    const wanted = first.items ?? [first];
    if (!wanted.every(isExact)) return opaque();
    if (isExact(receiver))
      return constant(
        wanted.some(({ value }) =>
          isEnd ? receiver.value.endsWith(value) : receiver.value.startsWith(value),
        ),
      );
    return anyNameTest(
      receiver,
      wanted.map(({ value }) => (isEnd ? `*${value}` : `${value}*`)),
    );
  };

function stripped(value: string, { method, positional: [given] }: ScriptCall): string {
  const drops = (char: string): boolean =>
    (given ? given.value.includes(char) : char.trim() === "") && char !== UNKNOWN;
  let [start, end] = [0, value.length];
  while (!/^r|End$/.test(method) && start < end && drops(value[start]!)) start++;
  while (!/^l|Start$/.test(method) && end > start && drops(value[end - 1]!)) end--;
  return value.slice(start, end);
}

const split: Handler = ({ receiver, method, positional: [separator, limit], run }) => {
  // One line or field of a file of secrets is not the file.
  const origin = receiver.origin & ORIGIN.localData ? receiver.origin : receiver.origin & ~ORIGIN.secret;
  const isPlain = !separator || (isExact(separator) && separator.value !== "" && !separator.name);
  if (
    receiver.value === UNKNOWN ||
    receiver.value.length > 4096 ||
    !isPlain ||
    (limit && limit.constant !== 1)
  )
    return listLike([opaque(origin)]);
  const parts =
    method === "splitlines"
      ? receiver.value.split("\n")
      : separator
        ? receiver.value.split(separator.value)
        : receiver.value.trim().split(/\s+/);
  const kept =
    limit && run.isPython && parts.length > 2
      ? [parts[0]!, parts.slice(1).join(separator?.value ?? " ")]
      : parts;
  return {
    ...list(
      kept.map((part) => text(part, origin)),
      run.memory.depth,
    ),
    isOpen: !isExact(receiver),
  };
};

const replace: Handler = ({ receiver, positional: [old, fresh], method, run }) => {
  if (!old || !fresh || receiver.value.length > 4096 || fresh.value.length > 512)
    return opaque(receiver.origin | originOf([fresh]));
  if (old.name === "<pattern>" && /^\^-[-+?{},\d]*$/.test(old.value))
    return text(receiver.value.replace(/^--?/, fresh.value), receiver.origin);
  if (!isExact(old) || old.name || fresh.closure || isListed(receiver))
    return opaque((receiver.origin & ~ORIGIN.fileSearch) | fresh.origin);
  const value =
    run.isPython || method === "replaceAll"
      ? receiver.value.split(old.value).join(fresh.value)
      : receiver.value.replace(old.value, () => fresh.value);
  return text(value, receiver.origin | fresh.origin);
};

/** A regular expression that only asks for a file's extension, such as `\.(js|map)$`. */
function endingTest(name: Value, pattern: Value): Value {
  const endings = /^\\\.(?:\((?:\?:)?)?([\w|]{1,80})\)?\$$/.exec(pattern.value)?.[1]?.split("|") ?? [];
  return anyNameTest(
    name,
    endings.map((ending) => `*.${ending}`),
  );
}

const decoded: Handler = (call) => opaque(ORIGIN.decoded | originOf(call.values));

export const TEXTS: Library = [
  [
    TEXT,
    {
      "lower toLowerCase casefold": changing((value) => value.toLowerCase()),
      "upper toUpperCase": changing((value) => value.toUpperCase()),
      "strip lstrip rstrip trim trimStart trimEnd": changing(stripped),
      "encode decode toString": changing((value) => value),
      removeprefix: changing((value, { first }) =>
        value.startsWith(first.value) ? value.slice(first.value.length) : value,
      ),
      "startswith startsWith": atEdge(false),
      "endswith endsWith": atEdge(true),
      includes: ({ receiver, first }) => contains(receiver, first),
      "slice substring": ({ receiver, positional }) =>
        sliced(receiver, positional.length > 0 ? positional : [constant(0)]),
      "split splitlines": split,
      "replace replaceAll": replace,
      concat: ({ receiver, positional }) => joined([receiver, ...positional]),
      format: ({ receiver, positional, args }) =>
        formatted(receiver, /\{(\w{0,64})(?:[!:][^{}]{0,16})?\}/, positional, args.named),
      join: ({ receiver, first, run }) =>
        run.isPython && isExact(receiver) ? joinedList(first, receiver.value) : undefined,
    },
  ],
  [
    /^(?:|textwrap|os|inspect|sqlalchemy.*|psycopg2?\.sql)$/,
    {
      "str String dedent cleandoc fspath text SQL": ({ first }) =>
        first.items || first.fields ? undefined : asText(first),
    },
  ],
  [
    /^$/,
    {
      RegExp: ({ first }) => ({ ...first, name: "<pattern>" }),
      "int Number parseInt": ({ first }) =>
        isExact(first) ? constant(Number(first.value)) : opaque(first.origin),
    },
  ],
  [
    /^(?:shlex|pipes)$/,
    {
      quote: ({ first }) => quoted(first),
      join: ({ first }) => joined(elementsOf(first).map(quoted), " "),
      // The line is split again when it is run.
      split: ({ first }) =>
        /['"\\]/.test(first.value) || !isExact(first)
          ? asText(first)
          : list(
              first.value
                .trim()
                .split(/\s+/)
                .slice(0, 256)
                .map((word) => text(word)),
            ),
    },
  ],
  [
    /^(?:JSON|json|querystring|urllib\.parse|)$/,
    {
      "stringify dumps urlencode URLSearchParams": ({ first }) =>
        isExact(first)
          ? text(JSON.stringify(first.value), first.origin)
          : merged(opaque(first.origin), { encodes: first }),
    },
  ],
  [/^<pattern>$/, { test: ({ receiver, first }) => endingTest(first, receiver) }],
  [/^<text>$/, { match: ({ receiver, first }) => endingTest(receiver, first) }],
  [
    /^fnmatch$/,
    { fnmatch: ({ positional: [name, pattern] }) => name && pattern && nameTest(name, pattern.value) },
  ],
  [
    /^(?:urllib\.parse)?$/,
    {
      urljoin: ({ positional }) =>
        joined(positional.slice(/^https?:/.test(positional[1]?.value ?? "") ? 1 : 0), "/"),
    },
  ],
  [ANY, { "b64decode decodebytes atob fromhex unhexlify": decoded }],
  [
    /^Buffer$/,
    {
      from: (call) =>
        /base64|hex/.test(call.positional[1]?.value ?? "") ? decoded(call) : asText(call.first),
    },
  ],
];
