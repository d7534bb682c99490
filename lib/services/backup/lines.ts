import { open } from "node:fs/promises";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { Refusal } from "@/lib/core/refusal";
import { FORMAT, LONGEST_LINE } from "./format";

const CHUNK_BYTES = 2 ** 18;
const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);
const OPENING = `{"format":"${FORMAT}"`;

export const cutOff = (path: string): Refusal =>
  new Refusal("invalid", `${path} is cut off before its end. Copy it again, or use another backup.`);

export const altered = (path: string, how: string): Refusal =>
  new Refusal("invalid", `${path} was altered or damaged: ${how}. Copy it again, or use another backup.`);

export const foreign = (path: string): Refusal =>
  new Refusal("invalid", `${path} is not a Countersign backup.`);

/** Also reads a backup that something has unpacked on the way. */
async function openText(path: string): Promise<Readable> {
  const file = await open(path);
  try {
    const { buffer } = await file.read(Buffer.alloc(2), 0, 2, 0);
    const bytes = file.createReadStream({ start: 0, highWaterMark: CHUNK_BYTES });
    const text = buffer.equals(GZIP_MAGIC)
      ? pipeline(bytes, createGunzip({ chunkSize: CHUNK_BYTES }), () => {})
      : bytes;
    return text.setEncoding("utf8");
  } catch (error) {
    await file.close();
    throw error;
  }
}

function explain(path: string, error: unknown): unknown {
  const { code, message } = error as NodeJS.ErrnoException;
  if (error instanceof Refusal || !code) return error;
  if (code === "Z_BUF_ERROR") return cutOff(path);
  if (code.startsWith("Z_")) return altered(path, "it does not unpack");
  const cause = { ENOENT: "there is no such file", EISDIR: "it is a folder" }[code] ?? message;
  return new Refusal("invalid", `Cannot read ${path}: ${cause}.`);
}

/** Trimming drops a BOM and a carriage return. */
const tidy = (lines: string[]): string[] => lines.map((line) => line.trim()).filter(Boolean);

/** The file's lines that are not blank, a few at a time. Of a last one with no line end, `unended` tells. */
export async function* readLines(path: string): AsyncGenerator<{ lines: string[]; unended?: boolean }> {
  let rest: string | undefined;
  try {
    for await (const chunk of (await openText(path)) as AsyncIterable<string>) {
      if (rest === undefined && !OPENING.startsWith(chunk.trimStart().slice(0, OPENING.length)))
        throw foreign(path);
      const lines = chunk.split("\n");
      lines[0] = (rest ?? "") + lines[0];
      rest = lines.pop()!;
      if (rest.length > LONGEST_LINE)
        throw altered(path, `a line is over the limit of ${LONGEST_LINE / 2 ** 20} MiB`);
      yield { lines: tidy(lines) };
    }
  } catch (error) {
    throw explain(path, error);
  }
  if (rest === undefined) throw new Refusal("invalid", `${path} is empty.`);
  yield { lines: tidy([rest]), unended: true };
}
