import fs from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { JobAnswer } from "@/lib/core/api/companion-jobs";
import { messageOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import { countOf } from "@/lib/core/text/words";
import type { Bounds } from "../companion/bounds";
import { makeStateFolder, stateFolder } from "../companion/state";
import { entryAt, readJson } from "../files";
import type { HermesHome } from "../hermes/home";
import { isWithin } from "../paths";
import { skillRoots } from "../staged/read-skills";
import { modeAt, setMode, skillEntries, WRITE_BITS } from "./modes";

const RECORD_NAME = /^modes-[0-9a-f]{16}\.json$/;

const recordSchema = z.object({
  version: z.literal(1),
  folder: z.string().startsWith("/"),
  holders: z.array(z.string()),
  /** The modes that were changed, as they were, by path below the folder. */
  modes: z.array(z.tuple([z.string(), z.int().min(0).max(0o7777)])),
  /** It is writable for the length of one write. */
  open: z.boolean(),
});
type FolderRecord = z.output<typeof recordSchema>;

interface Asked {
  skillFolder: string;
  holder: string;
}
type Answer = JobAnswer<"lock_folder">;
type Log = (line: string) => void;

const nameOf = (folder: string): string => `modes-${sha256(folder).slice(0, 16)}.json`;

/** Shared skills folders that are kept read-only. The modes are on disk before any is changed. */
export class FolderLocks {
  constructor(
    private readonly bounds: Bounds,
    private readonly home: HermesHome,
  ) {}

  lock(profile: HermesHome, { skillFolder, holder }: Asked): Answer {
    const [, ...shared] = skillRoots(profile.path);
    const root = shared.find((each) => isWithin(skillFolder, each));
    if (!root) throw new Refusal("forbidden", `${skillFolder} is in none of skills.external_dirs.`);
    const folder = this.bounds.locateContent(root);
    if (isWithin(this.bounds.home, folder))
      throw new Refusal("forbidden", `${folder} holds the Hermes home, which must stay writable.`);

    // If someone has made it writable again by hand, the earlier holders' lock is over.
    const isStanding = ((modeAt(folder) ?? 0) & WRITE_BITS) === 0;
    const earlier = this.#records().find((record) => record.folder === folder);
    const holders = [...new Set([...((isStanding && earlier?.holders) || []), holder])];
    const { modes } = this.#closeOrLeave({
      version: 1,
      folder,
      holders,
      modes: earlier?.modes ?? [],
      open: false,
    });
    if (modes.length === 0) {
      this.#forget(folder);
      return { status: "done", changed: false, note: `${folder} was already read-only.` };
    }
    const ineffective = profile.owner.uid === 0;
    const caveat = ineffective ? " Hermes’s home belongs to root, whom no mode stops." : "";
    return { status: "done", changed: true, ineffective, note: `${folder} is read-only.${caveat}` };
  }

  unlock({ skillFolder, holder }: Asked): Answer {
    const record = this.#records().find(({ folder }) => isWithin(skillFolder, folder));
    if (!record) {
      const folder = this.bounds.locateContent(skillFolder);
      if ((modeAt(folder) ?? WRITE_BITS) & WRITE_BITS)
        return { status: "done", changed: false, note: "It is already writable." };
      throw new Refusal("not_found", "The companion no longer has the folder’s earlier modes.");
    }
    const holders = record.holders.filter((other) => other !== holder);
    if (holders.length > 0) {
      this.#save({ ...record, holders });
      return {
        status: "done",
        changed: false,
        note: "It stays read-only, because another incident needs that.",
      };
    }
    const kept = this.#putBack(record);
    this.#forget(record.folder);
    const note = kept > 0 ? `${countOf(kept, "mode")} that someone has changed since stayed.` : undefined;
    return { status: "done", changed: true, note };
  }

  /** A person's change, such as a rollback, must reach a folder that is locked against the agent. */
  async whileOpen<T>(paths: string[], work: () => Promise<T>, log: Log): Promise<T> {
    try {
      for (const record of this.#records()) {
        if (!paths.some((path) => path.startsWith(`${record.folder}/`))) continue;
        this.#save({ ...record, open: true });
        this.#putBack(record);
      }
      return await work();
    } finally {
      this.closeAgain(log);
    }
  }

  /** Also after a crash. */
  closeAgain(log: Log): void {
    for (const record of this.#records().filter(({ open }) => open)) {
      try {
        this.#close(record);
      } catch (error) {
        log(`${record.folder} could not be made read-only again. ${messageOf(error)}`);
      }
    }
  }

  /** A lock that stops halfway, as at another user's file, would protect nothing and never be lifted. */
  #closeOrLeave(record: FolderRecord): FolderRecord {
    try {
      return this.#close(record);
    } catch (error) {
      const begun = this.#records().find(({ folder }) => folder === record.folder);
      if (begun && record.modes.length === 0) {
        this.#putBack(begun);
        this.#forget(begun.folder);
      }
      throw error;
    }
  }

  #close(record: FolderRecord): FolderRecord {
    const writable = skillEntries(this.bounds.locateContent(record.folder))
      .map((path) => [path.slice(record.folder.length), modeAt(path) ?? 0] as const)
      .filter(([, mode]) => mode & WRITE_BITS);
    const modes = [...new Map([...record.modes, ...writable])];
    this.#save({ ...record, modes });
    for (const [below, mode] of writable) setMode(this.bounds, record.folder + below, mode & ~WRITE_BITS);
    return this.#save({ ...record, modes, open: false });
  }

  /** Gives how many it left, because they are no longer as the lock set them. */
  #putBack({ folder, modes }: FolderRecord): number {
    let kept = 0;
    for (const [below, mode] of modes) {
      const path = join(folder, below);
      const now = isWithin(path, folder) ? modeAt(path) : undefined;
      if (now === (mode & ~WRITE_BITS)) setMode(this.bounds, this.bounds.locateContent(path), mode);
      else if (now !== undefined && now !== mode) kept++;
    }
    return kept;
  }

  #records(): FolderRecord[] {
    const state = stateFolder(this.home);
    return (entryAt(state)?.isDirectory() ? fs.readdirSync(state) : [])
      .filter((name) => RECORD_NAME.test(name))
      .flatMap((name) => readJson(join(state, name), recordSchema) ?? []);
  }

  #save(record: FolderRecord): FolderRecord {
    const file = join(makeStateFolder(this.home), nameOf(record.folder));
    this.bounds.write(file, JSON.stringify(record), { ...this.home.owner, mode: 0o600 });
    return record;
  }

  #forget(folder: string): void {
    this.bounds.inFolder(stateFolder(this.home), (named) =>
      fs.rmSync(named(nameOf(folder)), { force: true }),
    );
  }
}
