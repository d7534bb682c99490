// `countersign host`: the companion in the foreground.
import type { Socket } from "node:net";
import { Refusal } from "@/lib/core/refusal";
import { type CompanionFolder, companionFolder, makeCompanionFolder } from "@/lib/host/companion/folder";
import { lockCompanion } from "@/lib/host/companion/lock";
import { registeredAgents } from "@/lib/host/companion/registry";
import { companionHome, readHostConnection } from "@/lib/host/companion/state";
import { workspaceAt } from "@/lib/host/companion/workspaces";
import { orUndefined } from "@/lib/host/files";
import type { HermesHome } from "@/lib/host/hermes/home";
import { realPathOf } from "@/lib/host/paths";
import { resolveTypedPath } from "../data-folder";
import { chosenHome } from "../hermes/profile";
import { runUntilStopped } from "../launcher/lifetime";
import { inertLine } from "../terminal";
import { hermesSetting } from "./agent-settings";
import { budgetOf, serveAll } from "./process";
import type { HostOptions, Served } from "./protocol";
import { onMessage, reach, send } from "./socket";

function log(line: string): void {
  console.log(`${new Date().toISOString()} ${inertLine(line)}`);
}

/** The Hermes home that the flags are for. There is none on a machine that has only other agents. */
function givenHome(options: HostOptions): HermesHome | undefined {
  const { home, url, token, data, allow, sendConversations, canaryTasks } = options;
  const agents = registeredAgents(companionFolder());
  const typed = home === undefined ? undefined : realPathOf(resolveTypedPath(home));
  if (agents.some(({ kind, path }) => kind !== "hermes" && path === typed)) return undefined;
  if (
    agents.length > 0 &&
    [home, allow, sendConversations, canaryTasks].every((flag) => flag === undefined)
  ) {
    const usual = orUndefined(() => companionHome(chosenHome({})));
    if (!usual || !(url ?? token ?? data ?? readHostConnection(usual))) return undefined;
  }
  const named = chosenHome(options);
  const root = companionHome(named);
  if (home === undefined || root.path === named.path) return root;
  throw new Refusal(
    "invalid",
    `${named.path} is one profile. One companion serves them all: give --home ${root.path}.`,
  );
}

/** So that they mean the same to a companion with another working folder and environment. */
function resolved(options: HostOptions, home: HermesHome | undefined): HostOptions {
  const { url, token, data, allow, workspace, canaryTasks } = options;
  const absolute = (path?: string): string | undefined =>
    path === undefined ? path : resolveTypedPath(path);
  return {
    ...options,
    home: home?.path,
    token: token ?? (url === undefined ? undefined : process.env.COUNTERSIGN_TOKEN || undefined),
    data: absolute(data),
    allow: allow?.map(resolveTypedPath),
    workspace: workspace?.map((typed) => workspaceAt(resolveTypedPath(typed))),
    canaryTasks: absolute(canaryTasks),
  };
}

/**
 * A companion in the background leaves at this. One in the foreground serves this home too, and its log for the home
 * is shown here. Returns when it has gone, so that this process can take its place.
 */
function handOver(socket: Socket, options: HostOptions, stop: AbortSignal): Promise<void> {
  const hangUp = (): void => void socket.end();
  stop.addEventListener("abort", hangUp);
  return new Promise<void>((resolve, reject) => {
    socket.on("close", () => resolve());
    onMessage(socket, (message) => {
      const served = message as Served;
      if ("log" in served) log(served.log);
      else if ("error" in served) reject(new Refusal("conflict", served.error));
    });
    send(socket, { op: "serve", options });
  }).finally(() => stop.removeEventListener("abort", hangUp));
}

async function awaitLock(
  folder: CompanionFolder,
  options: HostOptions,
  stop: AbortSignal,
): Promise<number | undefined> {
  while (!stop.aborted) {
    const lock = await lockCompanion(makeCompanionFolder(folder), 0.2);
    if (lock !== undefined) return lock;
    const socket = await reach(folder.path);
    if (socket) await handOver(socket, options, stop);
  }
  return undefined;
}

export async function runCompanion(typed: HostOptions): Promise<void> {
  const home = givenHome(typed);
  const options = resolved(typed, home);
  const workspaces = typed.home === undefined || !home ? (options.workspace ?? []) : [];
  const forAll = { workspaces, budgetMiB: budgetOf(options) };
  // Before anything is taken over, so that a wrong flag costs nobody their companion.
  const given = home && hermesSetting(home.path, options, log);
  const folder = makeCompanionFolder(companionFolder(home?.owner));
  await runUntilStopped(async ({ stop }) => {
    const lock = await awaitLock(folder, options, stop);
    if (lock !== undefined) {
      if (!given) log("Serving every connected agent. Stop with Ctrl-C.");
      await serveAll({ folder, lock, isBackground: false, log, forAll, given }, stop);
    }
    log("Stopped.");
  });
}
