import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import type { z } from "zod";
import { oneLine } from "../text/escape";
import type { Failure, PolicyError } from "./types";

export const MAX_POLICY_BYTES = 256 * 1024;
const MAX_ALIASES = 100;
const MAX_ERRORS = 50;

type Path = readonly PropertyKey[];

export interface ParsedYaml {
  ok: true;
  data: unknown;
  /** An error at the value that this path leads to, or at the nearest one that exists. */
  errorAt: (path: Path, message: string) => PolicyError;
}

export function failure(errors: PolicyError[]): Failure {
  const sorted = errors.toSorted((a, b) => a.line - b.line).slice(0, MAX_ERRORS);
  return { ok: false, errors: sorted.map(({ line, message }) => ({ line, message: oneLine(message, 400) })) };
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
  }
  return offset;
}

function nameOf(path: Path, what: string): string {
  const name = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`)).join("");
  return name.replace(/^\./, "") || `The ${what}`;
}

const STAR_HINT = "A value that starts with * must be in quotes.";

function explain(error: YAMLError, text: string, what: string): string {
  if (error.code === "MULTIPLE_DOCS") return `A ${what} is one YAML document. Remove the second one's ---.`;
  if (error.code === "DUPLICATE_KEY") return "This key appears twice. Keep one.";
  if (error.code === "TAG_RESOLVE_FAILED")
    return "This reads as a YAML tag, which cannot be used here. A value that starts with ! must be in quotes.";
  if (error.code === "RESOURCE_EXHAUSTION") return "This is nested too deeply.";
  if (text.slice(error.pos[0] - 1, error.pos[0] + 1) === "${")
    return "Inside {…} or […], a value with a ${VARIABLE} must be in quotes.";
  const hint = text[error.pos[0]] === "*" || /alias/i.test(error.message) ? ` ${STAR_HINT}` : "";
  return `This is not valid YAML: ${error.message.replace(/\.$/, "")}.${hint}`;
}

/** The library's own check for repeated keys is quadratic, and its alias errors have no position. */
function findFaults(document: Document, report: (offset: number, message: string) => void): void {
  const anchors = new Set<string>();
  let aliases = 0;
  visit(document, {
    Node(_, node) {
      if ("anchor" in node && node.anchor) anchors.add(node.anchor);
    },
    Alias(_, { source, range }, path) {
      aliases += 1;
      if (!anchors.has(source)) report(range?.[0] ?? 0, `*${source} reads as a YAML alias. ${STAR_HINT}`);
      else if (path.some((outer) => isCollection(outer) && outer.anchor === source))
        report(range?.[0] ?? 0, `*${source} is inside the value that it stands for. Write the value out.`);
      else if (aliases === MAX_ALIASES + 1)
        report(range?.[0] ?? 0, `There are more than ${MAX_ALIASES} aliases.`);
    },
    Map(_, map) {
      if (map.anchor) anchors.add(map.anchor);
      const seen = new Set<unknown>();
      for (const { key } of map.items) {
        const offset = (isNode(key) ? key : map).range?.[0] ?? 0;
        if (!isScalar(key))
          report(offset, "A key must be plain text. Put a value with {…} or […] in quotes.");
        else if (seen.has(key.value)) report(offset, `${String(key.value)} appears twice. Keep one.`);
        else seen.add(key.value);
      }
    },
  });
}

/** Without a BOM, and with a lone CR as a line's end, which the library does not take it for. */
export function parsableText(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r(?!\n)/g, "\n");
}

/** The core schema, whatever a %YAML line says, so that `off` is always a word. */
export function parseYaml(text: string, lineCounter?: LineCounter): Document.Parsed {
  return parseDocument(text, {
    schema: "core",
    merge: true,
    // Or !!set and !!omap would give objects that pass for empty mappings.
    resolveKnownTags: false,
    prettyErrors: false,
    // Its warnings would quote the text on standard error.
    logLevel: "error",
    uniqueKeys: false,
    lineCounter,
  });
}

/** Reads YAML that starts on `firstLine` of its file. */
export function readYaml(text: string, firstLine = 1, what = "policy"): ParsedYaml | Failure {
  const refuse = (message: string): Failure => failure([{ line: firstLine, message }]);
  if (Buffer.byteLength(text) > MAX_POLICY_BYTES)
    return refuse(`The ${what} is larger than the limit of 256 KiB.`);
  if (text.includes("\0")) return refuse(`The ${what} holds NUL characters. Save it as UTF-8 text.`);

  const lines = new LineCounter();
  const lineAt = (offset: number): number =>
    Math.max(1, lines.linePos(Math.min(offset, text.trimEnd().length)).line) + firstLine - 1;
  try {
    const document = parseYaml(parsableText(text), lines);
    const errors = [...document.errors, ...document.warnings]
      .slice(0, MAX_ERRORS)
      .map((error) => ({ line: lineAt(error.pos[0]), message: explain(error, text, what) }));
    if (errors.length === 0)
      findFaults(document, (offset, message) => errors.push({ line: lineAt(offset), message }));
    if (errors.length > 0) return failure(errors);
    return {
      ok: true,
      data: document.toJS({ maxAliasCount: MAX_ALIASES }) as unknown,
      errorAt: (path, message) => ({
        line: lineAt(offsetOf(document, path)),
        message: `${nameOf(path, what)} ${message}`,
      }),
    };
  } catch (error) {
    if (error instanceof RangeError) return refuse(`The ${what} is nested too deeply.`);
    if (error instanceof ReferenceError)
      return refuse(`The ${what}'s aliases expand to too much. Write the values out.`);
    return refuse(`This is not valid YAML: ${(error as Error).message}.`);
  }
}

export function schemaFailure(source: ParsedYaml, error: z.ZodError, under: Path = []): Failure {
  const issues = error.issues.slice(0, MAX_ERRORS);
  return failure(issues.map(({ path, message }) => source.errorAt([...under, ...path], message)));
}
