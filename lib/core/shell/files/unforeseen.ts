// Scripts that cannot be read beforehand: those that an earlier step brings, and those that `find` picks.
import { type Arg, isKnown, isSure, joinPath, ORIGIN, setOf } from "../data";
import type { Machine } from "../machine";
import type { Site } from "../step";

const MOST_ARRIVALS = 64;
const BUILDS_NOTHING = setOf("tar unzip git mkdir rm mv cp ln chown touch file find gzip gunzip");
const SCRIPT_ENDING = /\.(?:(?:ba|z)?sh|py|rb|pl|php|[cm]?[jt]s)$/;
const BUILD_OUTPUT = /\/(?:dist|build|out|target|node_modules)\//;

export class Unforeseen {
  private readonly arrivals: { path: string; replaces: boolean; mayBeBuilt?: boolean }[] = [];

  constructor(private readonly machine: Machine) {}

  /** A step unpacks or checks out files at or under `path`. Unless it `replaces` them, those on disk are read as they are. */
  arrives(path: string, replaces: boolean, { cwd, frame }: Site): void {
    if (!frame.remote && this.arrivals.push({ path: joinPath(cwd, path), replaces }) > MOST_ARRIVALS)
      this.arrivals.shift();
  }

  /** After a compiler or the like, a missing program is more likely its work than the archive's. */
  note(program: string): void {
    if (!BUILDS_NOTHING.has(program)) for (const arrival of this.arrivals) arrival.mayBeBuilt = true;
  }

  /** Holds the call if `file` is such a script. One that is run `byName` may as well be a compiled program. */
  check(file: Arg, site: Site, byName = false): void {
    const isFound = file.origin & ORIGIN.found && !isSure(file);
    if ((!isFound && this.arrivals.length === 0) || site.frame.remote || file.contents) return;
    const { observer } = this.machine;
    const path = joinPath(site.cwd, file.value);
    if (isFound) {
      if ((!byName || SCRIPT_ENDING.test(path)) && observer.matches?.(site.cwd))
        observer.unread?.(file.text, "only the search can tell which files run, so name them", site.range);
      return;
    }
    const isBrought = this.arrivals.some((arrival) => {
      if (!isKnown(path) || !`${path}/`.startsWith(`${arrival.path}/`)) return false;
      const isScript = SCRIPT_ENDING.test(path) && !BUILD_OUTPUT.test(path.slice(arrival.path.length));
      if (arrival.mayBeBuilt && !isScript && path !== arrival.path) return false;
      const there = observer.matches?.(path);
      if (!there || arrival.replaces || path === arrival.path) return there !== undefined;
      return there.length === 0 && !this.machine.recall(file) && !this.machine.load(file, site);
    });
    if (isBrought)
      observer.unread?.(
        path,
        "an earlier step unpacks or checks it out, so run it in a call of its own",
        site.range,
      );
  }
}
