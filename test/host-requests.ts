import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { JOB_ANSWERS, type JobAnswer, type JobBody } from "@/lib/core/api/companion-jobs";
import type { ChangedPlace } from "@/lib/core/undo/places";
import { Bounds } from "@/lib/host/companion/bounds";
import { companionFolder, makeCompanionFolder } from "@/lib/host/companion/folder";
import { makeStateFolder } from "@/lib/host/companion/state";
import { openHome } from "@/lib/host/hermes/home";
import type { WriteContext } from "@/lib/host/jobs/writer";
import { changesFiles, JobRunner } from "@/lib/host/jobs/runner";
import { Snapshots } from "@/lib/host/undo/snapshots";
import { SnapshotStore } from "@/lib/host/store/store";
import { scratchHome } from "./scratch-home";

interface Settings {
  allow?: string[];
  lockSeconds?: number;
  budgetMiB?: number;
  /** The companion's folder, in place of the test's own. */
  folder?: string;
  /** Another agent's, to share it. */
  store?: SnapshotStore;
}

export function workshopOf(
  path: string,
  { allow, lockSeconds, budgetMiB, folder, store }: Settings = {},
): WriteContext {
  const [bounds, home] = [new Bounds(path, allow), openHome(path)];
  makeStateFolder(home);
  const snapshots = new Snapshots(
    store ??
      new SnapshotStore(makeCompanionFolder({ ...home, path: folder ?? companionFolder().path }), budgetMiB),
  );
  return { bounds, home, snapshots, log: () => {}, lockSeconds };
}

/** A companion without its console. Every answer is checked against the wire's schema. */
export function hostOf(home: string, workspaces: string[], settings?: Settings) {
  const context = workshopOf(home, settings);
  const runner = new JobRunner(context, workspaces);
  async function ask<Body extends JobBody>(body: Body, id: string = randomUUID()) {
    const request = { id, home, body };
    if (changesFiles(request)) await runner.change(request);
    const answer = changesFiles(request) ? new Map(runner.undelivered()).get(id) : await runner.read(request);
    runner.delivered(id);
    return JOB_ANSWERS[body.kind].parse(answer) as JobAnswer<Body["kind"]>;
  }
  /** Snapshots, makes the change and reads it back, as for an agent's call. */
  async function act(places: ChangedPlace[], change: () => void) {
    const snapshotId = randomUUID();
    const taken = await ask({ kind: "snapshot", snapshotId, places, keepSeconds: 900 });
    change();
    return {
      snapshotId,
      taken,
      left: await ask({ kind: "read_back", snapshotId, keepSeconds: 900 }),
      compare: () => ask({ kind: "compare", snapshotId }),
      undo: () => ask({ kind: "restore", snapshotId }),
    };
  }
  return {
    context,
    runner,
    ask,
    act,
    survey: (...places: ChangedPlace[]) => ask({ kind: "survey", places }),
  };
}

/** A Hermes home, and one workspace that holds these files. */
export function workplace(files: Record<string, string> = {}, settings?: Settings) {
  const [home, work] = [scratchHome(), scratchHome(files)];
  return { home, work, ...hostOf(home.path, [work.path], settings) };
}

/** Everything below a folder, byte for byte, read without any of the code under test. */
export function picture(folder: string | Buffer, prefix = ""): Record<string, string> {
  const entries = fs.readdirSync(folder, "buffer").flatMap((name) => {
    const path = Buffer.concat([Buffer.from(folder), Buffer.from("/"), name]);
    const [key, stats] = [prefix + name.toString("latin1"), fs.lstatSync(path)];
    const about = `${stats.mode.toString(8)} ${stats.uid}`;
    if (stats.isDirectory()) return [[key, about], ...Object.entries(picture(path, `${key}/`))];
    if (stats.isSymbolicLink()) return [[key, `-> ${fs.readlinkSync(path, "latin1")}`]];
    return [[key, stats.isFile() ? `${about} ${fs.readFileSync(path, "latin1")}` : about]];
  });
  return Object.fromEntries(entries);
}
