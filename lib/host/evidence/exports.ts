// The variables that each session's calls have exported.
import { z } from "zod";
import { type Environment, environmentSchema } from "@/lib/core/evidence/exported";
import { type Assessment, HOLD_SCORE } from "@/lib/core/risk/types";

const MOST_SESSIONS = 200;
const MOST_VARIABLES = 200;

/** A held call may be rejected, so each session has its variables with such calls and without them. */
export const exportsSchema = z.array(z.tuple([z.string(), z.tuple([environmentSchema, environmentSchema])]));
type Saved = z.output<typeof exportsSchema>;

export interface SessionExports {
  environments: Environment[];
  /** For each call that is not blocked, before it runs. */
  note(assessment: Assessment): void;
}

function after(before: Environment, changes: Environment): Environment {
  const set = Object.entries({ ...before, ...changes }).filter(([, { value }]) => value !== "");
  return Object.fromEntries(set.slice(-MOST_VARIABLES));
}

export class Exports {
  readonly #sessions: Map<string, Saved[number][1]>;

  constructor(
    saved: Saved = [],
    private readonly save?: (sessions: Saved) => void,
  ) {
    this.#sessions = new Map(saved);
  }

  /** A subagent may work in its parent's shell. */
  of(session: string, parent?: string): SessionExports {
    const all = [session, parent].flatMap((key) => (key && this.#sessions.get(key)) || []);
    const distinct = new Map(all.map((each) => [JSON.stringify(each), each]));
    distinct.delete("{}");
    return { environments: [...distinct.values()], note: (assessment) => this.#note(session, assessment) };
  }

  #note(session: string, { exports, score }: Assessment): void {
    if (!exports) return;
    const [withHeld, released] = this.#sessions.get(session) ?? [{}, {}];
    const next: Saved[number][1] = [
      after(withHeld, exports),
      score < HOLD_SCORE ? after(released, exports) : released,
    ];
    if (JSON.stringify(next) === JSON.stringify([withHeld, released])) return;
    this.#sessions.delete(session);
    this.#sessions.set(session, next);
    if (this.#sessions.size > MOST_SESSIONS) this.#sessions.delete(this.#sessions.keys().next().value!);
    this.save?.([...this.#sessions]);
  }
}
