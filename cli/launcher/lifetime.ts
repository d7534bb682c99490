import { causeOf, inertLine } from "../terminal";

const STEP_SECONDS = 65;
/** For a start to reach a point where it can stop cleanly. It may be waiting on a database that never answers. */
const WIND_UP_SECONDS = 15;

type ExitTask = () => void | Promise<void>;

export interface Lifetime {
  /** Aborted when the console is told to stop. */
  stop: AbortSignal;
  /** Adds a step to the shutdown, which runs the last added first. */
  atExit(step: ExitTask): void;
}

function report(error: unknown): void {
  console.error(process.env.COUNTERSIGN_DEBUG ? error : inertLine(causeOf(error)));
}

function giveUpOnStep(): Promise<never> {
  return new Promise((_resolve, reject) => {
    setTimeout(() => reject(new Error("Part of the shutdown hung, and was skipped.")), STEP_SECONDS * 1000);
  });
}

/** npm passes SIGTERM to the shell that runs its script, and some shells die without passing it on. */
function stopWithNpmShell(stopping: AbortController): void {
  if (!process.env.npm_lifecycle_script?.startsWith("node bin/countersign.js start")) return;
  const shell = process.ppid;
  setInterval(() => {
    if (process.ppid !== shell) stopping.abort();
  }, 200).unref();
}

/** Runs `main` until it ends, fails or is told to stop, then undoes its steps and ends the process. */
export async function runUntilStopped(main: (lifetime: Lifetime) => Promise<void>): Promise<never> {
  const stopping = new AbortController();
  // A repeat changes nothing: under `npm start`, one Ctrl-C arrives twice.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stopping.abort());
  stopWithNpmShell(stopping);
  // The console outlives whatever reads its output.
  for (const stream of [process.stdout, process.stderr])
    stream.removeAllListeners("error").on("error", () => {});

  const steps: ExitTask[] = [];
  let failed = false;
  const fail = (error: unknown): void => {
    failed = true;
    report(error);
  };
  const overdue = new Promise((resolve) => {
    stopping.signal.addEventListener("abort", () => setTimeout(resolve, WIND_UP_SECONDS * 1000));
  });
  const running = main({ stop: stopping.signal, atExit: (step) => steps.push(step) }).catch(
    (error: unknown) => {
      if (!stopping.signal.aborted) fail(error);
    },
  );
  await Promise.race([running, overdue]);
  for (const step of steps.reverse())
    await Promise.race([(async () => step())(), giveUpOnStep()]).catch(fail);
  process.exit(failed ? 2 : 0);
}
