// Evidence as it travels from the agent's machine to the console.
import { z } from "zod";
import { LIMITS } from "../limits";
import { type Evidence, type Gathered, TOPICS } from "./topics";

/** Room for the names of the topics, and the workspace. */
const MOST_BYTES = LIMITS.evidenceBytes + 8192;

/** Why a companion that should have looked gave nothing. Each finishes "It could not be read: …". */
const FAILURES = {
  down: "the companion on the agent's machine is not working",
  late: "the companion on the agent's machine did not answer in time",
  too_large: "there is more to read than one request can carry",
};
export type Failure = keyof typeof FAILURES;

export const failureSchema = z.enum(Object.keys(FAILURES) as [Failure]);

function answersSchema(known: z.ZodType): z.ZodType {
  const answer = z
    .object({ known: known.optional(), failed: z.string().min(1).max(500).optional() })
    .refine((each) => "known" in each !== "failed" in each, { error: "expected either known or failed" });
  return z
    .array(z.tuple([z.string(), answer]))
    .max(LIMITS.evidenceQuestions)
    .optional();
}

export const gatheredSchema = z
  .object(Object.fromEntries(Object.entries(TOPICS).map(([topic, known]) => [topic, answersSchema(known)])))
  .extend({ workspace: z.string().startsWith("/").max(4096).optional() })
  .refine((gathered) => Buffer.byteLength(JSON.stringify(gathered)) <= MOST_BYTES, {
    error: `expected at most ${LIMITS.evidenceBytes / 1024} KiB`,
  }) as z.ZodType<Gathered>;

/** With neither, the machine cannot be seen. */
export interface SentEvidence {
  evidence?: Gathered;
  evidenceFailed?: Failure;
}

/** Every write asks where links lead, and a companion that is away must not stop all work. Those go by their text. */
export const failing = (failure: Failure): Evidence => ({
  ask: (topic) => (topic === "link" && failure !== "too_large" ? undefined : { failed: FAILURES[failure] }),
});

/** A container or another machine has a disk of its own. */
export const isLocalBackend = (backend: string | undefined): boolean => !backend || backend === "local";
