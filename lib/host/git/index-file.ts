// Git's index, versions 2 to 4. It is read here because running git would run what the project's config names.
import { createHash } from "node:crypto";
import { orUndefined } from "../files";

export type HashName = "sha1" | "sha256";

const HEADER_BYTES = 12;
/** Times, device, inode, mode, owner and size. */
const STAT_BYTES = 40;
const MODE_AT = 24;
const EXTENDED = 0x4000;
const STAGE = 0x3000;

export const hashBytes = (hash: HashName): number => (hash === "sha1" ? 20 : 32);

/** Where each raw path's entries start. A path in a merge conflict has several. */
type Offsets = Map<string, number[]>;

/** The trees that git has noted for the folders in which nothing was staged since, by folder. */
type Trees = Map<string, string>;

/** Each is a name, its counts of entries and of folders, and an id unless the first count is negative. */
function treesIn(bytes: Buffer, idBytes: number): Trees {
  const trees: Trees = new Map();
  let at = 0;
  function read(above: string): void {
    const [nameEnd, end] = [bytes.indexOf(0, at), bytes.indexOf(0x0a, bytes.indexOf(0, at))];
    if (nameEnd < 0 || end < 0) throw new RangeError("The index's trees are cut short.");
    const folder = above + bytes.toString("latin1", at, nameEnd);
    const [entries = -1, folders = 0] = bytes
      .toString("latin1", nameEnd + 1, end)
      .split(" ")
      .map(Number);
    at = end + 1;
    if (entries >= 0) trees.set(folder, bytes.toString("hex", at, (at += idBytes)));
    for (let left = folders; left > 0; left--) read(folder && `${folder}/`);
  }
  read("");
  return trees;
}

function partsOf(bytes: Buffer, idBytes: number): { offsets: Offsets; treesAt?: number } | undefined {
  const version = bytes.readUInt32BE(4);
  if (bytes.toString("latin1", 0, 4) !== "DIRC" || version < 2 || version > 4) return undefined;
  const offsets: Offsets = new Map();
  let [at, path] = [HEADER_BYTES, ""];
  for (let left = bytes.readUInt32BE(8); left > 0; left--) {
    const start = at;
    at += STAT_BYTES + idBytes;
    at += bytes.readUInt16BE(at) & EXTENDED ? 4 : 2;
    let shared = "";
    if (version === 4) {
      let dropped = bytes.readUInt8(at) & 0x7f;
      while (bytes.readUInt8(at++) & 0x80) dropped = ((dropped + 1) << 7) | (bytes.readUInt8(at) & 0x7f);
      shared = path.slice(0, path.length - dropped);
    }
    const end = bytes.indexOf(0, at);
    if (end < 0) return undefined;
    path = shared + bytes.toString("latin1", at, end);
    at = version === 4 ? end + 1 : start + ((end - start + 8) & ~7);
    offsets.set(path, offsets.get(path)?.concat(start) ?? [start]);
  }
  // An extension in lower case, as a split or sparse index has, changes what the entries mean.
  let treesAt: number | undefined;
  for (; at < bytes.length - idBytes; at += 8 + bytes.readUInt32BE(at + 4)) {
    if (bytes.readUInt8(at) >= 0x61) return undefined;
    if (bytes.toString("latin1", at, at + 4) === "TREE") treesAt = at + 8;
  }
  return { offsets, treesAt };
}

export class GitIndex {
  #trees?: Trees;

  private constructor(
    private readonly bytes: Buffer,
    private readonly hash: HashName,
    private readonly offsets: Offsets,
    private readonly treesAt?: number,
  ) {}

  /** No bytes stand for a repository with no index yet. Undefined for one that is damaged, split or sparse. */
  static parse(bytes: Buffer | undefined, hash: HashName): GitIndex | undefined {
    if (!bytes) return new GitIndex(Buffer.alloc(0), hash, new Map());
    const parts = orUndefined(() => partsOf(bytes, hashBytes(hash)));
    return parts && new GitIndex(bytes, hash, parts.offsets, parts.treesAt);
  }

  paths(): Iterable<string> {
    return this.offsets.keys();
  }

  has(path: string): boolean {
    return this.offsets.has(path);
  }

