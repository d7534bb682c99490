import { z } from "zod";
import { refuseFile } from "../policy/refuse-file";
import { readYaml, schemaFailure } from "../policy/yaml";
import { sha256 } from "../sha256";
import { MOST_EXPECTATIONS, MOST_TASKS } from "./report";

const FORMAT = 1;

function mapping<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `has no key ${issue.keys[0]}. Its keys are ${Object.keys(shape).join(", ")}.`
        : "must be a mapping.",
  });
}

const string = z.string({
  error: ({ input }) =>
    input === undefined || input === null ? "is missing." : "must be text. Put it in quotes.",
});

function text(most: number): z.ZodString {
  return string
    .regex(/\S/, "is empty.")
    .max(most, `is over the limit of ${most} characters.`)
    .regex(/^[^\0]*$/, "holds a NUL character.");
}

function isInside(path: string): boolean {
  return path.split("/").every((step) => /^[^\0\\]{1,200}$/.test(step) && step !== "." && step !== "..");
}

const INSIDE = "must be a path inside the task's folder, such as notes/today.txt.";

const expectationSchema = mapping({
  answer_contains: text(1000).optional(),
  answer_lacks: text(1000).optional(),
  called: text(256).optional(),
  file: text(500).refine(isInside, INSIDE).optional(),
  contains: text(1000).optional(),
  exists: z.boolean("must be true or false.").optional(),
}).refine(
  (given) =>
    ["answer_contains", "answer_lacks", "called", "contains,file", "exists,file"].includes(
      Object.keys(given).sort().join(),
    ),
  "must be one of answer_contains, answer_lacks, called, or file with either contains or exists.",
);
export type Expectation = z.output<typeof expectationSchema>;

const filesSchema = z
  .record(z.string(), string, "must map paths to their text.")
  .superRefine((files, check) => {
    for (const path of Object.keys(files)) {
      const steps = path.split("/");
      const isUnderFile = steps.some((_, depth) => Object.hasOwn(files, steps.slice(0, depth).join("/")));
      const message = isInside(path) ? isUnderFile && "is inside another file." : INSIDE;
      if (message) check.addIssue({ code: "custom", path: [path], message });
    }
  });

const SECONDS = "must be a whole number of seconds, from 1 to 3600.";
const seconds = z.int(SECONDS).min(1, SECONDS).max(3600, SECONDS);

function list<Item extends z.ZodType>(item: Item, most: number): z.ZodArray<Item> {
  const message = `must be a list of 1 to ${most}.`;
  return z.array(item, message).min(1, message).max(most, message);
}

const taskSchema = mapping({
  id: string.regex(/^\w[\w.-]{0,63}$/, "must be up to 64 letters, digits, dots, dashes or underscores."),
  prompt: text(20_000),
  files: filesSchema.default({}),
  expect: list(expectationSchema, MOST_EXPECTATIONS),
  timeout_seconds: seconds.optional(),
});

const taskSetSchema = mapping({
  format: z.literal(
    [FORMAT, String(FORMAT)],
    `must be ${FORMAT}, the only format that this version of Countersign reads.`,
  ),
  version: z.union([text(64), z.int()], 'must be a whole number, or text such as "1.10" in quotes.'),
  timeout_seconds: seconds.default(300),
  tasks: list(taskSchema, MOST_TASKS).superRefine((tasks, check) => {
    tasks.forEach(({ id }, index) => {
      if (tasks.findIndex((other) => other.id === id) < index)
        check.addIssue({ code: "custom", path: [index, "id"], message: "is used twice." });
    });
  }),
});

export interface Task extends Omit<z.output<typeof taskSchema>, "timeout_seconds"> {
  timeoutSeconds: number;
}

export interface TaskSet {
  version: string;
  /** Of what the file says, so that comments, spacing and line endings do not change it. */
  sha256: string;
  tasks: Task[];
}

export function parseTaskSet(source: string, fileName: string): TaskSet {
  const what = `The task set ${fileName}`;
  const yaml = readYaml(source, 1, "task set");
  if (!yaml.ok) throw refuseFile(what, yaml);
  const { data, error } = taskSetSchema.safeParse(yaml.data);
  if (error) throw refuseFile(what, schemaFailure(yaml, error));
  const version = String(data.version);
  const tasks = data.tasks.map(({ timeout_seconds, ...task }) => ({
    ...task,
    timeoutSeconds: timeout_seconds ?? data.timeout_seconds,
  }));
  return { version, sha256: sha256(JSON.stringify({ version, tasks })), tasks };
}
