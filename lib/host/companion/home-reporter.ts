import type { Bounds } from "./bounds";
import { findProfiles } from "./profiles";
import { Watcher } from "./watch";
import { type Connection, isDeclined } from "./connection";
import { ProfileReporter } from "./profile-reporter";

/** A safety net for what a scan does not cover, such as a skill being pinned. */
const REFRESH_MS = 5 * 60_000;
const AFTER_REFUSAL_MS = 30_000;

interface Known {
  reporter: ProfileReporter;
  sent?: { signature: string; until: number };
}

/** Reports each of a home's profiles when it has changed. */
export class HomeReporter {
  /** How long the last look at the files took, without any sending. */
  lookMs = 0;
  readonly #known = new Map<string, Known>();
  readonly #logged = new Map<string, string[]>();
  readonly #watcher: Watcher;

  constructor(
    private readonly bounds: Bounds,
    private readonly log: (line: string) => void,
    onChange: () => void,
    private readonly canaryTasks?: number,
  ) {
    this.#watcher = new Watcher(onChange);
  }

  /** Has a profile, or all of them, reported next time whether or not it has changed. */
  forget(path?: string): void {
    for (const [each, known] of this.#known) {
      if (each !== (path ?? each)) continue;
      known.sent = undefined;
      if (!path) known.reporter.forget();
    }
  }

  async report(connection: Connection): Promise<void> {
    const started = performance.now();
    const { profiles, problems } = findProfiles(this.bounds);
    this.#logNew("", problems);
    const paths = new Set(profiles.map(({ path }) => path));
    for (const [path, { reporter }] of this.#known) {
      if (paths.has(path)) continue;
      await reporter.sendRemoval(connection);
      this.#known.delete(path);
    }
    const looks = profiles.map((profile) => {
      const known = this.#known.get(profile.path) ?? {
        reporter: new ProfileReporter(this.bounds, profile, this.canaryTasks),
      };
      this.#known.set(profile.path, known);
      return { path: profile.path, known, scan: known.reporter.look() };
    });
    this.#watcher.watchOnly(looks.flatMap(({ scan }) => scan.folders));
    this.lookMs = performance.now() - started;

    for (const { path, known, scan } of looks) {
      const { signature } = scan;
      if (known.sent?.signature === signature && performance.now() < known.sent.until) continue;
      try {
        const told = await known.reporter.send(connection, scan);
        this.#logNew(path, [`Reporting the profile in ${path}.`, ...told.map((text) => `${path}: ${text}`)]);
        known.sent = { signature, until: performance.now() + REFRESH_MS };
      } catch (error) {
        // One profile that the console will not take must not hold up the others.
        if (!isDeclined(error)) throw error;
        this.#logNew(path, [`The console refused the report of ${path}. ${error.message}`]);
        known.sent = { signature, until: performance.now() + AFTER_REFUSAL_MS };
      }
    }
  }

  #logNew(subject: string, lines: string[]): void {
    for (const line of lines) if (!this.#logged.get(subject)?.includes(line)) this.log(line);
    this.#logged.set(subject, lines);
  }
}
