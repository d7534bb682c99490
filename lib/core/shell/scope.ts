import { type Data, unknownData } from "./data";

const CWD = "PWD";

/**
 * Shell variables, each a list so that arrays and `$@` fit too. Changes are journalled, so leaving a
 * subshell costs what the subshell changed and not the size of the scope.
 */
export class Scope {
  private readonly variables = new Map<string, readonly Data[] | undefined>();
  private readonly journal: [name: string, before: readonly Data[] | undefined][] = [];
  /** Outside every subshell and branch, nothing will read the journal. */
  private depth = 0;

  get(name: string): readonly Data[] | undefined {
    return this.variables.get(name);
  }

  text(name: string): string | undefined {
    return this.variables.get(name)?.[0]?.value;
  }

  set(name: string, values: readonly Data[] | undefined): void {
    if (this.depth > 0) this.journal.push([name, this.variables.get(name)]);
    this.variables.set(name, values);
  }

  setText(name: string, value: string): void {
    this.set(name, [{ value, origin: 0 }]);
  }

  /** Kept apart from `$PWD`, which a script can set without moving. */
  cwd = "/";

  moveTo(folder: string): void {
    this.setText("OLDPWD", this.cwd);
    this.setText(CWD, folder);
    this.cwd = folder;
  }

  /** Runs `body` and forgets what it changed. */
  isolated<T>(body: () => T): T {
    const [mark, cwd] = [this.journal.length, this.cwd];
    const result = this.journalled(body);
    while (this.journal.length > mark) this.variables.set(...this.journal.pop()!);
    this.cwd = cwd;
    return result;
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
      const [old, now] = [before?.[0], this.variables.get(name)?.[0]];
      if (old && old.value !== now?.value)
        this.variables.set(name, [unknownData(old.origin | (now?.origin ?? 0))]);
    }
    return result;
  }

  private journalled<T>(body: () => T): T {
    this.depth++;
    const result = body();
    this.depth--;
    return result;
  }
}
