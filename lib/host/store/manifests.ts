// The manifest of each call, on disk under its id.
import fs from "node:fs";
import { join } from "node:path";
import { sha256 } from "@/lib/core/sha256";
import { entryAt, parseJson, AS_IT_IS, withOpen } from "../files";
import type { State } from "../tree/tree";
import type { Claims } from "../undo/claims";
import { type Run, runOf } from "../undo/overlap";
import { damaged, onDisk } from "./contents";
import type { StoreFolder } from "./folder";
import { claimsOf, type Manifest, manifestSchema } from "./manifest";

const LARGEST_MANIFEST = 256 * 2 ** 20;

/** What stays in memory of a manifest. */
export interface Listed {
  keepUntil: number;
  bytes: number;
  /** While a read-back is still to come. */
  open?: { claims: Claims; run: Run };
}

export class Manifests {
  #listed?: Map<string, Listed>;

  constructor(private readonly folder: StoreFolder) {}

  /** The first use clears away whatever a crash left half made. */
  get listed(): Map<string, Listed> {
    if (this.#listed) return this.#listed;
    const listed = new Map<string, Listed>();
    for (const id of new Set(
      this.folder.names().flatMap((name) => /^[0-9a-f-]{36}(?=\.)/i.exec(name) ?? []),
    )) {
      const manifest = this.read(id);
      if (manifest) listed.set(id, this.#listing(id, manifest));
      else this.#delete(id);
    }
    return (this.#listed = listed);
  }

  get bytes(): number {
    let bytes = 0;
    for (const each of this.listed.values()) bytes += each.bytes;
    return bytes;
  }

  listAnew(): void {
    this.#listed = undefined;
  }

  /** Undefined when it is missing or damaged. */
  read(id: string): Manifest | undefined {
    return parseJson(this.folder.read(`${id}.json`, LARGEST_MANIFEST), manifestSchema);
  }

  write(id: string, manifest: Manifest, text: string): void {
    // A power cut ends the call too, and one that was never read back has no undo. So a checkpoint need not wait.
    this.folder.write(`${id}.json`, text, !manifest.checkpoints || manifest.roots.length > 0);
    this.listed.set(id, this.#listing(id, manifest));
  }

  remove(id: string): void {
    this.listed.delete(id);
    this.#delete(id);
  }

  /** Moves in the snapshots that an earlier release kept in a Hermes home. A crash only repeats some of it. */
  takeOver(earlier: string): void {
    if (!entryAt(earlier)?.isDirectory()) return;
    // Sorted, so that each manifest follows its bytes.
    for (const name of fs.readdirSync(earlier).sort()) {
      if (!/^[0-9a-f-]{36}\.(?:json|bytes)$/i.test(name) || !entryAt(join(earlier, name))?.isFile()) continue;
      this.folder.write(
        name,
        withOpen(join(earlier, name), AS_IT_IS, (descriptor) => fs.readFileSync(descriptor)),
      );
    }
    fs.rmSync(earlier, { recursive: true });
    this.listAnew();
  }

  /** That release kept all the files of a snapshot in one, beside its manifest. */
  earlierContent(id: string, { offset = 0, size, content }: State): Buffer {
    const bytes = Buffer.alloc(size);
    const file = join(this.folder.path, `${id}.bytes`);
    if (size > 0 && entryAt(file))
      withOpen(file, AS_IT_IS, (descriptor) => fs.readSync(descriptor, bytes, 0, size, offset));
    if (sha256(bytes) === content) return bytes;
    throw damaged();
  }

  #listing(id: string, manifest: Manifest): Listed {
    const { keepUntil, changes } = manifest;
    const sizes = ["json", "bytes"].map((end) => entryAt(join(this.folder.path, `${id}.${end}`))?.size ?? 0);
    const bytes = sizes.reduce((sum, size) => sum + onDisk(size), 0);
    return {
      keepUntil,
      bytes,
      open: changes ? undefined : { claims: claimsOf(manifest), run: runOf(manifest) },
    };
  }

  #delete(id: string): void {
    this.folder.remove(["json", "json.new", "bytes"].map((end) => `${id}.${end}`));
  }
}
