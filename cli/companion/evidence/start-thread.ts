import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import { messageOf } from "@/lib/core/errors";
import { keepHeapSmall, YOUNG_GENERATION } from "@/lib/host/checkpoints/heap";
import type { CompanionFolder } from "@/lib/host/companion/folder";
import { compileEarly } from "../../compile-early";

export interface Project {
  agent: string;
  cwd: string | undefined;
}
export type FromThread = "listening" | (Project & { id: number });
export interface ProjectCovered {
  id: number;
  isServed: boolean;
}

/**
 * Starts the thread that gathers evidence, and again if it fails later. `cover` makes a folder a project, and gives
 * whether its agent is served. Gives the way to stop it, once it listens.
 */
export async function startEvidenceThread(
  folder: CompanionFolder,
  cover: (project: Project) => Promise<boolean>,
  log: (line: string) => void,
): Promise<() => Promise<unknown>> {
  compileEarly();
  // For a companion in the foreground, which was started without it.
  setFlagsFromString(YOUNG_GENERATION);
  let current: Worker;
  let isStopped = false;
  const start = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const thread = (current = new Worker(new URL("./evidence-thread.js", import.meta.url), {
        workerData: folder,
        resourceLimits: { maxOldGenerationSizeMb: 512 },
      }));
      // Making a thread's heap sets the young generation's growth back to doubling, for every thread.
      thread.once("online", keepHeapSmall);
      let isListening = false;
      thread.on("message", async (message: FromThread) => {
        if (message === "listening") return ((isListening = true), resolve());
        const isServed = await cover(message).catch(() => false);
        thread.postMessage({ id: message.id, isServed } satisfies ProjectCovered);
      });
      thread.on("error", (error) => {
        if (!isListening) return reject(error);
        log(`Gathering evidence failed, and starts again. ${messageOf(error)}`);
        // A second failure ends the process, which its start script then replaces.
        thread.on("exit", () => void (isStopped || start()));
      });
    });
  await start();
  return () => ((isStopped = true), current.terminate());
}
