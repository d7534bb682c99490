// The checkpoint of each workspace on which the next one builds.
import { z } from "zod";
import { parseJson } from "../files";
import type { StoreFolder } from "./folder";

const FILE = "latest.json";
const latestSchema = z.array(z.tuple([z.string(), z.object({ top: z.string(), usedAt: z.number() })]));

export class LatestCheckpoints {
  #byWorkspace?: Map<string, { top: string; usedAt: number }>;

  constructor(private readonly folder: StoreFolder) {}

  get byWorkspace(): Map<string, { top: string; usedAt: number }> {
    return (this.#byWorkspace ??= new Map(parseJson(this.folder.read(FILE), latestSchema)));
  }

  topOf(workspace: string): string | undefined {
    return this.byWorkspace.get(workspace)?.top;
  }

  set(workspace: string, top: string): void {
    this.byWorkspace.set(workspace, { top, usedAt: Date.now() });
  }

  /** Not after every checkpoint: an older one only makes the first after a restart slower. */
  save(): void {
    if (this.byWorkspace.size > 0) this.folder.write(FILE, JSON.stringify([...this.byWorkspace]));
    else this.folder.remove([FILE]);
  }
}
