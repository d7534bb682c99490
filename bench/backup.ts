import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { prepareConsole } from "@/lib/features/startup/prepare-console";
import { runCli } from "@/test/cli";
import { createEmptyDatabase, createTestDatabase, query, startTestPostgres } from "@/test/postgres";
import { historyRows } from "./history-rows";
import { type Benchmark, printTable } from "./measure";

const LARGER = Number(process.env.BENCH_RECORDS ?? 1_000_000);
const TARGET = { seconds: 15, megabytes: 1.5 };

/** A content for each action and a leaf for each event, of the usual sizes. */
const LOG_ROWS = `
  INSERT INTO "AuditContent" SELECT id, md5(id::text),
    json_build_object('display', headline, 'args', json_build_object('command', headline), 'findings', '[]'::json,
      'cwd', '/home/agent/project', 'home', '/home/agent', 'context', 'interactive')::text FROM "Action";
  INSERT INTO "AuditLeaf" SELECT 2, serial, id, sha256(entry::bytea) || sha256(id::text::bytea)
    FROM "AuditEvent" WHERE type LIKE 'action.%'`;

type Cost = Record<keyof typeof TARGET, number>;

async function costOf(args: string[], DATABASE_URL: string, scratch: string): Promise<Cost> {
  const peak = join(scratch, "peak");
  const report = `import fs from "node:fs"; process.on("exit", () => fs.writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)))`;
  const NODE_OPTIONS = `--import data:text/javascript,${encodeURIComponent(report)}`;
  const { COUNTERSIGN_SECRET } = process.env;
  const started = performance.now();
  const { code, stderr } = await runCli([...args, "--data", join(scratch, "data")], {
    env: { DATABASE_URL, COUNTERSIGN_SECRET, NODE_OPTIONS },
  });
  if (code !== 0) throw new Error(stderr);
  return {
    seconds: (performance.now() - started) / 1000,
    megabytes: Number(readFileSync(peak, "utf8")) * 1.024e-3,
  };
}

async function roundTrip(events: number): Promise<{ backup: Cost; restore: Cost; bytes: number }> {
  const scratch = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  try {
    const [source, target, file] = [
      await createTestDatabase(),
      await createEmptyDatabase(),
      join(scratch, "backup"),
    ];
    process.env.DATABASE_URL = source;
    await prepareConsole();
    await query(source, `${historyRows(events)}; ${LOG_ROWS}`);
    await query(source, "VACUUM ANALYZE");
    const [backup, restore] = [
      await costOf(["backup", file], source, scratch),
      await costOf(["restore", file], target, scratch),
    ];
    const [{ count }] = await query(target, `SELECT count(*)::int FROM "AuditLeaf"`);
    if (count !== events) throw new Error(`${count} of ${events} leaves were restored.`);
    return { backup, restore, bytes: statSync(file).size };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

export const backupAndRestore: Benchmark = {
  name: "backup",
  async run() {
    const env = { ...process.env };
    Object.assign(process.env, {
      COUNTERSIGN_SECRET: randomBytes(32).toString("hex"),
      COUNTERSIGN_PUBLIC_URL: "http://127.0.0.1:7411",
    });
    // Builds the command line, if it is stale, before anything is timed.
    await runCli(["--version"]);
    const stopPostgres = await startTestPostgres();
    try {
      const sizes = [LARGER / 10, LARGER];
      const [few, many] = [await roundTrip(LARGER / 10), await roundTrip(LARGER)];
      const rows = [["Events", ...sizes.map((size) => size.toLocaleString("en")), "Ratio", "At most"]];
      let met = true;
      for (const command of ["backup", "restore"] as const) {
        for (const unit of ["seconds", "megabytes"] as const) {
          const [small, large] = [few[command][unit], many[command][unit]];
          rows.push([
            `${command}, ${unit}`,
            ...[small, large, large / small, TARGET[unit]].map((value) => value.toFixed(1)),
          ]);
          met &&= large / small <= TARGET[unit];
        }
      }
      printTable([...rows, ["file, megabytes", ...[few, many].map(({ bytes }) => (bytes / 1e6).toFixed(1))]]);
      return met;
    } finally {
      await stopPostgres();
      for (const name of ["DATABASE_URL", "COUNTERSIGN_SECRET", "COUNTERSIGN_PUBLIC_URL"])
        if (env[name] === undefined) delete process.env[name];
        else process.env[name] = env[name];
    }
  },
};
