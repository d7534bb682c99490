// The bytes of every file that a snapshot or a checkpoint keeps, once each, under their SHA-256.
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { Refusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import type { Owner } from "../companion/folder";
import { AS_IT_IS, createFolder, entryAt, orUndefined, removeIfEmpty, succeeds, withOpen } from "../files";
import { chunksOf, type Digest, digestOf, SMALL_BYTES } from "../tree/digest";
import { bytesOf, namesIn, toRaw } from "../tree/raw-path";

const BLOCK_BYTES = 4096;
/** What a name takes in its folder. */
const NAME_BYTES = 128;
const EMPTY = sha256("");
/** Flushing more than this, one by one, would keep a call waiting. */
const MOST_FLUSHED = 32;
/** By then the system has written them by itself, so that flushing thousands costs little. */
const FLUSH_ALL_AFTER_MS = 60_000;
/** Ends a copy's name until it is known to be on the disk. After a power cut, such a file may hold anything. */
const UNFLUSHED = ".unflushed";
const NAME = /^([0-9a-f]{64})(\.unflushed)?$/;
const { COPYFILE_EXCL, COPYFILE_FICLONE, COPYFILE_FICLONE_FORCE } = fs.constants;

export const onDisk = (bytes: number): number =>
  bytes === 0 ? 0 : Math.ceil(bytes / BLOCK_BYTES) * BLOCK_BYTES + NAME_BYTES;

export const damaged = (): Refusal => new Refusal("invalid", "The copy on the agent's machine is damaged.");

async function flushFile(path: string, then?: (file: fs.promises.FileHandle) => void): Promise<void> {
  const file = await fs.promises.open(path, AS_IT_IS).catch(() => undefined);
  await file
    ?.sync()
    .then(() => then?.(file))
    .catch(() => {});
  await file?.close().catch(() => {});
}

/** The caller sees to the budget. Whatever is read is checked against its name. */
export class Contents {
  /** How many copies were found damaged. A checkpoint from before one of them may count on it. */
  losses = 0;
  #sizes?: Map<string, number>;
  #bytes = 0;
  readonly #unflushed = new Set<string>();
  /** Unflushed by an earlier process, and not yet read by this one. */
  readonly #unchecked = new Set<string>();
  #isFlushPlanned = false;

  constructor(
    private readonly folder: string,
    private readonly owner: Owner,
  ) {}

  /** On disk, with the copies that are under way. */
  get bytes(): number {
    this.#listed();
    return this.#bytes;
  }

  has(content: string): boolean {
    const size = this.#listed().get(content);
    if (size === undefined) return content === EMPTY;
    if (!this.#unchecked.delete(content)) return true;
    const isWhole = orUndefined(() => digestOf(this.#fileOf(content), size))?.content === content;
    if (!isWhole) this.#remove(content);
    return isWhole;
  }

  /** True if someone has emptied the folder since it was listed, as to free the disk. It is then listed anew. */
  noticeRemoval(): boolean {
    const [oldest] = this.#listed().keys();
    if (!oldest || entryAt(this.#fileOf(oldest))) return false;
    for (const size of this.#listed().values()) this.#bytes -= onDisk(size);
    this.#sizes = undefined;
    this.#unflushed.clear();
    this.#unchecked.clear();
    return true;
  }

  put(bytes: Buffer, content = sha256(bytes)): string {
    if (this.has(content)) return content;
    const file = this.#newFile(content + UNFLUSHED);
    try {
      fs.writeFileSync(file, bytes, { flag: "wx", mode: 0o600 });
      this.#admit({ content, size: bytes.length });
    } catch (error) {
      fs.rmSync(file, { force: true });
      throw error;
    }
    return content;
  }

  /** Undefined if it is no longer a regular file of at most that size. */
  keep(file: Buffer, size: number): Digest | undefined {
    if (size <= SMALL_BYTES) {
      const digest = digestOf(file, size);
      if (digest) this.put(digest.bytes!, digest.content);
      return digest;
    }
    const copying = this.#copy(file, size);
    for (;;) {
      const step = copying.next();
      if (step.done) return step.value;
    }
  }

  /** As `keep`, for a large file. It lets other work in, and gives up when `goesOn` says so. */
  async keepInTurns(file: Buffer, size: number, goesOn: () => boolean): Promise<Digest | undefined> {
    const copying = this.#copy(file, size);
    for (;;) {
      const step = goesOn() ? copying.next() : copying.return(undefined);
      if (step.done) return step.value;
      await breathe();
    }
  }

  read(content: string): Buffer {
    if (content === EMPTY) return Buffer.alloc(0);
    if (!this.has(content)) throw damaged();
    const bytes = orUndefined(() => fs.readFileSync(this.#fileOf(content)));
    if (bytes && sha256(bytes) === content) return bytes;
    throw this.#discard(content);
  }

  /** Each is good only until the next. */
  eachChunk(content: string, take: (chunk: Buffer) => void): void {
    if (!this.has(content)) throw damaged();
    withOpen(this.#fileOf(content), AS_IT_IS, (descriptor) => {
      for (const chunk of chunksOf(descriptor)) take(chunk);
    });
  }

  /** Makes a new file, as a clone where the file system can. */
  copyTo(file: Buffer, { content, size }: Digest): void {
    if (!this.has(content)) throw damaged();
    fs.copyFileSync(this.#fileOf(content), file, COPYFILE_EXCL | COPYFILE_FICLONE);
    if (digestOf(file, size)?.content !== content) throw this.#discard(content);
  }

  /** The first few, for a change that is about to be made. */
  flush(contents: string[]): void {
    const waiting = [...new Set(contents)]
      .filter((content) => this.#needsFlush(content))
      .slice(0, MOST_FLUSHED);
    for (const content of waiting) {
      withOpen(this.#fileOf(content), AS_IT_IS, fs.fsyncSync);
      this.#markFlushed(content);
    }
    if (waiting.length > 0) withOpen(this.folder, AS_IT_IS, fs.fsyncSync);
  }

  /** Nobody waits for it. What fails stays unflushed, and so is checked after a restart. */
  async flushInBackground(contents: Iterable<string>): Promise<void> {
    const waiting = [...contents].filter((content) => this.#unflushed.has(content));
    if (waiting.length === 0) return;
    await breathe();
    for (const content of waiting) {
      if (!orUndefined(() => this.#needsFlush(content))) continue;
      await flushFile(this.#fileOf(content), ({ fd }) => {
        // It may have been cleared out and stored again meanwhile.
        if (this.#unflushed.has(content) && fs.fstatSync(fd).nlink > 0) this.#markFlushed(content);
      });
    }
    await flushFile(this.folder);
  }

  names(): Set<string> {
    return new Set(this.#listed().keys());
  }

  removeAll(contents: Set<string>): void {
    for (const content of contents) if (this.#listed().has(content)) this.#remove(content);
    if (this.#bytes === 0) removeIfEmpty(this.folder);
  }

  /** The hash is of the copy, so it is right even if the file changes meanwhile. */
  *#copy(file: Buffer, mostBytes: number): Generator<void, Digest | undefined> {
    const staged = this.#newFile(`${randomUUID()}.new`);
    const opened: number[] = [];
    const open = (path: string | Buffer, flags: number | string): number =>
      opened[opened.push(fs.openSync(path, flags, 0o600)) - 1]!;
    this.#bytes += onDisk(mostBytes);
    try {
      const original = open(file, AS_IT_IS);
      if (!fs.fstatSync(original).isFile()) return undefined;
      const source = process.platform === "linux" ? `/proc/self/fd/${original}` : file;
      const isClone = succeeds(() => fs.copyFileSync(source, staged, COPYFILE_EXCL | COPYFILE_FICLONE_FORCE));
      if (isClone) fs.chmodSync(staged, 0o600);
      const copy = open(staged, isClone ? "r" : "w");
      const hash = createHash("sha256");
      let size = 0;
      for (const chunk of chunksOf(isClone ? copy : original)) {
        if ((size += chunk.length) > mostBytes) return undefined;
        hash.update(chunk);
        if (!isClone) fs.writeFileSync(copy, chunk);
        yield;
      }
      const digest = { content: hash.digest("hex"), size };
      if (this.has(digest.content)) return digest;
      fs.renameSync(staged, this.#newFile(digest.content + UNFLUSHED));
      this.#admit(digest);
      return digest;
    } finally {
      this.#bytes -= onDisk(mostBytes);
      for (const descriptor of opened) fs.closeSync(descriptor);
      fs.rmSync(staged, { force: true });
    }
  }

  #fileOf(content: string): string {
    if (!/^[0-9a-f]{64}$/.test(content)) throw damaged();
    return `${this.folder}/${content}${this.#unflushed.has(content) ? UNFLUSHED : ""}`;
  }

  #newFile(name: string): string {
    if (this.#listed().size === 0)
      for (const folder of [dirname(this.folder), this.folder])
        if (!entryAt(folder)) createFolder(folder, { ...this.owner, mode: 0o700 });
    return `${this.folder}/${name}`;
  }

  #admit({ content, size }: Digest): void {
    const { uid, gid } = this.owner;
    if (uid !== process.getuid?.()) fs.chownSync(`${this.folder}/${content}${UNFLUSHED}`, uid, gid);
    this.#listed().set(content, size);
    this.#bytes += onDisk(size);
    this.#flushLater(content);
  }

  #flushLater(content: string): void {
    this.#unflushed.add(content);
    if (this.#isFlushPlanned) return;
    this.#isFlushPlanned = true;
    setTimeout(() => {
      this.#isFlushPlanned = false;
      void this.flushInBackground(this.#unflushed);
    }, FLUSH_ALL_AFTER_MS).unref();
  }

  #needsFlush(content: string): boolean {
    return this.#unflushed.has(content) && this.has(content);
  }

  #markFlushed(content: string): void {
    fs.renameSync(this.#fileOf(content), `${this.folder}/${content}`);
    this.#unflushed.delete(content);
  }

  /** So that the next snapshot of the same bytes stores them afresh. */
  #discard(content: string): Refusal {
    if (this.#listed().has(content)) this.#remove(content);
    this.losses++;
    return damaged();
  }

  #remove(content: string): void {
    fs.rmSync(this.#fileOf(content), { force: true });
    this.#bytes -= onDisk(this.#listed().get(content)!);
    this.#listed().delete(content);
    this.#unflushed.delete(content);
    this.#unchecked.delete(content);
  }

  /** The first use clears away what a crash left half made, or a power cut left empty. */
  #listed(): Map<string, number> {
    if (this.#sizes) return this.#sizes;
    const sizes = new Map<string, number>();
    for (const name of entryAt(this.folder) ? namesIn(bytesOf(toRaw(this.folder))) : []) {
      const [, content, isUnflushed] = NAME.exec(name) ?? [];
      const size = content && !sizes.has(content) && entryAt(join(this.folder, name))?.size;
      if (size) sizes.set(content, size);
      else fs.rmSync(join(this.folder, name), { force: true });
      if (!size || !isUnflushed) continue;
      this.#unchecked.add(content);
      this.#flushLater(content);
    }
    for (const size of sizes.values()) this.#bytes += onDisk(size);
    return (this.#sizes = sizes);
  }
}
