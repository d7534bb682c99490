export interface Benchmark {
  name: string;
  /** Prints its figures, and returns whether they meet its target. */
  run(): boolean | Promise<boolean>;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[sorted.length >> 1] ?? NaN;
}

export function milliseconds(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

export function printTable(rows: readonly (readonly string[])[]): void {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  for (const row of rows) {
    const cells = row.map((cell, column) =>
      column === 0 ? cell.padEnd(widths[0]!) : cell.padStart(widths[column]!),
    );
    console.log(`  ${cells.join("  ")}`);
  }
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? NaN;
}

export type Target = { name: string; value: number } & ({ atMost: number } | { atLeast: number });

/** Prints each figure beside its target, and returns whether all are met. */
export function judge(targets: readonly Target[]): boolean {
  const isMet = (target: Target): boolean =>
    "atMost" in target ? target.value <= target.atMost : target.value >= target.atLeast;
  printTable(
    targets.map((target) => [
      target.name,
      target.value.toFixed(target.value < 100 ? 2 : 0),
      "atMost" in target ? `at most ${target.atMost}` : `at least ${target.atLeast}`,
      isMet(target) ? "met" : "MISSED",
    ]),
  );
  return targets.every(isMet);
}

export function printTimes(times: Record<string, readonly number[]>): void {
  printTable([
    ["Milliseconds", "median", "99th"],
    ...Object.entries(times).map(([name, each]) => [
      name,
      median(each).toFixed(2),
      percentile(each, 0.99).toFixed(2),
    ]),
  ]);
}
