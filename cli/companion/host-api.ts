import { z } from "zod";
import {
  type JobOutcome,
  type LedgerEntry,
  type ProfileReply,
  profileReplySchema,
  type ProfileReport,
  wantedSchema,
} from "@/lib/core/api/host";
import type { JobAnswer } from "@/lib/core/api/companion-jobs";
import { isRefusal, parseOrRefuse, type Refusal } from "@/lib/core/refusal";
import type { Preview } from "@/lib/core/staged/types";
import type { ConsoleClient } from "../console-client";

/** Under the console's 2 MiB, with room for the envelope. */
export const REQUEST_BYTES = 2_000_000;

const itemsSchema = z.object({ items: z.array(z.unknown()) });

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

/** The console's routes for a host. */
export class HostApi {
  constructor(
    private readonly client: ConsoleClient,
    private readonly signal: AbortSignal,
  ) {}

  get url(): string {
    return this.client.url;
  }

  /** Unparsed, since a newer console may have kinds of job that this companion does not know. */
  async jobs(waitSeconds: number): Promise<unknown[]> {
    const answer = await this.#call("GET", `/host/jobs?wait=${waitSeconds}`);
    return parseOrRefuse(itemsSchema, answer).items;
  }

  /** False if the job is over or was withdrawn. */
  async claim(jobId: string): Promise<boolean> {
    try {
      await this.#call("POST", `/host/jobs/${jobId}/claim`, {});
      return true;
    } catch (error) {
      if (isDeclined(error)) return false;
      throw error;
    }
  }

  async outcome(jobId: string, outcome: JobOutcome): Promise<void> {
    await this.#call("POST", `/host/jobs/${jobId}/outcome`, outcome);
  }

  /** Unparsed, as jobs are. Undefined if the console will not be asked, as an older one will not. */
  async requests(home: string, busy: string[], wait: number): Promise<unknown[] | undefined> {
    try {
      return parseOrRefuse(itemsSchema, await this.#call("POST", "/host/requests/take", { home, busy, wait }))
        .items;
    } catch (error) {
      if (isDeclined(error)) return undefined;
      throw error;
    }
  }

  async answer(requestId: string, answer: JobAnswer): Promise<void> {
    await this.#call("POST", `/host/requests/${requestId}/answer`, answer);
  }

  async report(report: ProfileReport): Promise<ProfileReply> {
    return parseOrRefuse(profileReplySchema, await this.#call("POST", "/host/profiles", report));
  }

  async contents(encoded: Iterable<string>): Promise<void> {
    for (const contents of batches(encoded, 500)) await this.#call("POST", "/host/contents", { contents });
  }

  /** Gives the contents that the console still lacks. */
  previews(profileId: string, previews: Preview<string>[]): Promise<string[]> {
    return this.#wanted(`/host/profiles/${profileId}/previews`, { previews });
  }

  /** Gives the contents that the console still lacks. */
  ledger(profileId: string, entries: LedgerEntry[]): Promise<string[]> {
    return this.#wanted(`/host/profiles/${profileId}/ledger`, { entries });
  }

  async #wanted(path: string, body: unknown): Promise<string[]> {
    return parseOrRefuse(wantedSchema, await this.#call("POST", path, body)).wantedContents;
  }

  #call(method: string, path: string, body?: unknown): Promise<unknown> {
    return this.client.request(method, path, body, { signal: this.signal });
  }
}
