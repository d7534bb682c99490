import { LIMITS } from "@/lib/core/limits";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import { type Benchmark, median, milliseconds, printTable } from "./measure";

const KIB = 1024;
const SIZES = [KIB, 16 * KIB, 128 * KIB, LIMITS.commandBytes];
/** Time per byte at 1 MiB over that at 16 KiB. Linear is 1 plus the collector's share; quadratic would be 64. */
const TARGET_GROWTH = 4;

const SHAPES: Record<string, [start: string, repeated: string, end: string]> = {
  "Heredoc to a file": ["cat <<'EOF' > app.py\n", "total = add(total, prices['a'])\n", "EOF"],
  "Heredoc to Python": ["python3 <<'EOF'\n", "total = add(total, prices['a'])\n", "EOF"],
  Chain: ["", "grep -n total src/app.py && ", "ls"],
  "Argument list": ["rm ", "build/cache/part.o ", "last.o"],
  "Chain full of secrets": ["", "API_KEY=k3y-example ./sync.sh --once; ", "ls"],
  "One-letter steps": ["", "a;", "a"],
};

function time(command: string): number {
  const call = { tool: "terminal", args: { command }, cwd: "/home/dev/shop", home: "/home/dev" };
  const runs = Math.max(5, Math.min(200, LIMITS.commandBytes / command.length));
  return median(Array.from({ length: runs }, () => milliseconds(() => assess(call, DEFAULT_POLICY))));
}

export const growth: Benchmark = {
  name: "growth",
  run() {
    const rows = [
      ["", ...SIZES.map((size) => `${size / KIB} KiB`), `Per byte, 1024 over 16 (at most ${TARGET_GROWTH})`],
    ];
    let met = true;
    for (const [name, [start, repeated, end]] of Object.entries(SHAPES)) {
      const times = SIZES.map((size) =>
        time(start + repeated.repeat((size - start.length - end.length) / repeated.length) + end),
      );
      const ratio = times[3]! / SIZES[3]! / (times[1]! / SIZES[1]!);
      met &&= ratio <= TARGET_GROWTH;
      rows.push([name, ...times.map((ms) => `${ms.toFixed(ms < 10 ? 2 : 0)} ms`), ratio.toFixed(1)]);
    }
    printTable(rows);
    return met;
  },
};
