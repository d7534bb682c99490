// Git's commits and trees, read from its loose objects and packs. All paths are raw.
import fs from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { Refusal } from "@/lib/core/refusal";
import { AS_IT_IS, orUndefined, readRegularFile, withOpen } from "../files";
import { bytesOf, namesIn, statAt } from "../tree/raw-path";

const LARGEST_OBJECT = 16 * 2 ** 20;
const LONGEST_CHAIN = 4096;
const FANOUT_AT = 8;
const IDS_AT = FANOUT_AT + 256 * 4;
const [OFFSET_DELTA, ID_DELTA] = [6, 7];
const FOLDER_MODE = "40000";

/** A tree's entries by name. */
export type Tree = Map<string, { id: string; isFolder: boolean }>;

const unreadable = (): Refusal => new Refusal("invalid", "git's own records are incomplete or damaged");
const inflated = (bytes: Buffer): Buffer => inflateSync(bytes, { maxOutputLength: LARGEST_OBJECT });

function withReader<T>(file: string, work: (read: (at: number, length: number) => Buffer) => T): T {
  return withOpen(bytesOf(file), AS_IT_IS, (descriptor) =>
    work((at, length) => {
      const bytes = Buffer.alloc(length);
      fs.readSync(descriptor, bytes, 0, length, at);
      return bytes;
    }),
  );
}

function offsetInPack(indexFile: string, id: Buffer): number | undefined {
  return withReader(indexFile, (read) => {
    const total = read(IDS_AT - 4, 4).readUInt32BE();
    // The ids are followed by a checksum for each, then the offsets, then those that need 64 bits.
    const offsetsAt = IDS_AT + total * (id.length + 4);
    let [low, high] = [0, read(FANOUT_AT + id[0]! * 4, 4).readUInt32BE()];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const order = read(IDS_AT + middle * id.length, id.length).compare(id);
      if (order === 0) {
        const offset = read(offsetsAt + middle * 4, 4).readUInt32BE();
        if (offset < 2 ** 31) return offset;
        return Number(read(offsetsAt + total * 4 + (offset - 2 ** 31) * 8, 8).readBigUInt64BE());
      }
      [low, high] = order < 0 ? [middle + 1, high] : [low, middle];
    }
    return undefined;
  });
}

/** A delta is two sizes, then orders to copy from the base or to insert. */
function patched(base: Buffer, delta: Buffer): Buffer {
  let [at, size] = [0, 0];
  for (let sizes = 0; sizes < 2;) if (delta.readUInt8(at++) < 0x80) sizes++;
  const number = (present: number, bytes: number): number => {
    let value = 0;
    for (let byte = 0; byte < bytes; byte++)
      if (present & (1 << byte)) value += delta.readUInt8(at++) * 256 ** byte;
    return value;
  };
  const pieces: Buffer[] = [];
  while (at < delta.length) {
    const order = delta.readUInt8(at++);
    if (order < 0x80) pieces.push(delta.subarray(at, (at += order)));
    else {
      const start = number(order, 4);
      pieces.push(base.subarray(start, start + (number(order >> 4, 3) || 0x10000)));
    }
    if ((size += pieces.at(-1)!.length) > LARGEST_OBJECT) throw unreadable();
  }
  return Buffer.concat(pieces);
}

/** It remembers what it has read, so it is for one look at the disk. */
export class GitObjects {
  readonly #trees = new Map<string, Tree>();
  #packs?: string[];

  /** `folders` are the repository's own objects, then those that it borrows. */
  constructor(
    private readonly folders: string[],
    private readonly idBytes: number,
  ) {}

  has(id: string): boolean {
    return this.#looseFile(id) !== undefined || this.#packed(id) !== undefined;
  }

  commit(id: string): { tree: string; parents: string[] } {
    const [header = ""] = this.#read(id).toString("latin1").split("\n\n", 1);
    const tree = /^tree (\w+)/.exec(header)?.[1];
    if (!tree) throw unreadable();
    return { tree, parents: [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent]) => parent!) };
  }

  /** No id stands for an empty one. */
  tree(id: string | undefined): Tree {
    const tree: Tree = this.#trees.get(id ?? "") ?? new Map();
    if (!id || this.#trees.has(id)) return tree;
    const bytes = this.#read(id);
    for (let at = 0; at < bytes.length;) {
      const [space, end] = [bytes.indexOf(0x20, at), bytes.indexOf(0, at)];
      if (space < 0 || end < space) throw unreadable();
      const isFolder = bytes.toString("latin1", at, space) === FOLDER_MODE;
      at = end + 1 + this.idBytes;
      tree.set(bytes.toString("latin1", space + 1, end), {
        id: bytes.toString("hex", end + 1, at),
        isFolder,
      });
    }
    this.#trees.set(id, tree);
    return tree;
  }

  #looseFile(id: string): string | undefined {
    return this.folders.map((folder) => join(folder, id.slice(0, 2), id.slice(2))).find(statAt);
  }

  #packed(id: string): { pack: string; offset: number } | undefined {
    this.#packs ??= this.folders.flatMap((folder) =>
      (orUndefined(() => [...namesIn(bytesOf(join(folder, "pack")))]) ?? [])
        .filter((name) => name.endsWith(".idx"))
        .map((name) => join(folder, "pack", name)),
    );
    for (const index of this.#packs) {
      const offset = orUndefined(() => offsetInPack(index, Buffer.from(id, "hex")));
      if (offset !== undefined) return { pack: index.replace(/idx$/, "pack"), offset };
    }
    return undefined;
  }

  #read(id: string): Buffer {
    const file = this.#looseFile(id);
    const loose = file && readRegularFile(bytesOf(file), LARGEST_OBJECT);
    if (loose) {
      const bytes = inflated(loose);
      return bytes.subarray(bytes.indexOf(0) + 1);
    }
    const deltas: Buffer[] = [];
    for (let place = this.#packed(id); place && deltas.length < LONGEST_CHAIN;) {
      const { pack, offset } = place;
      const { content, base } = withReader(pack, (read) => this.#entryAt(offset, read));
      if (base === undefined) return deltas.reduceRight((made, delta) => patched(made, delta), content);
      deltas.push(content);
      place = typeof base === "string" ? this.#packed(base) : { pack, offset: offset - base };
    }
    throw unreadable();
  }

  /** The base of a delta is an id, or else so many bytes back. */
  #entryAt(
    offset: number,
    read: (at: number, length: number) => Buffer,
  ): { content: Buffer; base?: string | number } {
    const header = read(offset, 64);
    const type = (header[0]! >> 4) & 7;
    let [at, size] = [0, header[0]! & 15];
    for (let scale = 16; header.readUInt8(at++) & 0x80; scale *= 128) size += (header[at]! & 0x7f) * scale;
    if (size > LARGEST_OBJECT) throw unreadable();
    let base: string | number | undefined;
    if (type === ID_DELTA) base = header.toString("hex", at, (at += this.idBytes));
    if (type === OFFSET_DELTA) {
      base = header[at]! & 0x7f;
      while (header.readUInt8(at++) & 0x80) base = (base + 1) * 128 + (header[at]! & 0x7f);
    }
    // Deflating adds little even to bytes that do not shrink.
    return { content: inflated(read(offset + at, size + (size >> 3) + 128)), base };
  }
}
