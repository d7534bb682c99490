// A commit is written down before it is made, and kept until the console has the outcome.
import fs from "node:fs";
import { join } from "node:path";
import type { Bounds } from "../companion/bounds";
import { stateFolder } from "../companion/state";
import { parseJson } from "../files";
import type { HermesHome } from "../hermes/home";
import { type Entry, storedEntrySchema } from "./entry";

const LARGEST_ENTRY = 256 * 2 ** 20;

/** A staged write, a person's write, or an undo. */
export type Kind = "job" | "write" | "restore";

/** The entries of one kind, each under the id of its job. */
export class Journal {
  readonly #folder: string;

  constructor(
    private readonly bounds: Bounds,
    private readonly home: HermesHome,
    private readonly kind: Kind,
  ) {
    this.#folder = stateFolder(home);
  }

  jobIds(): string[] {
    const pattern = new RegExp(`^${this.kind}-([0-9a-f-]{36})\\.json$`, "i");
    return fs.readdirSync(this.#folder).flatMap((name) => pattern.exec(name)?.[1] ?? []);
  }

  /** Undefined when it is missing or damaged. */
  read(jobId: string): Entry | undefined {
    const file = join(this.#folder, `${this.kind}-${jobId}.json`);
    return parseJson(this.bounds.read(file, LARGEST_ENTRY), storedEntrySchema);
  }

  write(entry: Entry): void {
    const file = join(this.#folder, `${this.kind}-${entry.jobId}.json`);
    this.bounds.write(file, JSON.stringify(entry), { ...this.home.owner, mode: 0o600 });
  }

  remove(jobId: string): void {
    this.bounds.inFolder(this.#folder, (named) => {
      for (const end of ["json.new", "json"])
        fs.rmSync(named(`${this.kind}-${jobId}.${end}`), { force: true });
    });
  }
}
