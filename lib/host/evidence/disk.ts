import { codeOf } from "@/lib/core/errors";
import {
  type Answer,
  type Evidence,
  type Gathered,
  OVER_LIMIT,
  type Topic,
} from "@/lib/core/evidence/topics";
import { LIMITS } from "@/lib/core/limits";
import { findDatabase } from "./database";
import type { Downloads } from "./downloads";
import type { SessionExports } from "./exports";
import { findFile } from "./file";
import { findDiscard } from "./loss/discard";
import { findLinks } from "./loss/links";
import { findLoss } from "./loss/targets";
import { findMatches } from "./matches";

/** Where and when a call is made. */
export interface Occasion {
  cwd: string;
  home: string;
  /** The project that holds `cwd`, by the name that the call has for it. */
  workspace?: string;
  /** When the session began, in milliseconds. Without it, nothing counts as the session's own. */
  since?: number;
  downloads?: Downloads;
  exports?: SessionExports;
}

const FINDERS: { [T in Topic]: (about: string, occasion: Occasion) => Answer<T> } = {
  file: (path, { downloads }) => downloads?.mark(path, findFile(path)) ?? findFile(path),
  matches: findMatches,
  database: findDatabase,
  exported: (_, { exports }) => ({ known: exports?.environments ?? [] }),
  link: findLinks,
  loss: findLoss,
  discard: findDiscard,
};

const CAUSES: Record<string, string> = {
  EACCES: "the agent's user may not read it",
  ELOOP: "its links go round in a circle",
  ENAMETOOLONG: "its name is too long",
};

/** Answers one call's questions from the disk as they come, and keeps the answers. It runs nothing. */
export class DiskEvidence implements Evidence {
  readonly #answers = new Map<Topic, Map<string, unknown>>();
  readonly #left: Record<"questions" | "bytes" | "milliseconds", number> = {
    questions: LIMITS.evidenceQuestions,
    bytes: LIMITS.evidenceBytes,
    milliseconds: LIMITS.evidenceMilliseconds,
  };

  constructor(private readonly occasion: Occasion) {}

  get workspace(): string | undefined {
    return this.occasion.workspace;
  }

  ask<T extends Topic>(topic: T, about: string): Answer<T> {
    const answers = this.#answers.get(topic) ?? new Map<string, unknown>();
    if (answers.has(about)) return answers.get(about) as Answer<T>;
    const left = this.#left;
    if (left.questions <= 0 || left.bytes <= 0 || left.milliseconds <= 0) return OVER_LIMIT;
    const start = performance.now();
    const answer = this.#find(topic, about);
    left.questions -= 1;
    left.bytes -= Buffer.byteLength(JSON.stringify([about, answer])) + 1;
    left.milliseconds -= performance.now() - start;
    if (left.bytes < 0) return OVER_LIMIT;
    this.#answers.set(topic, answers.set(about, answer));
    return answer;
  }

  get gathered(): Gathered {
    const { workspace } = this;
    const answered = Object.fromEntries([...this.#answers].map(([topic, answers]) => [topic, [...answers]]));
    return workspace ? { ...answered, workspace } : answered;
  }

  #find<T extends Topic>(topic: T, about: string): Answer<T> {
    try {
      return FINDERS[topic](about, this.occasion);
    } catch (error) {
      return { failed: CAUSES[codeOf(error) ?? ""] ?? "the disk gave an error" };
    }
  }
}
