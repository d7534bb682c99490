import { domainToASCII } from "node:url";
import { z } from "zod";
import { TIMES } from "../limits";
import { wordsOf } from "../text/words";
import { compileExpression, compileScore, compileTemplate, type Expression, type Stage } from "./cel";
import { compileGlob, isGlob } from "./glob";
import { checkProgram, compileUse, readProgramName } from "./programs";
import { checkRoute } from "./routes";
import { suggest } from "./suggest";
import { GATE_MODES, HEADLESS_MODES, MODES } from "./types";

const MAX_TEXT = 1000;
const MAX_ISSUES = 50;

/** A mapping whose keys may be left empty, and whose unknown keys each get an error with a suggestion. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const known = Object.keys(shape);
  const object = z.object(shape, { error: `must be a mapping, with keys such as ${known[0]}.` });
  // One step does both, because zod stops at a failed step and a lead should see every error at once.
  return z.unknown().transform((value, context) => {
    const isMapping = typeof value === "object" && !Array.isArray(value);
    const entries = isMapping ? Object.entries(value ?? {}) : [];
    for (const [key] of entries.filter(([name]) => !known.includes(name)).slice(0, MAX_ISSUES))
      context.addIssue({
        code: "custom",
        path: [key],
        message: `is not a known key. ${suggest(key, known)}`,
      });
    const parsed = object.safeParse(
      isMapping ? Object.fromEntries(entries.filter(([, entry]) => entry !== null)) : value,
    );
    if (parsed.success) return parsed.data;
    for (const { path, message } of parsed.error.issues.slice(0, MAX_ISSUES))
      context.addIssue({ code: "custom", path, message });
    return z.NEVER;
  });
}

function oneOf<const Values extends readonly [string, ...string[]]>(values: Values) {
  return z.preprocess(
    (value) => (typeof value === "string" ? value.toLowerCase() : value),
    z.enum(values, {
      error: ({ input }) =>
        `cannot be ${JSON.stringify(input)}. ${suggest(typeof input === "object" ? "" : String(input), values)}`,
    }),
  );
}

function wholeNumber(min: number, max: number) {
  const error = `must be a whole number from ${min} to ${max}.`;
  return z.int({ error }).min(min, { error }).max(max, { error });
}

function listOf<Item extends z.ZodType>(item: Item) {
  return z.array(item, { error: "must be a list, such as [a, b]." }).default([]);
}

export const text = z
  .string({ error: ({ input }) => (input === undefined ? "is missing." : "must be text. Put it in quotes.") })
  .trim()
  .min(1, { error: "cannot be empty." })
  .max(MAX_TEXT, { error: `is longer than ${MAX_TEXT} characters.` });

/** Turns what a compiler throws into an error at that value. */
export function compiled<Input, Output>(
  compile: (source: Input) => Output,
): (source: Input, context: z.RefinementCtx) => Output {
  return (source, context) => {
    try {
      return compile(source);
    } catch (error) {
      context.addIssue({
        code: "custom",
        message: `cannot be used: ${(error as Error).message.replace(/\.$/, "")}.`,
      });
      return z.NEVER;
    }
  };
}

const host = text.transform(
  compiled((source: string) => {
    const name = source.toLowerCase().replace(/\.$/, "");
    if (!/^[\p{L}\p{M}\p{N}_.*?[\]!-]+$/u.test(name) || name.split(".").includes(""))
      throw new Error('write only the host, such as "*.example.com", with no scheme, port or path');
    return name.replace(/[^.]+/g, (label) =>
      /^[ -~]+$/.test(label) ? label : domainToASCII(label) || label,
    );
  }),
);

export const boundarySchema = mapping({
  name: text,
  hosts: listOf(host),
  tools: listOf(text.refine((tool) => isGlob(tool) || wordsOf(tool).length > 0, "must be a word or a glob.")),
  allow_reads: z.boolean({ error: "must be true or false." }).default(false),
});

function connectorCall(stage: Stage) {
  const argument = z.unknown().transform(
    compiled((source): Expression => {
      if (typeof source === "string") return compileExpression(source, stage);
      if (typeof source === "object" && source !== null)
        throw new Error("write it as one CEL expression, in quotes");
      return compileExpression(JSON.stringify(source), stage);
    }),
  );
  return mapping({
    connector: text,
    call: text.transform(compiled((source: string) => compileTemplate(source, stage))),
    args: z.record(z.string(), argument, { error: "must map names to CEL expressions." }).default({}),
  });
}

const score = z.unknown().transform(
  compiled((source) => {
    const value = typeof source === "string" && /^\s*-?\d+\s*$/.test(source) ? Number(source) : source;
    if (typeof value === "string") return compileScore(value);
    if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= 10) return value;
    throw new Error("write a whole number from 0 to 10, or a CEL expression in quotes");
  }),
);

const toolRule = mapping({
  match: text,
  title: text.transform(compiled((source: string) => compileTemplate(source, "call"))).optional(),
  score: score.optional(),
  inspect: connectorCall("call").optional(),
  undo: connectorCall("undo").optional(),
}).transform((rule) => ({ ...rule, matches: compileGlob(rule.match) }));

const uses = listOf(text.transform(compiled(compileUse)));

const programRule = mapping({
  match: text.transform(compiled(readProgramName)),
  reads: uses,
  holds: uses,
  releases: uses,
  score: wholeNumber(0, 10).optional(),
})
  .superRefine(checkProgram)
  .transform((rule) => ({ ...rule, matches: compileGlob(rule.match) }));

const headlessMode = oneOf(HEADLESS_MODES).default("deny");

const gateMode = oneOf(GATE_MODES).default("warn");

export const policySchema = mapping({
  mode: oneOf(MODES).default("smart"),
  agents: z
    .record(z.string(), mapping({ mode: oneOf(MODES).optional() }), {
      error: "must map agents' names to settings, such as { sales: { mode: observe } }.",
    })
    .default({}),
  hold_seconds: wholeNumber(1, TIMES.hold).default(TIMES.hold),
  undo_seconds: wholeNumber(0, 86_400).default(900),
  headless: mapping({ cron: headlessMode, single_query: headlessMode, unattended: headlessMode }).prefault(
    {},
  ),
  rate_limit: mapping({
    changes_per_minute: wholeNumber(1, 1_000_000_000).default(60),
    calls_per_minute: wholeNumber(1, 1_000_000_000).default(600),
  }).prefault({}),
  conduct: mapping({ plan: gateMode, orientation: gateMode, background: gateMode }).prefault({}),
  hold_recursive_deletes: z.boolean({ error: "must be true or false." }).default(false),
  trusted_hosts: listOf(host),
  deny: listOf(text),
  quarantined_skills: listOf(
    text.refine((entry) => /[^/\\:.]/.test(entry), "must be a skill's name or folder."),
  ),
  boundaries: listOf(boundarySchema),
  tools: listOf(toolRule),
  programs: listOf(programRule),
  groups: z
    .record(z.string(), listOf(text), { error: "must map groups' names to lists of people's emails." })
    .default({}),
  routes: listOf(
    mapping({
      agents: listOf(text),
      tools: listOf(text),
      people: listOf(text),
      groups: listOf(text),
    }).superRefine(checkRoute),
  ),
});
