// The one companion of an OS user, from taking its lock to leaving.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "@/lib/core/refusal";
import type { CompanionFolder } from "@/lib/host/companion/folder";
import { SOCKET } from "@/lib/host/companion/names";
import { causeOf } from "../terminal";
import { hermesSetting, type Log, type OwnSetting } from "./agent-settings";
import { Agents } from "./agents";
import { installedBuild } from "./build";
import { startEvidenceThread } from "./evidence/start-thread";
import { type Caller, listen, understood } from "./listen";
import { type HostOptions, requestSchema, type Status } from "./protocol";

const LOOK_MS = 5000;
const CONNECT_MS = 20_000;

export interface ProcessSetting {
  folder: CompanionFolder;
  /** The descriptor that holds the lock. */
  lock: number;
  isBackground: boolean;
  log: Log;
  forAll: { workspaces: string[]; budgetMiB?: number };
  /** The Hermes home on its command line. */
  given?: OwnSetting;
  onListening?(): void;
}

export function budgetOf({ snapshotBudget }: HostOptions): number | undefined {
  if (snapshotBudget === undefined) return undefined;
  if (/^\d{1,9}$/.test(snapshotBudget.trim())) return Number(snapshotBudget);
  throw new Refusal("invalid", "--snapshot-budget takes a whole number of MiB, such as 1024.");
}

/** Serves until `stop`, until nobody is left to serve, or until a newer copy is installed in its place. */
export async function serveAll(setting: ProcessSetting, stop: AbortSignal): Promise<"ended" | "outdated"> {
  const { folder, lock, isBackground, log, forAll, given } = setting;
  const agents = new Agents(folder, log, forAll);
  const build = installedBuild() ?? "";
  const leaving = new AbortController();
  const signal = AbortSignal.any([stop, leaving.signal]);
  /** After the answer to the request that caused it. */
  const leaveSoon = (): void => void setImmediate(() => leaving.abort());
  const status = (): Status => {
    const { budgetMiB } = agents.store;
    return { pid: process.pid, build, isBackground, budgetMiB, agents: agents.statuses() };
  };

  async function serveAnother(options: HostOptions, { say, gone }: Caller): Promise<void> {
    if (options.home === undefined) throw new Refusal("conflict", "A companion is already running.");
    const theirs = hermesSetting(options.home, options, (line) => say({ log: line }));
    await agents.serveGiven(theirs, budgetOf(options), gone);
  }

  async function answer(message: unknown, caller: Caller): Promise<object> {
    const request = understood(requestSchema, message);
    if (request.op === "reload") {
      await agents.reload(request.agent);
      if (request.agent) await agents.started(request.agent, CONNECT_MS);
      if (agents.isEmpty) leaveSoon();
    } else if (request.op !== "status" && isBackground) leaveSoon();
    else if (request.op === "serve") await serveAnother(request.options, caller);
    return status();
  }

  const own = given && agents.serveGiven(given, forAll.budgetMiB, signal).finally(() => leaving.abort());
  // It is awaited last, and may fail first.
  own?.catch(() => {});
  let close: (() => void) | undefined;
  let stopThread: (() => Promise<unknown>) | undefined;
  try {
    // First, since whoever finds the other socket takes this one to be there.
    stopThread = await startEvidenceThread(folder, ({ agent, cwd }) => agents.cover(agent, cwd), log);
    close = await listen(folder, SOCKET, answer);
    setting.onListening?.();
    while (!signal.aborted) {
      // With its folder gone, its lock keeps no other companion out.
      if (fs.fstatSync(lock).nlink === 0) break;
      if (isBackground && (installedBuild() ?? build) !== build) return "outdated";
      await agents.reload().catch((error: unknown) => log(causeOf(error)));
      if (agents.isEmpty) break;
      await sleep(LOOK_MS, undefined, { signal }).catch(() => {});
    }
  } finally {
    close?.();
    await stopThread?.();
    await agents.stop();
  }
  await own;
  return "ended";
}
