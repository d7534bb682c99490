import { spawnSync } from "node:child_process";
import { Refusal } from "@/lib/core/refusal";
import { causeOf } from "../terminal";

const PATIENCE_SECONDS = 120;
/** Longer than the console takes to drain its requests and stop its database. */
export const STOP_SECONDS = 90;
export const RESTART_SECONDS = 5;

/** What a unit says. Other users may read a unit, and the manager shows it to them, so none of this is secret. */
export interface Unit {
  /** For a comment, by which the unit is known as ours. */
  mark: string;
  command: string[];
  environment: Record<string, string>;
  log: string;
}

/** systemd or launchd, for this user's one console. */
export interface ServiceManager {
  name: string;
  unitFile: string;
  unitText(unit: Unit): string;
  /** Refuses unless this user's manager answers. */
  assertReachable(): void;
  /** Runs the unit as it now is on disk, in place of any earlier run, and again at each login. */
  start(): Promise<void>;
  /** Stops it and removes the unit. */
  remove(): Promise<void>;
  /** Whether the console has ended, or was never started. */
  isDown(): boolean;
  /** Asks that it run while nobody is logged in. Gives a warning if it will not. */
  outlastLogins(): string | undefined;
  restartCommand: string;
}

export interface Ran {
  ok: boolean;
  stdout: string;
  cause: string;
}

export function run(program: string, args: string[], env: NodeJS.ProcessEnv = process.env): Ran {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    timeout: PATIENCE_SECONDS * 1000,
  });
  const cause = error ? causeOf(error) : stderr.trim() || `exit ${status}`;
  return { ok: status === 0, stdout: stdout ?? "", cause };
}

export function runOrRefuse(program: string, args: string[], env?: NodeJS.ProcessEnv): void {
  const { ok, cause } = run(program, args, env);
  if (!ok) throw new Refusal("unavailable", `\`${[program, ...args].join(" ")}\` failed: ${cause}`);
}

export function noManager(why: string): Refusal {
  return new Refusal(
    "unavailable",
    `${why} Nothing was changed. Without systemd or launchd, have your own supervisor run \`countersign start\`.`,
  );
}
