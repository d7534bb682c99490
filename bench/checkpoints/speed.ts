import { fork } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { packageRoot } from "@/cli/package-root";
import { YOUNG_GENERATION } from "@/lib/host/checkpoints/heap";
import { startConsole } from "@/test/console";
import { POLICY } from "../gate/site";
import { type Benchmark, judge, median, milliseconds, printTable } from "../measure";
import { companionPeak } from "./companion-memory";
import { git, makeProject, sourceFile } from "./project";
import type { Step, Timed } from "./worker";

const [SMALL, LARGE, DEPENDENCIES] = [10_000, 100_000, 20_000];
const WARM_UP_ROUNDS = 3;
const ROUNDS = 15;
/** Beside the command line's bundle, from where it finds the same native packages. */
const WORKER = join(packageRoot, "dist/checkpoint-worker.mjs");

interface Figures {
  first: number;
  before: number;
  after: number;
  status: number;
  peakMB: number;
  companionMB: number;
}

/** The console runs only for this, so that it takes no time from the rounds. */
async function wholeCompanion(work: string): Promise<number> {
  const site = await startConsole({ policy: POLICY });
  return companionPeak(site.data, work).finally(() => site.stop());
}

/** In each round a person edits three files, and then a script edits one and deletes one. */
async function measure(files: number): Promise<Figures> {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "countersign-bench-")));
  const [home, work] = [join(folder, "home"), join(folder, "work")];
  fs.mkdirSync(home);
  const env = {
    HOME: home,
    COUNTERSIGN_COMPANION_DIR: join(folder, "companion"),
    NODE_ENV: "production",
  } as const;
  const worker = fork(WORKER, [folder], { env, execArgv: [YOUNG_GENERATION] });
  const ended = once(worker, "exit");
  const time = async (step: Step): Promise<Timed> => {
    worker.send(step);
    const [timed] = await Promise.race([once(worker, "message"), ended]);
    if (!timed?.ms) throw new Error(`The step "${step}" failed.`);
    return timed;
  };
  try {
    makeProject(work, files, DEPENDENCIES);
    const first = (await time("first")).ms;
    const rounds: Record<"before" | "after" | "status", number>[] = [];
    let edits = 0;
    const nextFile = (): string => join(work, sourceFile((++edits * 7919) % files));
    for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      for (let count = 0; count < 3; count++) fs.appendFileSync(nextFile(), "// Edited\n");
      await sleep(100);
      const status = milliseconds(() => git(work, "status", "--porcelain"));
      const before = (await time("before")).ms;
      fs.appendFileSync(nextFile(), "// Generated\n");
      fs.rmSync(nextFile());
      const after = (await time("after")).ms;
      if (round >= 0) rounds.push({ before, after, status });
    }
    const of = (name: keyof (typeof rounds)[number]): number => median(rounds.map((round) => round[name]));
    return {
      first,
      before: of("before"),
      after: of("after"),
      status: of("status"),
      peakMB: (await time("prune")).peakMB,
      companionMB: await wholeCompanion(work),
    };
  } finally {
    worker.kill();
    await ended;
    fs.rmSync(folder, { recursive: true });
  }
}

export const checkpointSpeed: Benchmark = {
  name: "checkpoint-speed",
  async run() {
    // Bundled as the companion is, since a TypeScript loader would add its own memory.
    await build({
      entryPoints: [join(import.meta.dirname, "worker.ts")],
      outfile: WORKER,
      bundle: true,
      platform: "node",
      format: "esm",
      banner: { js: `const require = (await import("node:module")).createRequire(import.meta.url);` },
      external: ["node-sqlite3-wasm"],
    });
    try {
      const [small, large] = [await measure(SMALL), await measure(LARGE)];
      const row = (name: string, key: keyof Figures): string[] => [
        name,
        small[key].toFixed(0),
        large[key].toFixed(0),
      ];
      printTable([
        ["Files", String(SMALL), String(LARGE)],
        row("The first checkpoint, in the background (ms)", "first"),
        row("A later checkpoint (ms)", "before"),
        row("Its read-back (ms)", "after"),
        row("git status --porcelain (ms)", "status"),
        row("Peak memory of a process that does only this (MB)", "peakMB"),
        row("Peak memory of the whole companion (MB)", "companionMB"),
      ]);
      return judge([
        { name: "A checkpoint / git status", value: small.before / small.status, atMost: 1.2 },
        {
          name: "Ten times the files / the first size",
          value: large.before / small.before,
          atMost: LARGE / SMALL,
        },
        { name: "The companion's peak with ten times the files (MB)", value: large.companionMB, atMost: 200 },
      ]);
    } finally {
      fs.rmSync(WORKER);
    }
  },
};
