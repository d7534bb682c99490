import { choiceOf } from "./branches/choices";
import { type Data, guessed, unknownData } from "./data";

const CWD = "PWD";
/** Set once the working folder depends on a branch. */
export const UNSURE_FOLDER = "unsure folder";

export type Values = readonly Data[] | undefined;

/** Where one path through a script has got to, against some earlier point. */
export interface State {
  changes: Map<string, Values>;
  cwd: string;
}

/** How the last command ended, and what either ending would show about some variables. */
export interface Outcome {
  ok: boolean | undefined;
  ifOk?: [name: string, values: Values][];
  ifFailed?: [name: string, values: Values][];
}

export const UNSURE: Outcome = { ok: undefined };

/** Where an `exit`, `return`, `break` or `continue` leads, with the paths that have arrived. */
export interface Landing {
  kind: "exit" | "return" | "break" | "continue";
  mark: number;
  arrivals: { state: State; ok: boolean | undefined }[];
}

/**
 * Shell variables, each a list so that arrays and `$@` fit too. Changes are journalled, so leaving a
 * subshell costs what the subshell changed and not the size of the scope.
 */
export class Scope {
  readonly variables = new Map<string, Values>();
  private readonly journal: [name: string, before: Values][] = [];
  /** Outside every subshell and branch, nothing will read the journal. */
  private depth = 0;
  /** Kept apart from `$PWD`, which a script can set without moving. */
  cwd = "/";

  // These three matter only where branches are followed.
  outcome = UNSURE;
  /** Every path to this point has exited or jumped away. */
  ended = false;
  landings: Landing[] = [];

  get(name: string): Values {
    return this.variables.get(name);
  }

  text(name: string): string | undefined {
    return this.variables.get(name)?.[0]?.value;
  }

  set(name: string, values: Values): void {
    if (this.depth > 0) this.journal.push([name, this.variables.get(name)]);
    this.variables.set(name, values);
  }

  setText(name: string, value: string): void {
    this.set(name, [{ value, origin: 0 }]);
  }

  moveTo(folder: string): void {
    this.setText("OLDPWD", this.cwd);
    this.setText(CWD, folder);
    this.cwd = folder;
  }

  /** Runs `body` as another process, and forgets what it changed. */
  isolated<T>(body: () => T): T {
    const { cwd, ended, landings } = this;
    const mark = this.journal.length;
    this.ended = false;
    if (landings.length > 0) this.landings = [];
    this.depth++;
    try {
      return body();
    } finally {
      this.depth--;
      this.rollBack(mark, cwd);
      this.ended = ended;
      this.landings = landings;
      this.outcome = UNSURE;
    }
  }

  /** Runs a branch that may be skipped: a variable that it gives a new value is unknown afterwards. */
  perhaps<T>(body: () => T): T {
    const mark = this.journal.length;
    const result = this.journalled(body);
    if (this.journal.length === mark) return result;
    const seen = new Set([CWD, "OLDPWD", "@"]);
    for (const [name, before] of this.journal.slice(mark)) {
      if (seen.has(name)) continue;
      seen.add(name);
      const values = this.variables.get(name);
      const [old, now] = [before?.[0], values?.[0]];
      if (!old) this.variables.set(name, values && guessed(values));
      else if (old.value !== now?.value)
        this.variables.set(name, [unknownData(old.origin | (now?.origin ?? 0))]);
    }
    return result;
  }

  journalled<T>(body: (mark: number) => T): T {
    this.depth++;
    try {
      return body(this.journal.length);
    } finally {
      this.depth--;
    }
  }

  since(mark: number): State {
    const changes = new Map<string, Values>();
    for (const [name] of this.journal.slice(mark)) changes.set(name, this.variables.get(name));
    return { changes, cwd: this.cwd };
  }

  rollBack(mark: number, cwd: string): void {
    while (this.journal.length > mark) this.variables.set(...this.journal.pop()!);
    this.cwd = cwd;
  }

  /** Goes on from wherever any of these paths has got to. A `cd` on one of them counts. */
  merge(states: State[]): void {
    const moved = states.find(({ cwd }) => cwd !== this.cwd);
    for (const name of new Set(states.flatMap(({ changes }) => [...changes.keys()]))) {
      const paths = moved && (name === CWD || name === "OLDPWD") ? [moved] : states;
      const now = this.get(name);
      const merged = choiceOf(paths.map(({ changes }) => (changes.has(name) ? changes.get(name) : now)));
      if (merged !== now) this.set(name, merged);
    }
    if (!moved) return;
    this.cwd = moved.cwd;
    if (states.some(({ cwd }) => cwd !== moved.cwd)) this.setText(UNSURE_FOLDER, "yes");
  }
}
