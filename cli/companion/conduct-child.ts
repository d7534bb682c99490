import { setPriority } from "node:os";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { changedSessions, type ChangesRequest } from "@/lib/host/sessions/changes";

/** Reads a request on standard input, and answers with a line for each change. */
export async function answerCompanion(): Promise<void> {
  const request = (await json(process.stdin)) as ChangesRequest;
  try {
    setPriority(10);
  } catch {
    // It already runs at a lower priority, which only root may raise.
  }
  async function* lines(): AsyncIterable<string> {
    for await (const change of changedSessions(request)) yield `${JSON.stringify(change)}\n`;
  }
  await pipeline(lines(), process.stdout, { end: false });
}
