import { codeOf } from "@/lib/core/errors";
import type { Answer, Evidence, Gathered, Topic } from "@/lib/core/evidence/topics";
import { findFile } from "./file";

/** Where and when a call is made. */
export interface Occasion {
  cwd: string;
  home: string;
  /** When the session began, in milliseconds. Without it, nothing counts as the session's own. */
  since?: number;
}

const FINDERS: { [T in Topic]: (about: string, occasion: Occasion) => Answer<T> } = {
  file: findFile,
};

const CAUSES: Record<string, string> = {
  EACCES: "the agent's user may not read it",
  ELOOP: "its links go round in a circle",
  ENAMETOOLONG: "its name is too long",
};

/** Answers one call's questions from the disk as they come, and keeps the answers. It runs nothing. */
export class DiskEvidence implements Evidence {
  readonly #answers = new Map<Topic, Map<string, unknown>>();

  constructor(private readonly occasion: Occasion) {}

  ask<T extends Topic>(topic: T, about: string): Answer<T> {
    const answers = this.#answers.get(topic) ?? new Map<string, unknown>();
    this.#answers.set(topic, answers);
    if (!answers.has(about)) answers.set(about, this.#find(topic, about));
    return answers.get(about) as Answer<T>;
  }

  get gathered(): Gathered {
    return Object.fromEntries([...this.#answers].map(([topic, answers]) => [topic, [...answers]]));
  }

  #find<T extends Topic>(topic: T, about: string): Answer<T> {
    try {
      return FINDERS[topic](about, this.occasion);
    } catch (error) {
      return { failed: CAUSES[codeOf(error) ?? ""] ?? "the disk gave an error" };
    }
  }
}
