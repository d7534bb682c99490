import { z } from "zod";
import { jobBodySchema, type JobAnswer, type takeJobsSchema } from "@/lib/core/api/companion-jobs";
import { isRefusal, parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { version } from "@/package.json";

/** Under the console's 2 MiB, with room for the envelope. */
export const REQUEST_BYTES = 2_000_000;

/** One job that does not read must not keep the others from being done. */
const takenSchema = z.array(
  z.object({ id: z.uuid(), home: z.string(), body: jobBodySchema.optional().catch(undefined) }),
);

export interface Client {
  url: string;
  /** Gives the JSON of a path under /api/v1. Anything but success is a Refusal. */
  request(method: string, path: string, body: unknown, options: { signal: AbortSignal }): Promise<unknown>;
}

/** Lazily, so that contents are read only as they are sent. */
export function* batches<T>(items: Iterable<T>, most: number): Generator<T[]> {
  let batch: T[] = [];
  let bytes = 0;
  for (const item of items) {
    const size = Buffer.byteLength(JSON.stringify(item)) + 1;
    if (batch.length === most || (batch.length > 0 && bytes + size > REQUEST_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(item);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

/** The console understood and said no, so asking again unchanged is no use. */
export function isDeclined(error: unknown): error is Refusal {
  return (
    isRefusal(error) && !["unavailable", "throttled", "unauthenticated", "forbidden"].includes(error.code)
  );
}

/** The companion's calls to the console, and the work that depends on them, until one fails or it is stopped. */
export class Connection {
  /** Aborted when the connection has ended, with the cause. */
  readonly signal: AbortSignal;
  readonly #failure = new AbortController();
  readonly #background = new Set<Promise<unknown>>();

  constructor(
    readonly client: Client,
    stop: AbortSignal,
  ) {
    this.signal = AbortSignal.any([stop, this.#failure.signal]);
  }

  /** If the work fails, the connection ends. */
  inBackground(work: Promise<unknown>): void {
    const watched = work
      .catch((error: unknown) => this.#failure.abort(error))
      .finally(() => this.#background.delete(watched));
    this.#background.add(watched);
  }

  async close(): Promise<void> {
    this.#failure.abort();
    await Promise.all(this.#background);
  }

  post(path: string, body: unknown, signal = this.signal): Promise<unknown> {
    return this.client.request("POST", `/host${path}`, body, { signal });
  }

  async takeJobs(poll: z.input<typeof takeJobsSchema>): Promise<z.output<typeof takenSchema>> {
    const taken = await this.post(`/jobs/take?release=${encodeURIComponent(version)}`, poll).catch(
      (error) => {
        if (!isRefusal(error)) throw error;
        if (error.code === "conflict") throw new Refusal("conflict", error.message, { otherRelease: true });
        if (error.code !== "not_found") throw error;
        throw new Refusal(
          "unavailable",
          "The console is from an earlier release than this companion. Upgrade it.",
        );
      },
    );
    return parseOrRefuse(takenSchema, taken);
  }

  /** Undefined if the job is over or was withdrawn. */
  claimJob(id: string): Promise<unknown> {
    return this.post(`/jobs/${id}/claim`, {}).catch((error: unknown) => {
      if (!isDeclined(error)) throw error;
    });
  }

  async answerJob(id: string, answer: JobAnswer, signal?: AbortSignal): Promise<void> {
    await this.post(`/jobs/${id}/answer`, answer, signal);
  }
}
