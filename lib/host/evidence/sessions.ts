// When each session began, which tells its own files from older work.
import { z } from "zod";

const HOUR_MS = 3_600_000;
/** What appears during a longer pause is a person's, so the session begins again after it. */
const LONGEST_PAUSE_MS = HOUR_MS;
/** A chat that never pauses still does not own last week's files. */
const LONGEST_SESSION_MS = 12 * HOUR_MS;
/** The time of a session's last call is noted only this finely, so that few calls write to the disk. */
const NOTED_EVERY_MS = 60_000;
const MOST_SESSIONS = 2000;

export const sessionsSchema = z.array(
  z.tuple([z.string(), z.object({ beganAt: z.number(), lastAt: z.number(), root: z.string().optional() })]),
);
type Saved = z.output<typeof sessionsSchema>;
type Session = Saved[number][1];

const isOngoing = ({ lastAt }: Session, now: number): boolean =>
  lastAt <= now && now - lastAt < LONGEST_PAUSE_MS;

export class Sessions {
  readonly #sessions: Map<string, Session>;

  constructor(
    saved: Saved,
    private readonly save: (sessions: Saved) => void,
  ) {
    this.#sessions = new Map(saved);
  }

  /** Notes a call, and gives the time from which its session counts. A subagent's counts from its parent's. */
  since(agent: string, session: string, parent: string | undefined, now = Date.now()): number {
    const key = `${agent}\n${session}`;
    const above = parent ? `${agent}\n${parent}` : undefined;
    const root = above && (this.#sessions.get(above)?.root ?? above);
    if (root && root !== key) this.#touch(key, now, root);
    return Math.max(this.#touch(root ?? key, now).beganAt, now - LONGEST_SESSION_MS);
  }

  #touch(key: string, now: number, root?: string): Session {
    const earlier = this.#sessions.get(key);
    const goesOn = earlier && isOngoing(earlier, now);
    if (goesOn && now - earlier.lastAt < NOTED_EVERY_MS) return earlier;
    const session = { beganAt: goesOn ? earlier.beganAt : now, lastAt: now, root };
    this.#sessions.delete(key);
    this.#sessions.set(key, session);
    for (const [other, each] of this.#sessions)
      if (!isOngoing(each, now) || this.#sessions.size > MOST_SESSIONS) this.#sessions.delete(other);
    this.save([...this.#sessions]);
    return session;
  }
}