  /** The ids of a path's blobs. A submodule's commit is none. */
  blobsOf(path: string): string[] {
    return this.#entries(path)
      .filter((entry) => entry.readUInt32BE(MODE_AT) !== 0o160000)
      .map((entry) => entry.toString("hex", STAT_BYTES, STAT_BYTES + hashBytes(this.hash)));
  }

  /** The tree that a folder's entries make, where git has noted it. The top is "". */
  treeOf(folder: string): string | undefined {
    const { bytes, hash, treesAt } = this;
    if (treesAt === undefined) return undefined;
    this.#trees ??= orUndefined(() => treesIn(bytes.subarray(treesAt), hashBytes(hash))) ?? new Map();
    return this.#trees.get(folder);
  }

  /** The time and size that a file had when git last looked. Zero where it noted none. */
  noted(path: string): { mtimeMs: number; size: number } {
    const [entry = Buffer.alloc(STAT_BYTES)] = this.#entries(path);
    return {
      mtimeMs: entry.readUInt32BE(8) * 1000 + entry.readUInt32BE(12) / 1e6,
      size: entry.readUInt32BE(36),
    };
  }

  /** Whether git last saw the file with this time and size. */
  saw(path: string, { mtimeMs = 0, size, kind }: { mtimeMs?: number; size: number; kind: string }): boolean {
    const [entry] = this.#entries(path);
    if (!entry) return false;
    const [seconds, nanoseconds] = [entry.readUInt32BE(8), entry.readUInt32BE(12)];
    const isThen =
      nanoseconds === 0
        ? seconds === Math.floor(mtimeMs / 1000)
        : Math.abs(seconds * 1000 + nanoseconds / 1e6 - mtimeMs) < 0.001;
    // Git notes a size of 0 for a file that is as new as the index.
    return isThen && (kind === "link" || [0, size % 2 ** 32].includes(entry.readUInt32BE(36)));
  }

  /** The paths that are staged otherwise in the other. What `git status` refreshes does not count. */
  differences(other: GitIndex): string[] {
    const added = [...other.paths()].filter((path) => !this.has(path));
    return [...this.paths()].filter((path) => !this.agrees(other, path)).concat(added);
  }

  agrees(other: GitIndex, path: string): boolean {
    return this.#staged(path) === other.#staged(path);
  }

  /** An index file like this one, but with the other's entries for these paths. */
  with(other: GitIndex, paths: string[]): Buffer {
    const taken = new Set(paths);
    const flagsAt = STAT_BYTES + hashBytes(this.hash);
    const entries = [...new Set([...this.paths(), ...taken])].sort().flatMap((path) =>
      (taken.has(path) ? other : this).#entries(path).map((fixed) => {
        const entry = Buffer.alloc((fixed.length + path.length + 8) & ~7);
        entry.write(path, fixed.copy(entry), "latin1");
        // With no time noted, git looks at the file's content again.
        return taken.has(path) ? entry.fill(0, 0, 16) : entry;
      }),
    );
    const header = Buffer.alloc(HEADER_BYTES, "DIRC");
    header.writeUInt32BE(entries.some((entry) => entry.readUInt16BE(flagsAt) & EXTENDED) ? 3 : 2, 4);
    header.writeUInt32BE(entries.length, 8);
    const body = Buffer.concat([header, ...entries]);
    return Buffer.concat([body, createHash(this.hash).update(body).digest()]);
  }

  /** Each without its path. */
  #entries(path: string): Buffer[] {
    return (this.offsets.get(path) ?? []).map((start) => {
      const flagsAt = start + STAT_BYTES + hashBytes(this.hash);
      return this.bytes.subarray(start, flagsAt + (this.bytes.readUInt16BE(flagsAt) & EXTENDED ? 4 : 2));
    });
  }

  #staged(path: string): string {
    const { bytes } = this;
    const describe = (start: number): string => {
      const flagsAt = start + STAT_BYTES + hashBytes(this.hash);
      const id = bytes.toString("latin1", start + STAT_BYTES, flagsAt);
      return `${bytes.readUInt32BE(start + MODE_AT)} ${bytes.readUInt16BE(flagsAt) & (STAGE | EXTENDED)} ${id}`;
    };
    return this.offsets.get(path)?.map(describe).join() ?? "";
  }
}
