import { z } from "zod";
import { ACTION_KINDS, DECIDER_KINDS, STATES, VERDICTS } from "../gate/lifecycle";
import { DECISIONS } from "../history/decision";
import { searchWords } from "../history/words";
import { actionSchema } from "./actions";

export const SELECTIONS = ["all", "held", "blocked", "observed", "missed", "unattended"] as const;
export type Selection = (typeof SELECTIONS)[number];

const UNDO_STATUSES = ["running", "unknown", "done", "conflict", "failed"] as const;

const DAY_MS = 86_400_000;
const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";

function oneOf<const Values extends readonly string[]>(
  values: Values,
): z.ZodEnum<{ [Value in Values[number]]: Value }> {
  return z.enum(values, { error: `must be one of ${values.join(", ")}` });
}

const text = z
  .string()
  .max(4096, "can have at most 4096 characters")
  .regex(/^[^\0]*$/, "must not hold a NUL character");

const id = z.string().regex(new RegExp(`^${UUID}$`), "must be an id");

const timeSchemas = [z.iso.date(), z.iso.datetime({ offset: true })];
const moment = z
  .string()
  .refine(
    (value) => /^[12]/.test(value) && timeSchemas.some((schema) => schema.safeParse(value).success),
    "must be a day such as 2026-03-31, or a time such as 2026-03-31T14:00:00Z",
  );

const period = {
  from: moment
    .transform((value) => new Date(value))
    .optional()
    .describe("A UTC day or an ISO time, inclusive."),
  // Parsed into the first moment that is left out, so that a day counts whole.
  to: moment
    .transform((value) => new Date(Date.parse(value) + (value.includes("T") ? 1 : DAY_MS)))
    .optional()
    .describe("A UTC day or an ISO time, inclusive."),
};

const cursor = z
  .string()
  .regex(new RegExp(`^\\d{1,14}_${UUID}$`), "is not one that this console gave out")
  .transform((value) => ({ at: new Date(Number.parseInt(value, 10)), id: value.slice(-36) }))
  .optional()
  .describe("The `next` of the page before.");
export type Cursor = z.output<typeof cursor>;

const person = text.optional().describe("A person's login or id.");
const agent = text.optional().describe("An agent's name.");

/** A misspelt filter is refused, since ignoring it would pass off a wider list as the filtered one. */
function filterOf<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<Shape & typeof period, z.core.$strict> {
  const fields = { ...shape, ...period };
  const known = Object.keys(fields).filter((name) => name !== "cursor");
  return z
    .strictObject(fields, {
      error: (issue) =>
        issue.code === "unrecognized_keys"
          ? `There is no filter “${issue.keys[0]?.slice(0, 40)}”. The filters are ${known.join(", ")}`
          : undefined,
    })
    .refine((filter) => {
      const { from, to } = filter as Period;
      return !(from instanceof Date && to instanceof Date) || from < to;
    }, "“from” is later than “to”");
}

export const periodSchema = filterOf({});
export interface Period {
  from?: Date;
  to?: Date;
}

export const actionFilterSchema = filterOf({
  q: text
    .max(200, "can have at most 200 characters")
    .refine((value) => searchWords(value).length > 0, "needs a letter or a digit to search for")
    .optional()
    .describe("Whole words, all of which must occur."),
  agent,
  session: text.optional(),
  person,
  tool: text.optional(),
  outcome: oneOf(STATES).optional(),
  decider: oneOf(DECIDER_KINDS).optional(),
  kind: oneOf(ACTION_KINDS).optional(),
  rule: text.optional().describe("The step of the order of decision."),
  grant: id.optional(),
  policy: z
    .string()
    .regex(/^\d{1,9}$/, "must be the number of a policy version")
    .transform(Number)
    .optional(),
  show: oneOf(SELECTIONS).optional(),
  cursor,
});
export type ActionFilter = z.output<typeof actionFilterSchema>;

export const eventFilterSchema = filterOf({
  type: z
    .string()
    .regex(/^[a-z_]{1,40}(\.[a-z_.]{1,60})?$/, "must be like token.created, or a family such as token")
    .optional()
    .describe("A type, a family such as `token`, or `gaps`."),
  agent,
  session: text.optional(),
  person,
  cursor,
});

export const rollbackFilterSchema = filterOf({
  status: oneOf(UNDO_STATUSES).optional(),
  agent,
  person,
  cursor,
});

export const sessionFilterSchema = z.object({
  id: z.string("must name a session").pipe(text),
  agent,
  cursor,
});

export const exportSchema = z.looseObject({
  of: oneOf(["actions", "events", "rollbacks"]).default("actions"),
  format: oneOf(["csv", "jsonl"]).default("csv"),
});

export const historyRowSchema = z.object({
  id: z.uuid(),
  createdAt: z.iso.datetime(),
  kind: z.enum(ACTION_KINDS),
  headline: z.string(),
  agent: z.string(),
  session: z.string().nullable(),
  parentSession: z.string().nullable(),
  context: z.string().nullable(),
  tool: z.string(),
  score: z.int(),
  verdict: z.enum(VERDICTS),
  rule: z.string(),
  policyVersion: z.int(),
  decision: z.enum(DECISIONS).describe("`none` where nobody decided, as when it expired."),
  deciderKind: z.enum(DECIDER_KINDS).nullable(),
  deciderName: z.string().nullable().describe("The person, grant or model."),
  deciderId: z.uuid().nullable().describe("The person or grant."),
  decidedAt: z.iso.datetime().nullable(),
  state: z.enum(STATES),
  endedAt: z.iso.datetime().nullable(),
  reason: z.string().nullable(),
  discrepancy: z.string().nullable(),
  undoUntil: z.iso.datetime().nullable(),
  undo: actionSchema.shape.undo,
});
export type HistoryRow = z.output<typeof historyRowSchema>;
