import { exactJson, markedDigits, markNumber, withMarkedNumbers } from "../json/numbers";
import { isRecord } from "../json/values";
import {
  compileExpression,
  compileTemplate,
  type Expression,
  type Template,
  type Variables,
} from "../policy/cel";
import type { ConnectorCall } from "../policy/types";
import type { ConnectorRequest, Json } from "./types";

const ROUTE = /^(GET|POST|PUT|PATCH|DELETE) +(?=\/)/i;

/** A policy's `undo` as plain JSON, so that it outlasts a change of policy. */
export interface WrittenCall {
  connector: string;
  call: string;
  args: Record<string, string>;
}

function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
}

export function writeCall({ connector, call, args }: ConnectorCall): WrittenCall {
  return { connector, call: call.source, args: mapValues(args, ({ source }) => source) };
}

export function readCall({ connector, call, args }: WrittenCall): ConnectorCall {
  return {
    connector,
    call: compileTemplate(call, "undo"),
    args: mapValues(args, (source) => compileExpression(source, "undo")),
  };
}

/** The HTTP method of a `call`, or nothing if it names an MCP tool. */
export function methodOf({ source }: Template): string | undefined {
  return ROUTE.exec(source)?.[1]?.toUpperCase();
}

/** A large whole number is an `int` to CEL, so that it is still a number when it is sent. */
function toCel(value: unknown): unknown {
  const digits = markedDigits(value);
  if (digits && /^-?\d+$/.test(digits)) return BigInt(digits);
  if (Array.isArray(value)) return value.map(toCel);
  return isRecord(value) ? mapValues(value, toCel) : value;
}

/** CEL's whole numbers are bigints, which JSON cannot hold. */
function toJson(value: unknown): unknown {
  if (typeof value === "bigint")
    return Number.isSafeInteger(Number(value)) ? Number(value) : markNumber(String(value));
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Date) return value.toISOString();
  if (!isRecord(value)) return value;
  if (![Object.prototype, null].includes(Object.getPrototypeOf(value)))
    throw new Error("an expression gives a value that JSON cannot hold");
  return mapValues(value, toJson);
}

/** A slash is refused rather than encoded, because many servers decode it before they route. */
function encoded(part: Expression, variables: Variables, inPath: boolean): string {
  const value = part(variables);
  if (!["string", "number", "bigint", "boolean"].includes(typeof value))
    throw new Error(`${part.source} is not text or a number`);
  const text = markedDigits(value) ?? String(value);
  if (text.trim() === "") throw new Error(`${part.source} is empty`);
  if (inPath && (/^\.\.?$/.test(text.trim()) || /[/\\]/.test(text)))
    throw new Error(`${part.source} would lead to another path`);
  return encodeURIComponent(text.toWellFormed());
}

/** Throws an Error that quotes the policy, and never a value. */
export function buildRequest(
  { connector, call, args: expressions }: ConnectorCall,
  given: Variables,
): ConnectorRequest {
  const read = (value: unknown): unknown => toCel(withMarkedNumbers(value));
  const variables = { args: read(given.args), before: read(given.before), result: read(given.result) };
  const args = mapValues(expressions, (expression) => toJson(expression(variables)));
  const method = methodOf(call);
  if (!method) {
    if (call.pieces.length > 1) throw new Error("an MCP tool's name cannot have a {…} part");
    return { connector, tool: call.source, args };
  }
  const route = call.pieces.reduce<string>(
    (text, piece) =>
      text + (typeof piece === "string" ? piece : encoded(piece, variables, !text.includes("?"))),
    "",
  );
  return { connector, method, path: route.replace(ROUTE, ""), args };
}

/** The address of a path under a connector's own, or nothing if it would lead elsewhere. */
export function addressOf(base: string, path: string, query: Json): URL | undefined {
  const root = new URL(base);
  const prefix = root.pathname.replace(/\/$/, "");
  const url = new URL(root.origin + prefix + path);
  if (url.origin !== root.origin || !url.pathname.startsWith(`${prefix}/`)) return undefined;
  for (const [name, value] of [...root.searchParams, ...Object.entries(query)])
    url.searchParams.append(
      name,
      markedDigits(value) ?? (typeof value === "string" ? value : exactJson(value)),
    );
  return url;
}
