// Takes one snapshot as the companion does, in a process of its own so that it can be capped.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Bounds } from "@/lib/host/companion/bounds";
import { makeCompanionFolder } from "@/lib/host/companion/folder";
import { makeStateFolder } from "@/lib/host/companion/state";
import { openHome } from "@/lib/host/hermes/home";
import { JobRunner } from "@/lib/host/jobs/runner";
import { Snapshots } from "@/lib/host/undo/snapshots";
import { SnapshotStore } from "@/lib/host/store/store";

const [path, work] = ["home", "work"].map((name) => join(process.argv[2]!, name)) as [string, string];
const [bounds, home] = [new Bounds(path), openHome(path)];
makeStateFolder(home);
const companion = makeCompanionFolder({ path: join(process.argv[2]!, "companion"), owner: home.owner });
const snapshots = new Snapshots(new SnapshotStore(companion));
const runner = new JobRunner({ bounds, home, snapshots, log: console.error }, [work]);
const body = {
  kind: "snapshot" as const,
  snapshotId: randomUUID(),
  places: [{ path: work }],
  keepSeconds: 900,
};
console.log(JSON.stringify(await runner.look({ id: randomUUID(), home: path, body })));
