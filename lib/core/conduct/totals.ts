import { RULES, type SessionReport, tally } from "./report";
import type { ConductRule } from "./types";

export interface Totals {
  sessions: number;
  affected: number;
  /** Of the sessions, from 0 to 1. */
  share: number;
  findings: number;
  byRule: Record<ConductRule, number>;
  /** Session sizes. A long session has more chances of a finding. */
  turns: { total: number; min: number; median: number; p90: number; max: number };
}

/** Adds reports up without keeping them. */
export class RunningTotals {
  private sessions = 0;
  private affected = 0;
  private readonly byRule = tally(RULES, []);
  private readonly sessionsBySize = new Map<number, number>();

  add({ findings, turns }: SessionReport): void {
    this.sessions++;
    if (findings.length > 0) this.affected++;
    for (const { rule } of findings) this.byRule[rule]++;
    this.sessionsBySize.set(turns.total, (this.sessionsBySize.get(turns.total) ?? 0) + 1);
  }

  read(): Totals {
    const { sessions, affected, byRule } = this;
    const sizes = [...this.sessionsBySize].sort((a, b) => a[0] - b[0]);
    const sizeAt = (share: number): number => {
      let seen = 0;
      return sizes.find(([, count]) => (seen += count) >= sessions * share)?.[0] ?? 0;
    };
    const total = sizes.reduce((sum, [size, count]) => sum + size * count, 0);
    return {
      sessions,
      affected,
      share: sessions && affected / sessions,
      findings: RULES.reduce((sum, rule) => sum + byRule[rule], 0),
      byRule: { ...byRule },
      turns: { total, min: sizeAt(0), median: sizeAt(0.5), p90: sizeAt(0.9), max: sizeAt(1) },
    };
  }
}
