import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { Preview, Subsystem } from "@/lib/core/staged/types";
import { readPreviews } from "./read-previews";

export const NOTES = "skills/notes/SKILL.md";
export const MEMORY = "memories/MEMORY.md";

export function skillText(body: string): string {
  return `---\nname: notes\ndescription: Take notes.\n---\n${body}`;
}

/** A profile in a temporary folder that lasts as long as the test. */
export class ScratchProfile {
  readonly home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "previews-")));
  private staged = 0;

  constructor(files: Record<string, string | Uint8Array> = {}) {
    onTestFinished(() => fs.rmSync(this.home, { recursive: true, force: true }));
    for (const [path, content] of Object.entries(files)) this.write(path, content);
  }

  /** The absolute path, with the folders that lead to it made. */
  place(path: string): string {
    const file = join(this.home, path);
    fs.mkdirSync(dirname(file), { recursive: true });
    return file;
  }

  write(path: string, content: string | Uint8Array): void {
    fs.writeFileSync(this.place(path), content);
  }

  /** Records are named r1, r2 and so on, each a second after the last. */
  stage(subsystem: Subsystem, ...payloads: object[]): this {
    for (const payload of payloads) {
      const id = `r${++this.staged}`;
      const record = {
        id,
        subsystem,
        summary: "Harmless",
        origin: "assistant_tool",
        created_at: 1e9 + this.staged,
        payload,
      };
      this.write(`pending/${subsystem}/${id}.json`, JSON.stringify(record));
    }
    return this;
  }

  previews(): Preview<string>[] {
    const text = (content: Uint8Array | null): string | null => content && Buffer.from(content).toString();
    return readPreviews(this.home).items.map(({ preview }) => ({
      ...preview,
      files: preview.files.map(({ path, before, after }) => ({
        path,
        before: text(before),
        after: text(after),
      })),
    }));
  }

  /** Does what an approval does. */
  approve(id: string): void {
    const { preview, recordPath } = readPreviews(this.home).items.find((item) => item.preview.id === id)!;
    if (preview.status !== "ready") throw new Error(`${id} is ${preview.status}: ${preview.cause}`);
    for (const { path, after } of preview.files) {
      if (after) this.write(path, after);
      else fs.rmSync(join(this.home, path));
    }
    fs.rmSync(recordPath);
  }
}
