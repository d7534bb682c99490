import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "@/cli/package-root";
import { agent, type Message, result, user, WRITE } from "@/lib/core/conduct/messages.test-helper";
import { groupDigits } from "@/lib/core/text/words";
import { addSession, createStateDb } from "@/lib/host/sessions/state-db.test-helper";
import { type Benchmark, printTable } from "./measure";

const FEW = Number(process.env.BENCH_SESSIONS ?? 1000);
const TARGETS = { time: 12, memory: 1.2 };
const USAGE_ON_FD_3 = `data:text/javascript,import fs from "node:fs";
  process.on("exit", () => fs.writeSync(3, JSON.stringify(process.resourceUsage())))`;

const CONVERSATION: Message[] = [1, 2].flatMap((round) => [
  user(`What changed in listing ${round}?`),
  agent("", ["terminal", { command: `git log -3 listings/${round}.md` }]),
  result({ output: "Lower the asking price\n".repeat(80), exit_code: 0 }),
  agent("", WRITE),
  result(),
  agent("The price went down. Anything else?"),
]);

const STORES: Record<string, (folder: string, ids: string[]) => void> = {
  Files(folder, ids) {
    for (const id of ids) {
      fs.writeFileSync(join(folder, `session_${id}.json`), JSON.stringify({ messages: CONVERSATION }));
    }
  },
  "state.db"(folder, ids) {
    const database = createStateDb(join(folder, "state.db"));
    database.exec("BEGIN");
    for (const id of ids) addSession(database, id, CONVERSATION);
    database.exec("COMMIT");
    database.close();
  },
};

function auditOf(store: string, count: number): { time: number; memory: number } {
  const folder = fs.mkdtempSync(join(tmpdir(), "countersign-sessions-"));
  try {
    STORES[store]!(folder, [...Array(count).keys()].map(String));
    const args = [
      "--import",
      USAGE_ON_FD_3,
      join(packageRoot, "bin/countersign.js"),
      "sessions",
      "audit",
      folder,
    ];
    const { status, output } = spawnSync(process.execPath, args, {
      stdio: ["ignore", "ignore", "pipe", "pipe"],
    });
    if (status !== 1) throw new Error(`The audit ended with ${status}: ${output[2]}`);
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(String(output[3])) as NodeJS.ResourceUsage;
    return { time: (userCPUTime + systemCPUTime) / 1e6, memory: maxRSS / 1024 };
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

export const sessionsAudit: Benchmark = {
  name: "sessions-audit",
  run() {
    // The first run may build the command line.
    auditOf("Files", 1);
    const rows = [["Sessions", groupDigits(FEW), groupDigits(FEW * 10), "Ratio", "At most"]];
    let met = true;
    for (const store of Object.keys(STORES)) {
      const [few, many] = [auditOf(store, FEW), auditOf(store, FEW * 10)];
      for (const [part, unit] of [
        ["time", "processor seconds"],
        ["memory", "peak MiB"],
      ] as const) {
        const ratio = many[part] / few[part];
        met &&= ratio <= TARGETS[part];
        rows.push([
          `${store}, ${unit}`,
          ...[few[part], many[part], ratio, TARGETS[part]].map((n) => n.toFixed(n < 2 ? 2 : 1)),
        ]);
      }
    }
    printTable(rows);
    return met;
  },
};
