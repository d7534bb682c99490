import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import { planFileUndo } from "@/lib/core/undo/plan";
import type { Ticked } from "@/lib/core/undo/types";
import { Checkpoints } from "@/lib/host/checkpoints/checkpoints";
import { hostOf, picture, workplace } from "./host-requests";

const GIT_ENVIRONMENT = {
  PATH: process.env.PATH,
  NODE_ENV: "test",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Dana",
  GIT_AUTHOR_EMAIL: "dana@example.com",
  GIT_COMMITTER_NAME: "Dana",
  GIT_COMMITTER_EMAIL: "dana@example.com",
} as const;

/** Longer than a tick of the clock that dates files. */
export const aMoment = (): Promise<void> => sleep(15);

/** Runs a line of shell in a scratch folder, where git has no settings of the user's. */
export const runIn = (cwd: string, line: string): string =>
  execFileSync("sh", ["-ec", line], { cwd, env: GIT_ENVIRONMENT, encoding: "utf8", stdio: "pipe" });

export function placesOf(command: string, cwd: string) {
  const call = { tool: "terminal", args: { command }, cwd };
  return planFileUndo(call, assess(call, DEFAULT_POLICY)).places;
}

/** An agent's calls in a folder, from their text to their undo. */
export function agentIn(cwd: string, { ask }: Pick<ReturnType<typeof hostOf>, "ask">) {
  async function release(command = "./tidy.sh") {
    const snapshotId = randomUUID();
    const taken = await ask({
      kind: "snapshot",
      snapshotId,
      places: placesOf(command, cwd),
      keepSeconds: 900,
    });
    expect(taken).toMatchObject({ status: "done" });
    return {
      snapshotId,
      taken,
      async readBack(more: { endedAt?: string; sessionSeconds?: number; keepSeconds?: number } = {}) {
        const endedAt = new Date().toISOString();
        const answer = await ask({ kind: "read_back", snapshotId, keepSeconds: 900, endedAt, ...more });
        if (answer.status !== "done") throw new Error(answer.reason);
        return answer;
      },
      undo: (ticked?: Ticked, more: { restored?: Ticked[]; keepSeconds?: number } = {}, id?: string) =>
        ask({ kind: "restore", snapshotId, ticked, ...more }, id),
    };
  }
  /** `runs` is what really happens, if the command only stands for it. */
  async function call(command: string, runs: string | (() => void) = command) {
    const released = await release(command);
    if (typeof runs === "string") runIn(cwd, runs);
    else runs();
    return { ...released, left: await released.readBack() };
  }
  return {
    release,
    call,
    script: (runs: string | (() => void)) => call("./tidy.sh", runs),
    label: (command = "./tidy.sh") => ask({ kind: "survey", places: placesOf(command, cwd) }),
  };
}

export function project(files: Record<string, string> = {}, settings?: Parameters<typeof workplace>[1]) {
  const place = workplace(files, settings);
  const { work, context } = place;
  const { store } = context.snapshots;
  onTestFinished(() => Checkpoints.of(store).stop());
  return {
    ...place,
    ...agentIn(work.path, place),
    store,
    sh: (line: string) => runIn(work.path, line),
    /** All but `.git`. */
    files: () =>
      Object.fromEntries(
        Object.entries(picture(work.path)).filter(([name]) => !/(?:^|\/)\.git(?:\/|$)/.test(name)),
      ),
    index: () => fs.readFileSync(work.at(".git/index")),
    /** Each listed difference, with `?` after one that needs a tick. */
    listed: ({ differences }: { differences: { items: { name: string; needsTick?: boolean }[] } }) =>
      differences.items.map(
        ({ name, needsTick }) => name.slice(work.path.length + 1) + (needsTick ? "?" : ""),
      ),
  };
}
