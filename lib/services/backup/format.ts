import { createHash } from "node:crypto";
import { z } from "zod";

// A backup is JSON Lines: a header, then each table's name followed by its rows, then a checksum of all that.
export const FORMAT = "countersign-backup";
export const VERSION = 1;

/** No row that a console writes comes near this. */
export const LONGEST_LINE = 64 * 2 ** 20;

export const headerSchema = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  takenAt: z.iso.datetime(),
  migrations: z.array(z.object({ name: z.string(), checksum: z.string() })).min(1),
  sequences: z.record(z.string(), z.string().regex(/^-?\d{1,19}$/)),
  secret: z.string().min(32),
  /** The text of the data folder's audit checkpoint file. */
  checkpoint: z.string().nullable(),
});
export type Header = z.output<typeof headerSchema>;
export type Keys = Pick<Header, "secret" | "checkpoint">;

export const tableSchema = z.object({ table: z.string(), columns: z.array(z.string()).min(1) });
export type TableLine = z.output<typeof tableSchema>;

export const endSchema = z.object({ rows: z.int(), sha256: z.string() });
export type End = z.output<typeof endSchema>;

/** Adds up the lines of a backup, for its last one. */
export class Tally {
  private readonly hash = createHash("sha256");
  private rows = 0;

  /** Returns the lines as the file holds them. A row is an array, and any other line an object. */
  add(lines: string[]): string {
    const text = `${lines.join("\n")}\n`;
    this.hash.update(text);
    for (const line of lines) if (line.startsWith("[")) this.rows++;
    return text;
  }

  end(): End {
    return { rows: this.rows, sha256: this.hash.copy().digest("hex") };
  }
}
