// When each session began, which tells its own files from older work, and the projects that it has worked in.
import { z } from "zod";
import { isWithin } from "../paths";

const HOUR_MS = 3_600_000;
/** What appears during a longer pause is a person's, so the session begins again after it. */
const LONGEST_PAUSE_MS = HOUR_MS;
/** A chat that never pauses still does not own last week's files. */
const LONGEST_SESSION_MS = 12 * HOUR_MS;
/** The time of a session's last call is noted only this finely, so that few calls write to the disk. */
const NOTED_EVERY_MS = 60_000;
const MOST_SESSIONS = 2000;
const MOST_PROJECTS = 8;

export const sessionsSchema = z.array(
  z.tuple([
    z.string(),
    z.object({
      beganAt: z.number(),
      lastAt: z.number(),
      root: z.string().optional(),
      projects: z.array(z.string()).optional(),
    }),
  ]),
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

  /**
   * The project that a call of this session runs in, after `since`. It is the first one of the session's that holds the
   * folder, so a `cd` into a subfolder stays inside it, with git or without. `own` is the folder's project by itself.
   */
  workspace(agent: string, session: string, cwd: string, own: string): string {
    const key = `${agent}\n${session}`;
    const noted = this.#sessions.get(this.#sessions.get(key)?.root ?? key);
    const projects = noted?.projects ?? [];
    const earlier = projects.find((project) => isWithin(cwd, project));
    if (earlier || !noted) return earlier ?? own;
    noted.projects = [...projects.slice(0, MOST_PROJECTS - 1), own];
    this.save([...this.#sessions]);
    return own;
  }

  #touch(key: string, now: number, root?: string): Session {
    const earlier = this.#sessions.get(key);
    const goesOn = earlier && isOngoing(earlier, now);
    if (goesOn && now - earlier.lastAt < NOTED_EVERY_MS) return earlier;
    const session = {
      beganAt: goesOn ? earlier.beganAt : now,
      lastAt: now,
      root,
      projects: earlier?.projects,
    };
    this.#sessions.delete(key);
    this.#sessions.set(key, session);
    for (const [other, each] of this.#sessions)
      if (!isOngoing(each, now) || this.#sessions.size > MOST_SESSIONS) this.#sessions.delete(other);
    this.save([...this.#sessions]);
    return session;
  }
}
