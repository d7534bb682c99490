import { findSecrets, type Secret } from "../text/mask";
import type { Hit } from "./judgement";
import { HOLD_SCORE } from "./types";

const REFERENCE = /\$\{(\w+)\}|\$([A-Za-z_]\w*)/g;
const PIPELINE = /(?:[^;&|\n]|\|(?!\|))+/g;

/** For each position of the text, whether one of the ranges covers it. */
function coverage(length: number, ranges: (readonly [number, number])[]): Int32Array {
  const depth = new Int32Array(length + 1);
  for (const [start, end] of ranges) {
    depth[start] = (depth[start] ?? 0) + 1;
    depth[end] = (depth[end] ?? 0) - 1;
  }
  for (let at = 1; at <= length; at += 1) depth[at] = (depth[at] ?? 0) + (depth[at - 1] ?? 0);
  return depth;
}

/** The variables that a risky step uses, or that are copied to another name, other than as a credential. */
function operandNames(command: string, risks: Hit[]): Set<string> {
  const risky = coverage(
    command.length,
    risks.map(({ range }) => range ?? [0, command.length]),
  );
  // A literal in each reference's place shows which of them stand where a secret would.
  const filled = command.replace(REFERENCE, (reference) => "x1".padEnd(reference.length, "x"));
  const credential = coverage(
    command.length,
    findSecrets(filled, "shell").map(({ start, end }) => [start, end]),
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
export function withoutOperands(secrets: Secret[], command: string, hits: Hit[]): Secret[] {
  const risks = hits.filter(({ score }) => score >= HOLD_SCORE);
  if (risks.length === 0 || !command.includes("$")) return secrets;
  const operands = operandNames(command, risks);
  return secrets.filter(({ start }) => {
    const name = /\b(\w+)=\$?["']?$/.exec(command.slice(Math.max(0, start - 110), start))?.[1];
    return name === undefined || !operands.has(name);
  });
}
