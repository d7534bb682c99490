import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { PROGRAM } from "@/cli/companion/build";
import type { Status } from "@/cli/companion/protocol";
import { exchange, reach } from "@/cli/companion/socket";
import { waitUntil } from "@/cli/launcher/processes";
import { stopCompanion } from "@/test/companion-folder";
import { sourceFile } from "./project";

const CALLS = 500;
const CHANGES = 10;
const READS = [
  "git status --short && git diff --stat",
  "grep -n value src/package-0/part-0/file-0.ts | head -5",
  "for name in src/package-0/part-0/*.ts; do wc -l $name; done",
  `python3 -c 'import os; print(os.listdir("."))'`,
  `node -e 'console.log(require("fs").readdirSync("."))'`,
];

/**
 * The most memory, in MB, that a real companion holds for Hermes's plugin: over calls in an empty folder, the first
 * checkpoint of `work`, and changes there. `data` is a running console's folder. Only Linux tells
 * another process's peak, so elsewhere this is what it holds at the end.
 */
export async function companionPeak(data: string, work: string): Promise<number> {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "countersign-bench-")));
  const [hermes, empty] = [join(folder, "home/.hermes"), join(folder, "empty")];
  const companion = join(folder, "companion");
  const env = {
    HOME: join(folder, "home"),
    HERMES_HOME: hermes,
    PATH: process.env.PATH,
    COUNTERSIGN_COMPANION_DIR: companion,
    NODE_ENV: "production",
  } as const;
  let python: ReturnType<typeof spawn> | undefined;
  try {
    for (const each of [hermes, empty]) fs.mkdirSync(each, { recursive: true });
    fs.writeFileSync(join(hermes, "config.yaml"), "");
    const flags = ["--home", hermes, "--data", data, "--name", `memory-${Date.now()}`, "--yes"];
    execFileSync(process.execPath, [PROGRAM, "connect", "hermes", ...flags], { env });
    const { pid } = (await exchange<Status>((await reach(companion))!, { op: "status" }, 30_000))!;
    const plugin = [join(import.meta.dirname, "plugin_call.py"), join(hermes, "plugins/countersign")];
    python = spawn("python3", ["-B", ...plugin], { cwd: empty, env, stdio: ["pipe", "pipe", "inherit"] });
    const answers = createInterface(python.stdout!)[Symbol.asyncIterator]();
    const call = async (command: string, workdir: string, writes = {}): Promise<void> => {
      python!.stdin!.write(`${JSON.stringify({ tool: "terminal", args: { command, workdir }, writes })}\n`);
      if ((await answers.next()).done) throw new Error("The plugin's process ended early.");
    };

    for (let count = 0; count < CALLS; count++) await call(READS[count % READS.length]!, empty);
    await call("ls", work);
    const latest = join(companion, "snapshots/latest.json");
    const isTaken = (): boolean => fs.existsSync(latest) && fs.readFileSync(latest, "utf8").includes(work);
    await waitUntil(isTaken, 120);
    if (!isTaken()) throw new Error("The companion took no first checkpoint.");
    for (let count = 0; count < CHANGES; count++) {
      await sleep(100);
      await call("npm run build", work, { [join(work, sourceFile(0))]: `// ${Math.random()}\n` });
    }
    if (process.platform !== "linux")
      return (Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) * 1024) / 1e6;
    const [, kiB] = /^VmHWM:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))!;
    return (Number(kiB) * 1024) / 1e6;
  } finally {
    python?.stdin?.end();
    await stopCompanion(companion);
    fs.rmSync(folder, { recursive: true });
  }
}
