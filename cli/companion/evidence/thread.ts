// Answers the adapters, on a thread and a socket of its own, so that no checkpoint or job keeps a call waiting.
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import type { CompanionFolder } from "@/lib/host/companion/folder";
import { CALLS_SOCKET } from "@/lib/host/companion/names";
import { listen } from "../listen";
import type { FromThread } from "./start-thread";

/** Loading the rules costs more than all the rest of a start, so it waits this long, or until a call needs them. */
const WARM_UP_AFTER_MS = 10_000;

let loading: Promise<typeof import("./answer")> | undefined;
const load = (): NonNullable<typeof loading> => (loading ??= import("./answer"));

await listen(workerData as CompanionFolder, CALLS_SOCKET, async (message) => (await load()).answer(message));
parentPort!.postMessage("listening" satisfies FromThread);
await sleep(WARM_UP_AFTER_MS);
await (await load()).warmUp();
