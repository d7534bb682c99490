// What the rules can ask about an agent's machine. A question is a topic and one text, such as an absolute path.
import { z } from "zod";
import { databaseSchema } from "./database";
import { exportedSchema } from "./exported";
import { fileSchema } from "./file";
import { linkSchema } from "./link";
import { lossSchema } from "./loss";
import { matchesSchema } from "./matches";

export const TOPICS = {
  file: fileSchema,
  matches: matchesSchema,
  database: databaseSchema,
  exported: exportedSchema,
  link: linkSchema,
  loss: lossSchema,
  discard: lossSchema,
};

export type Topic = keyof typeof TOPICS;
export type Known<T extends Topic> = z.output<(typeof TOPICS)[T]>;

/** `failed` finishes the sentence "It could not be read: …", and holds the call. */
export type Answer<T extends Topic> = { known: Known<T> } | { failed: string };

/** What a question gets when the call has no room left to record it. */
export const OVER_LIMIT = { failed: "the call needs more files than can be looked at" };

/** A call that has none cannot be seen, and is judged by its text. */
export interface Evidence {
  /** The project that the call runs in, where that is more than the folder that its command starts in. */
  readonly workspace?: string;
  /** The same question always gets the same answer. Nothing means that this cannot be seen. */
  ask<T extends Topic>(topic: T, about: string): Answer<T> | undefined;
}

/** Every question that judging a call raised, with its answer: by topic, then by what it is about. */
export type Gathered = { [T in Topic]?: [about: string, answer: Answer<T>][] } & Pick<Evidence, "workspace">;
