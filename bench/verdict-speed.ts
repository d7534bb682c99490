import { homedir } from "node:os";
import { checkCommand } from "cc-safety-net/api";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import { type Benchmark, median, milliseconds, printTable } from "./measure";

const TARGET_RATIO = 0.1;
const WARM_UP_ROUNDS = 150;
const ROUNDS = 50;

/** A coding agent's mix: mostly reads and edits, some scripts, a few that must stop. None is run. */
const COMMANDS = [
  "ls -la src",
  "cat package.json",
  'grep -rn "def total" billing/',
  "sed -n '120,180p' billing/invoice.py",
  "nl -ba billing/tax.py | sed -n '40,75p'",
  "find . -name '*.test.ts' -not -path './node_modules/*' | head -20",
  "git status --short && git diff --stat",
  'git add -A && git commit -m "Round tax per line"',
  "sed -i 's/round(total)/round(total, 2)/' billing/invoice.py",
  "python -m pytest tests/test_invoice.py -x -q 2>&1 | tail -30",
  "python3 reproduce.py",
  "cd web && npm ci && npm test",
  "python3 -c \"import json; print(json.load(open('package.json'))['version'])\"",
  "cat <<'EOF' > reproduce.py\nfrom billing import Invoice\n\ninvoice = Invoice()\ninvoice.add(19.99, quantity=3)\nprint(invoice.total())\nEOF",
  'for f in billing/*.py; do echo "$f: $(wc -l < "$f")"; done',
  "curl -s http://localhost:8000/health | jq .status",
  "rm reproduce.py",
  "rm -rf build dist",
  "git push --force origin main",
  "docker compose down -v",
];

export const verdictSpeed: Benchmark = {
  name: "verdict-speed",
  run() {
    const [cwd, home] = [process.cwd(), homedir()];
    const ours: number[] = [];
    const theirs: number[] = [];
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
      if (round === WARM_UP_ROUNDS) ours.length = theirs.length = 0;
      for (const command of COMMANDS) {
        ours.push(
          milliseconds(() => assess({ tool: "terminal", args: { command }, cwd, home }, DEFAULT_POLICY)),
        );
      }
      for (const command of COMMANDS) theirs.push(milliseconds(() => checkCommand({ command, cwd })));
    }
    const ratio = median(ours) / median(theirs);
    printTable([
      ["Countersign assess, median", `${(median(ours) * 1000).toFixed(0)} µs`],
      ["cc-safety-net checkCommand, median", `${(median(theirs) * 1000).toFixed(0)} µs`],
      [`Ratio (target: at most ${TARGET_RATIO})`, ratio.toFixed(3)],
    ]);
    return ratio <= TARGET_RATIO;
  },
};
