// The files that earlier calls downloaded. Each is known by its content, which a chmod, move or copy leaves alone.
import fs from "node:fs";
import { z } from "zod";
import type { Answer } from "@/lib/core/evidence/topics";
import type { Assessment } from "@/lib/core/risk/types";
import { sha256 } from "@/lib/core/sha256";
import { orUndefined, withOpen } from "../files";

const KEPT_MS = 24 * 3_600_000;
const MOST_DOWNLOADS = 200;
const HASHED_BYTES = 2 ** 18;
/** File times come from a coarser clock. */
const CLOCK_SLACK_MS = 20;

export const downloadsSchema = z.array(
  z.object({
    host: z.string().optional(),
    proposedAt: z.number(),
    /** Where it is saved, until another call changes that path, and what was last seen there. */
    at: z.object({ path: z.string(), stamp: z.string() }).optional(),
    /** Absent until it has arrived, which it never does if its call was stopped. */
    content: z.string().optional(),
  }),
);
type Download = z.output<typeof downloadsSchema>[number];

function regularFile(path: string): fs.Stats | undefined {
  const stats = orUndefined(() => fs.statSync(path, { throwIfNoEntry: false }));
  return stats?.isFile() ? stats : undefined;
}

const stampOf = (stats: fs.Stats | undefined): string =>
  stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : "";

/** Its size and its start, since a downloaded program can be large. */
function contentOf(path: string, { size }: fs.Stats): string | undefined {
  if (size === 0) return undefined;
  const start = Buffer.alloc(Math.min(size, HASHED_BYTES));
  return orUndefined(() => {
    withOpen(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK, (file) => fs.readSync(file, start));
    return sha256(`${size} ${sha256(start)}`);
  });
}

export class Downloads {
  #downloads: Download[];

  constructor(
    saved: Download[] = [],
    private readonly save?: (downloads: Download[]) => void,
  ) {
    this.#downloads = saved;
  }

  /** For each call that would change something, before it runs. */
  note({ leaves = [], subjects }: Assessment): void {
    const coming = leaves.filter((file) => file.is === "download");
    if (coming.length + this.#downloads.length === 0) return;
    const before = JSON.stringify(this.#downloads);
    for (const download of this.#downloads) {
      this.#look(download);
      if (download.at && subjects.includes(`path:${download.at.path}`)) download.at = undefined;
    }
    const proposedAt = Date.now();
    for (const { path, host } of coming)
      this.#downloads.push({ host, proposedAt, at: { path, stamp: stampOf(regularFile(path)) } });
    this.#downloads = this.#downloads
      .filter((each) => (each.at ?? each.content) && proposedAt - each.proposedAt < KEPT_MS)
      .slice(-MOST_DOWNLOADS);
    if (JSON.stringify(this.#downloads) !== before) this.save?.(this.#downloads);
  }

  /** The answer about a file that would run, marked if that is a download. */
  mark(path: string, answer: Answer<"file">): Answer<"file"> {
    if (this.#downloads.length === 0) return answer;
    const stats = regularFile(path);
    const content = stats && contentOf(path, stats);
    const download = this.#downloads.findLast((each) => {
      // One that is not there yet may still be on its way.
      if (!stats) return each.at?.path === path && !each.content;
      this.#look(each);
      // An older file with the same content is no copy of it.
      return content && each.content === content && stats.ctimeMs > each.proposedAt - CLOCK_SLACK_MS;
    });
    if (!download) return answer;
    const read = "known" in answer && answer.known.is === "text" ? answer.known : undefined;
    return {
      known: { is: "download", host: download.host, text: read?.text, sha256: read?.sha256 ?? content },
    };
  }

  #look(download: Download): void {
    const { at } = download;
    const stats = at && regularFile(at.path);
    if (!at || !stats || stampOf(stats) === at.stamp) return;
    at.stamp = stampOf(stats);
    download.content = contentOf(at.path, stats);
  }
}
