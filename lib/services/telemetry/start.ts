import { logObserver } from "./log-observer";
import { observers } from "./observers";
import { metricsToken, traceSettings } from "./settings";

/** Loads a library only if it is asked for. Returns the way to flush. */
export async function startTelemetry(jobs: string[]): Promise<() => Promise<void>> {
  observers().push(logObserver);
  if (metricsToken()) observers().push((await import("./metrics")).metricsObserver(jobs));
  const tracing = traceSettings();
  if (tracing) observers().push((await import("./spans")).spanObserver(tracing));
  return async () => void (await Promise.all(observers().map((observer) => observer.close?.())));
}
