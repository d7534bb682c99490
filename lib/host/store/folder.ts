// The folder of the store's records. It is there only while it holds something.
import fs from "node:fs";
import { join } from "node:path";
import { Bounds } from "../companion/bounds";
import { type CompanionFolder, snapshotFolder } from "../companion/folder";
import { createFolder, entryAt, writeWhole } from "../files";

export class StoreFolder {
  readonly path: string;
  readonly #bounds: Bounds;

  constructor(private readonly companion: CompanionFolder) {
    this.path = snapshotFolder(companion);
    this.#bounds = new Bounds(companion.path);
  }

  names(): string[] {
    return entryAt(this.path)?.isDirectory() ? fs.readdirSync(this.path) : [];
  }

  read(name: string, limit?: number): Buffer | undefined {
    return this.#bounds.read(join(this.path, name), limit);
  }

  write(name: string, content: string | Buffer, isDurable = true): void {
    const { owner } = this.companion;
    if (!entryAt(this.path)) createFolder(this.path, { ...owner, mode: 0o700 });
    this.#bounds.inFolder(this.path, (named, sync) => {
      writeWhole(named(name), content, { ...owner, mode: 0o600 }, isDurable);
      if (isDurable) sync();
    });
  }

  remove(names: string[]): void {
    if (!entryAt(this.path)) return;
    this.#bounds.inFolder(this.path, (named) => {
      for (const name of names) fs.rmSync(named(name), { force: true });
    });
  }
}
