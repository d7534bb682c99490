// Snapshots on disk: for each, a manifest and one file of all the bytes that it keeps.
import fs from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { Refusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import { groupDigits } from "@/lib/core/text/words";
import { ANY_CHANGE } from "@/lib/core/undo/effects";
import { Bounds } from "../companion/bounds";
import { type CompanionFolder, snapshotFolder } from "../companion/folder";
import {
  AS_IT_IS,
  createFile,
  createFolder,
  entryAt,
  parseJson,
  removeIfEmpty,
  withOpen,
  writeWhole,
} from "../files";
import { changeSchema } from "../tree/changes";
import { Claims, claimSchema } from "./claims";
import { rootSchema, type State, stateSchema } from "../tree/tree";

const MIB = 2 ** 20;
export const DEFAULT_BUDGET_MIB = 1024;
/** Left free for the action itself, the read-back and the journal. */
const SPARE_BYTES = 16 * MIB;
const BLOCK_BYTES = 4096;
const LARGEST_MANIFEST = 256 * MIB;

const manifestSchema = z.object({
  profile: z.string(),
  roots: z.array(rootSchema),
  /** Until the read-back. */
  claims: z.array(claimSchema).optional(),
  /** Absent from a snapshot that the first release took, which has no claims either. */
  takenAt: z.number().optional(),
  keepUntil: z.number(),
  files: z.int(),
  leftOut: z.string().optional(),
  /** Of a write that the companion made itself. */
  wrote: z.boolean(),
  /** Until the read-back. */
  before: z.array(z.tuple([z.string(), stateSchema])).optional(),
  /** From the read-back on. */
  changes: z.array(changeSchema).optional(),
  /** Why the read-back left some paths out of `changes`. */
  leftAlone: z.string().optional(),
  /** Something else came to change the same files before the read-back. */
  overtaken: z.boolean().optional(),
  /** The snapshot of the call that did. */
  overtakenBy: z.uuid().optional(),
});
export type Manifest = z.output<typeof manifestSchema>;

/** Without claims of its own, a snapshot may see any change within its roots. */
export function claimsOf({ claims, roots, takenAt }: Pick<Manifest, "claims" | "roots" | "takenAt">): Claims {
  return new Claims(claims ?? roots.map((root) => ({ ...root, ...ANY_CHANGE })), takenAt);
}

interface Listed {
  keepUntil: number;
  bytes: number;
  /** While a read-back is still to come. */
  open?: Claims;
}

/** One for all the agents of an OS user, so that two of them in one project are told apart. */
export class SnapshotStore {
  private readonly bounds: Bounds;
  readonly #folder: string;
  #index?: Map<string, Listed>;

  constructor(
    readonly companion: CompanionFolder,
    public budgetMiB = DEFAULT_BUDGET_MIB,
  ) {
    this.bounds = new Bounds(companion.path);
    this.#folder = snapshotFolder(companion);
  }

  /** Moves in the snapshots that an earlier release kept in a Hermes home. A crash only repeats some of it. */
  takeOver(earlier: string): void {
    if (!entryAt(earlier)?.isDirectory()) return;
    const ownership = { ...this.companion.owner, mode: 0o600 };
    if (!entryAt(this.#folder)) createFolder(this.#folder, { ...ownership, mode: 0o700 });
    // Sorted, so that each manifest follows its bytes.
    for (const name of fs.readdirSync(earlier).sort()) {
      if (!/^[0-9a-f-]{36}\.(?:json|bytes)$/i.test(name) || !entryAt(join(earlier, name))?.isFile()) continue;
      const bytes = withOpen(join(earlier, name), AS_IT_IS, (descriptor) => fs.readFileSync(descriptor));
      fs.rmSync(join(this.#folder, name), { force: true });
      createFile(join(this.#folder, name), bytes, ownership);
    }
    this.bounds.inFolder(this.#folder, (_named, sync) => sync());
    fs.rmSync(earlier, { recursive: true });
    this.#index = undefined;
  }

  /** Undefined when it is missing or damaged. */
  read(id: string): Manifest | undefined {
    return parseJson(this.bounds.read(join(this.#folder, `${id}.json`), LARGEST_MANIFEST), manifestSchema);
  }

  /** The manifest goes last, so a snapshot that has one is whole. */
  save(id: string, manifest: Manifest, bytes?: Buffer): void {
    const listed = this.#listed();
    const ownership = { ...this.companion.owner, mode: 0o600 };
    if (!entryAt(this.#folder)) createFolder(this.#folder, { ...ownership, mode: 0o700 });
    this.bounds.inFolder(this.#folder, (named, sync) => {
      if (bytes?.length) createFile(named(`${id}.bytes`), bytes, ownership);
      writeWhole(named(`${id}.json`), JSON.stringify(manifest), ownership);
      sync();
      if (manifest.changes?.length === 0) fs.rmSync(named(`${id}.bytes`), { force: true });
    });
    listed.set(id, this.#listing(id, manifest));
  }

  /** A kept file's bytes, checked against their hash. */
  contentOf(id: string, { offset = 0, size, content }: State): Buffer {
    const bytes = Buffer.alloc(size);
    if (size > 0 && entryAt(join(this.#folder, `${id}.bytes`))) {
      this.bounds.inFolder(this.#folder, (named) =>
        withOpen(named(`${id}.bytes`), AS_IT_IS, (descriptor) =>
          fs.readSync(descriptor, bytes, 0, size, offset),
        ),
      );
    }
    if (sha256(bytes) === content) return bytes;
    throw new Refusal("invalid", "The copy on the agent's machine is damaged.");
  }

  remove(id: string): void {
    this.#listed().delete(id);
    this.#delete(id);
  }

  prune(): void {
    for (const [id, { keepUntil }] of this.#listed()) if (keepUntil < Date.now()) this.remove(id);
  }

  /** A snapshot that is still wanted is never dropped to make room. */
  assertRoom(bytes: number): void {
    this.prune();
    const used = [...this.#listed().values()].reduce((sum, each) => sum + each.bytes, 0);
    if (used + bytes + 2 * BLOCK_BYTES > this.budgetMiB * MIB) {
      throw new Refusal(
        "too_large",
        `The ${groupDigits(this.budgetMiB)} MiB that the agent's machine sets aside for undo has no room for a copy. The companion's --snapshot-budget raises it.`,
      );
    }
    const { bavail, bsize } = fs.statfsSync(this.companion.path);
    if (bavail * bsize < bytes + SPARE_BYTES) {
      throw new Refusal("too_large", "The disk of the agent's machine is too full to keep a copy.");
    }
  }

  /** Marks the snapshots whose read-back would take a coming change for their own action's. */
  overtake(claims: Claims, by?: string): void {
    for (const [id, { open }] of this.#listed()) if (open?.meets(claims)) this.markOvertaken(id, by);
  }

  markOvertaken(id: string, overtakenBy?: string): void {
    const manifest = this.read(id);
    if (manifest)
      this.save(id, {
        ...manifest,
        before: undefined,
        changes: [],
        overtaken: true,
        ...(overtakenBy && { overtakenBy }),
      });
  }

  #listing(id: string, manifest: Manifest): Listed {
    const { keepUntil, changes } = manifest;
    const sizes = ["json", "bytes"].map((end) => entryAt(join(this.#folder, `${id}.${end}`))?.size ?? 0);
    const bytes = sizes.reduce((sum, size) => sum + Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES, 0);
    return { keepUntil, bytes, open: changes ? undefined : claimsOf(manifest) };
  }

  /** The first use clears away whatever a crash left half made. */
  #listed(): Map<string, Listed> {
    if (this.#index) return this.#index;
    const index = new Map<string, Listed>();
    const names = entryAt(this.#folder)?.isDirectory() ? fs.readdirSync(this.#folder) : [];
    for (const id of new Set(names.flatMap((name) => /^[0-9a-f-]{36}(?=\.)/i.exec(name) ?? []))) {
      const manifest = this.read(id);
      if (manifest) index.set(id, this.#listing(id, manifest));
      else this.#delete(id);
    }
    return (this.#index = index);
  }

  #delete(id: string): void {
    if (!entryAt(this.#folder)) return;
    this.bounds.inFolder(this.#folder, (named) => {
      for (const end of ["json", "json.new", "bytes"]) fs.rmSync(named(`${id}.${end}`), { force: true });
    });
    if (this.#index?.size === 0) removeIfEmpty(this.#folder);
  }
}
