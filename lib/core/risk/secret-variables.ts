import type { Stretch } from "../text/edits";
import { findSecrets, type Secret } from "../text/mask";
import { isSecretName, SECRET_HINT } from "../text/secrets/names";
import { readValue } from "../text/secrets/read-value";
import type { Range } from "./judgement";

const REFERENCE = /\$\{(\w+)\}|\$([A-Za-z_]\w*)/g;
const LONE_REFERENCE = /^\$\{?(\w+)\}?$/;
/** The name that is set, and the variable that it is copied from, if that is all of its value. */
const SHELL_ASSIGNMENT = /(?<![^\s;&|(])([A-Za-z_]\w{0,100})=(?:"?\$\{?(\w{1,100})\}?"?(?![^\s;&|)]))?/g;
const CODE_ASSIGNMENT = /(?<![\w.])([A-Za-z_]\w{0,100}) ?= ?(?:(?=["'])|([A-Za-z_]\w{0,100})(?![^\s;]))/g;
const NAMED_VARIABLE = /(?<!\w)(\w{2,100})(?:["']\]?)? ?[=:] ?([A-Za-z_]\w{0,100})(?![\w.([])/g;
const PIPELINE = /(?:[^;&|\n]|\|(?!\|))+/g;

/** For each position of the text, whether one of the ranges covers it. */
export function coverage(length: number, ranges: Stretch[]): Int32Array {
  const depth = new Int32Array(length + 1);
  for (const [start, end] of ranges) {
    depth[start] = (depth[start] ?? 0) + 1;
    depth[end] = (depth[end] ?? 0) - 1;
  }
  for (let at = 1; at <= length; at += 1) depth[at] = (depth[at] ?? 0) + (depth[at - 1] ?? 0);
  return depth;
}

/** The variables that a risky call in a program uses, other than after a word such as `password=` or `Bearer`. */
function codeOperands(code: string, risky: Int32Array): Set<string> {
  const names = new Set<string>();
  for (const { 0: name, index } of code.matchAll(/\b\w+\b(?!["']? ?[=:])/g)) {
    if (!risky[index] || !SECRET_HINT.test(name)) continue;
    const isCredential = /(?:pass|pw|secret|token|key|auth|bearer)\w*["']?(?: ?[=:] ?| )[^\n]{0,20}$/i.test(
      code.slice(Math.max(0, index - 50), index),
    );
    if (!isCredential) names.add(name);
  }
  return names;
}

/** A literal in each reference's place shows which of them stand where a secret would. */
function credentialPlaces(command: string): Secret[] {
  return findSecrets(
    command.replace(REFERENCE, (reference) => "x1".padEnd(reference.length, "x")),
    "shell",
  );
}

/** The values of variables that are used as a secret under another name, as in `X=abc1; export PASSWORD=$X`. */
export function heldInVariables(text: string, isShell: boolean): Secret[] {
  if (isShell ? !text.includes("$") : !SECRET_HINT.test(text)) return [];
  const assignments = [...text.matchAll(isShell ? SHELL_ASSIGNMENT : CODE_ASSIGNMENT)];
  if (assignments.length === 0) return [];
  const used = isShell
    ? credentialPlaces(text).map(({ start, end }) => LONE_REFERENCE.exec(text.slice(start, end))?.[1])
    : [...text.matchAll(NAMED_VARIABLE)].map(([, label = "", name]) =>
        isSecretName(label) ? name : undefined,
      );
  const wanted = new Set(used);
  // From the last, so that one pass follows a chain of copies.
  return assignments.reverse().flatMap(({ 0: lead, 1: name, 2: source, index }) => {
    if (!wanted.has(name)) return [];
    if (source) wanted.add(source);
    return source ? [] : readValue(text, index + lead.length, isShell ? "shell" : "code").secrets;
  });
}

/** The variables that a risky step uses, or that are copied to another name, other than as a credential. */
function shellOperands(command: string, risky: Int32Array): Set<string> {
  const credential = coverage(
    command.length,
    credentialPlaces(command).map(({ start, end }) => [start, end]),
  );

  const names = new Set<string>();
  for (const { 0: pipeline, index: start } of command.matchAll(PIPELINE)) {
    const isRisky = risky.subarray(start, start + pipeline.length).some(Boolean);
    if (!isRisky && !/^\s*(?:export |local |for \w+ in |\w+=)/.test(pipeline)) continue;
    for (const { 1: braced, 2: bare, index } of pipeline.matchAll(REFERENCE)) {
      if (!credential[start + index]) names.add(braced ?? bare ?? "");
    }
  }
  return names;
}

/** Leaves out the values of variables that only look secret, as in `TOKEN=sales; dropdb $TOKEN`. */
export function withoutOperands(secrets: Secret[], text: string, risks: Range[], isShell: boolean): Secret[] {
  if (risks.length === 0) return secrets;
  const operands = (isShell ? shellOperands : codeOperands)(text, coverage(text.length, risks));
  return secrets.filter(({ start }) => {
    const name = /\b(\w+) ?= ?[$rf]?["']?$/.exec(text.slice(Math.max(0, start - 110), start))?.[1];
    return name === undefined || !operands.has(name);
  });
}
