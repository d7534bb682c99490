// What a job is about to do, written down before it does it, and kept until the console has the outcome.
import fs from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { jobOutcomeSchema } from "@/lib/core/api/host";
import type { Bounds } from "../companion/bounds";
import { stateFolder } from "../companion/state";
import { writeWhole } from "../files";
import type { HermesHome } from "../hermes/home";

const LARGEST_ENTRY = 256 * 2 ** 20;

const stepSchema = z.object({
  path: z.string(),
  before: z.string().nullable(),
  after: z.string().nullable(),
  /** Left out, a file keeps its own. */
  mode: z.number().optional(),
});
/** One file at its real path, with the hashes of what it holds and is to hold. */
export type FileSwap = z.output<typeof stepSchema>;

export const entrySchema = z.object({
  jobId: z.uuid(),
  profile: z.string(),
  /** Hermes's lock files, which recovery takes again. */
  locks: z.array(z.string()),
  steps: z.array(stepSchema),
  /** Outermost first. */
  newFolders: z.array(z.string()),
  /** To remove afterwards if they hold nothing, innermost first. */
  emptiedFolders: z.array(z.string()),
  /** The snapshot by which it can be undone. `except` is the staged record, which is not brought back. */
  keeping: z
    .object({
      snapshotId: z.uuid(),
      keepSeconds: z.number(),
      except: z.string().optional(),
      whyNot: z.string().optional(),
    })
    .optional(),
  /** Until this is set, no file of Hermes's has been touched. */
  committed: z.boolean(),
  outcome: jobOutcomeSchema.optional(),
});
export type Entry = z.output<typeof entrySchema>;

/** The entries of one kind, each under the id of its job or request. */
export class Journal<T extends { jobId: string } = Entry> {
  readonly #folder: string;

  constructor(
    private readonly bounds: Bounds,
    private readonly home: HermesHome,
    private readonly kind: "job" | "write" | "restore",
    private readonly schema: z.ZodType<T>,
  ) {
    this.#folder = stateFolder(home);
  }

  jobIds(): string[] {
    const pattern = new RegExp(`^${this.kind}-([0-9a-f-]{36})\\.json$`, "i");
    return fs.readdirSync(this.#folder).flatMap((name) => pattern.exec(name)?.[1] ?? []);
  }

  /** Undefined when it is missing or damaged. */
  read(jobId: string): T | undefined {
    const text = this.bounds
      .read(join(this.#folder, `${this.kind}-${jobId}.json`), LARGEST_ENTRY)
      ?.toString();
    try {
      return this.schema.parse(JSON.parse(text ?? ""));
    } catch {
      return undefined;
    }
  }

  write(entry: T): void {
    this.bounds.inFolder(this.#folder, (named, sync) => {
      writeWhole(named(`${this.kind}-${entry.jobId}.json`), JSON.stringify(entry), {
        ...this.home.owner,
        mode: 0o600,
      });
      sync();
    });
  }

  remove(jobId: string): void {
    this.bounds.inFolder(this.#folder, (named) => {
      for (const end of ["json.new", "json"])
        fs.rmSync(named(`${this.kind}-${jobId}.${end}`), { force: true });
    });
  }
}
