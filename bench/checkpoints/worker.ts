// The companion's work on checkpoints, in a process of its own so that its memory can be read.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { JobBody } from "@/lib/core/api/companion-jobs";
import { keepHeapSmall } from "@/lib/host/checkpoints/heap";
import { Bounds } from "@/lib/host/companion/bounds";
import { companionFolder, makeCompanionFolder } from "@/lib/host/companion/folder";
import { makeStateFolder } from "@/lib/host/companion/state";
import { openHome } from "@/lib/host/hermes/home";
import { JobRunner } from "@/lib/host/jobs/runner";
import { Snapshots } from "@/lib/host/undo/snapshots";
import { SnapshotStore } from "@/lib/host/store/store";

export type Step = "first" | "before" | "after" | "prune";
export interface Timed {
  ms: number;
  peakMB: number;
}

keepHeapSmall();
const [path, work] = ["home", "work"].map((name) => join(process.argv[2]!, name)) as [string, string];
const [bounds, home] = [new Bounds(path), openHome(path)];
makeStateFolder(home);
const snapshots = new Snapshots(new SnapshotStore(makeCompanionFolder(companionFolder())));
const runner = new JobRunner({ bounds, home, snapshots, log: console.error }, [work]);
let snapshotId = "";

async function ask(body: JobBody): Promise<void> {
  const answer = await runner.look({ id: randomUUID(), home: path, body });
  if (answer.status !== "done" || ("leftOut" in answer && answer.leftOut))
    throw new Error(JSON.stringify(answer));
}

const STEPS: Record<Step, () => unknown> = {
  first: () => runner.beginCheckpoint(path, work),
  before: () =>
    ask({
      kind: "snapshot",
      snapshotId: (snapshotId = randomUUID()),
      places: [{ checkpoint: work }],
      keepSeconds: 900,
    }),
  after: () => ask({ kind: "read_back", snapshotId, keepSeconds: 900, endedAt: new Date().toISOString() }),
  prune: () => runner.prune(),
};

process.on("message", async (step: Step) => {
  const start = performance.now();
  await STEPS[step]();
  process.send!({
    ms: performance.now() - start,
    peakMB: (process.resourceUsage().maxRSS * 1024) / 1e6,
  } satisfies Timed);
});
