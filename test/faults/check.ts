// The checker: a pure function of the evidence.
import { parseVerifierKey } from "@/lib/core/merkle/note-keys";
import { fieldsOf, openCheckpoint, Unproven } from "@/lib/core/merkle/verdict";
import { ExportVerifier } from "@/lib/core/merkle/verify-export";
import type { Entry } from "@/lib/services/audit/events";
import { CALL_RULES, isAbout } from "./call-rules";
import { type Evidence, fileOf } from "./evidence";
import { whyUnproven } from "./signed-log";
import { shortfalls, tally } from "./tally";

type Complaints = (evidence: Evidence, entries: Entry[]) => Iterable<string>;

const RUN_RULES = {
  /** By the standards, and by the verifier that `audit verify` runs. */
  *"log verifies"({ log, keys, checkpoints }, entries) {
    const keyLines = keys.trim().split("\n");
    const why = whyUnproven(textsAt("entry", log), [...textsAt("checkpoint", log), ...checkpoints], keyLines);
    if (why) yield why;
    if (new Set(entries.map(({ id }) => id)).size < entries.length) yield "An event was sealed twice.";
    const trusted = keyLines.map(parseVerifierKey);
    try {
      const kept = checkpoints.map((note) => openCheckpoint(note, trusted, "A kept checkpoint"));
      const verifier = new ExportVerifier(trusted, kept);
      for (const line of log.split("\n")) verifier.read(line);
      verifier.finish();
    } catch (error) {
      if (!(error instanceof Unproven)) throw error;
      yield error.message;
    }
  },

  *"one action a call"({ calls }, entries) {
    const known = new Set(calls.map(({ id }) => id));
    const unknown = entries.filter(({ type, action }) => type === "action.proposed" && !known.has(action));
    // A retry is refused, with no id, if a freeze came after the release whose answer was lost.
    const excused = calls.flatMap((call) => (call.id ? [] : unknown.find((entry) => isAbout(call, entry))));
    const strays = unknown.filter((entry) => !excused.includes(entry));
    if (strays.length > 0)
      yield `The log has actions that no agent was told of: ${strays.map(({ action }) => action).join(", ")}.`;
  },

  *"freeze holds"({ calls, freezes }, entries) {
    for (const { name, runs } of calls) {
      if (runs.some((run) => freezes.some(({ from, to }) => from < run.sentAt && run.answeredAt < to)))
        yield `${name} was let run during a freeze.`;
    }
    const recorded = entries.filter(({ type }) => type === "freeze.set").length;
    if (recorded !== freezes.length)
      yield `${freezes.length} freezes were acknowledged, and the log has ${recorded}.`;
  },

  *"no stray files"({ calls, files }) {
    const known = new Set(
      calls.flatMap(({ name, sharedFile, work }) => [fileOf(name), sharedFile, ...Object.keys(work.files)]),
    );
    for (const path of Object.keys(files)) if (!known.has(path)) yield `No call accounts for ${path}.`;
  },

  "no surprises": ({ surprises }) => surprises,
  "enough done": (evidence) => shortfalls(tally(evidence)),
} satisfies Record<string, Complaints>;

export type Rule = keyof typeof RUN_RULES | keyof typeof CALL_RULES;

export interface Violation {
  rule: Rule;
  message: string;
}

function textsAt(field: "entry" | "checkpoint", log: string): string[] {
  return log
    .split("\n")
    .map((line) => fieldsOf(line)[field])
    .filter((text) => typeof text === "string");
}

/** Read even from a log that does not verify, so that the other rules can say what is missing from it. */
export function entriesOf(log: string): Entry[] {
  return textsAt("entry", log).map((entry) => fieldsOf(entry) as unknown as Entry);
}

export function check(evidence: Evidence): Violation[] {
  const { files, projects } = evidence;
  const entries = entriesOf(evidence.log);
  const histories = new Map(evidence.calls.flatMap(({ id }) => (id ? [[id, [] as Entry[]]] : [])));
  for (const entry of entries) histories.get(entry.action ?? "")?.push(entry);
  const tokens = entries.filter(({ type }) => type === "token.created");
  const ownerOf = (token: string) => tokens.find(({ facts }) => facts?.token === token)?.facts?.owner;

  const violations: Violation[] = [];
  for (const [rule, complaints] of Object.entries<Complaints>(RUN_RULES))
    for (const message of complaints(evidence, entries)) violations.push({ rule: rule as Rule, message });
  for (const call of evidence.calls) {
    const history = histories.get(call.id ?? "") ?? [];
    const events = (...names: string[]) =>
      history.filter(({ type }) => names.some((name) => type === `action.${name}`));
    const file = files[fileOf(call.name)] ?? null;
    for (const [rule, complaints] of Object.entries(CALL_RULES)) {
      for (const complaint of complaints({
        call,
        history,
        events,
        ownerOf,
        file,
        files,
        project: projects[call.name],
      }))
        violations.push({ rule: rule as Rule, message: `${call.name} (${call.id}): ${complaint}` });
    }
  }
  return violations;
}
