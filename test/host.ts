import { sha256 } from "@/lib/core/sha256";
import { byHash, revision } from "@/lib/core/staged/digest";
import type { Preview } from "@/lib/core/staged/types";
import { answerJob } from "@/lib/features/companions/answer-job";
import { claimJob } from "@/lib/features/companions/claim-job";
import { takeJobs } from "@/lib/features/companions/take-jobs";
import { receiveContents, reportProfile } from "@/lib/features/companions/report";
import { receivePreviews } from "@/lib/features/staged/receive";
import { db } from "@/lib/services/db/client";
import { newActor } from "./gate";

const HOME = "/home/agent/.hermes";

const bytes = (text: string | null) => (text === null ? null : Buffer.from(text));

/** A ready preview of one file's change. The record's own bytes are its id. */
export function previewOf(
  id: string,
  path: string,
  before: string | null,
  after: string | null,
  more: Partial<Preview> = {},
): Preview {
  return {
    subsystem: "skills",
    id,
    recordHash: sha256(id),
    status: "ready",
    cause: null,
    target: path.split("/").at(-2)!,
    headline: `Change ${path}`,
    origin: "conversation",
    stagedAt: "2026-01-01T00:00:00.000Z",
    files: [{ path, before: bytes(before), after: bytes(after) }],
    dependsOn: [],
    conflictsWith: [],
    ...more,
  };
}

/** A new host that speaks the companion's side of the protocol, for testing the console's side alone. */
export async function newHost(agentToken?: string, canaryTasks?: number) {
  const actor = await newActor("host");
  const send = (contents: (Uint8Array | null)[]) =>
    receiveContents(actor, {
      contents: contents.flatMap((content) => (content ? Buffer.from(content).toString("base64") : [])),
    });

  async function report(previews: Preview[], files: Record<string, string> = {}, bundled: string[] = []) {
    const reply = await reportProfile(actor, {
      home: HOME,
      name: "default",
      agentToken,
      canaryTasks,
      writeGates: { skills: true, memory: true },
      files: Object.entries(files).map(([path, text]) => ({
        path,
        sha256: sha256(text),
        bundled: bundled.includes(path),
      })),
      records: previews.map((preview) => ({ ...preview, revision: revision(byHash(preview)) })),
    });
    await send(Object.values(files).map(bytes));
    const wanted = previews.filter(({ id }) => reply.wantedPreviews.some((other) => other.id === id));
    for (let start = 0; start < wanted.length; start += 100) {
      const batch = wanted.slice(start, start + 100);
      await send(
        batch.flatMap(({ id, files }) => [
          bytes(id),
          ...files.flatMap(({ before, after }) => [before, after]),
        ]),
      );
      await receivePreviews(actor, reply.profileId, { previews: batch.map(byHash) });
    }
    return reply;
  }

  /** The ids of the actions that have stood for a record, oldest first. */
  async function actionsFor(recordId: string) {
    const where = { staged: { recordId, profile: { hostId: actor.id! } } };
    return (await db().action.findMany({ where, orderBy: { createdAt: "asc" } })).map(({ id }) => id);
  }

  const jobs = (wait = 0, busy: string[] = []) => takeJobs(actor, { home: HOME, wait, busy });

  /** Waits for the next job, claims it and gives this answer. */
  async function answerNext(answer: object) {
    const [job] = await jobs(20);
    await claimJob(actor, job!.id);
    await answerJob(actor, job!.id, answer);
    return job!;
  }
  return { actor, report, send, actionsFor, jobs, answerNext };
}
