// Folders held in memory, so that every run starts from the same bytes and no link leads back to their source.
import fs from "node:fs/promises";
import { dirname, join } from "node:path";
import { shownCode } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { SKIPPED_FOLDERS } from "@/lib/core/staged/draft";
import { groupDigits } from "@/lib/core/text/words";
import { readRegularFile } from "../files";
import { isWithin, realPathOf } from "../paths";

const MAX_ENTRIES = 20_000;
const MAX_MIB = 256;

export interface TreeFile {
  content: Uint8Array | string;
  executable?: boolean;
}

/** By relative path, with forward slashes. */
export type Tree = Map<string, TreeFile>;

/** Hermes's own records stay behind. Other hidden folders do not, since it loads skills from them too. */
function isSkipped(name: string, atTop: boolean): boolean {
  return SKIPPED_FOLDERS.has(name) || name === ".env" || (atTop && /^\.(?:curator|usage|bundled)/.test(name));
}

/** `leftOut` names what is not a regular file, or a link to one inside the folder. */
export async function readTree(folder: string): Promise<{ tree: Tree; leftOut: string[] }> {
  const root = await fs.realpath(folder);
  const tree: Tree = new Map();
  const leftOut: string[] = [];
  const folders = [""];
  let room = MAX_MIB * 2 ** 20;
  const tooLarge = (limit: string): Refusal =>
    new Refusal("too_large", `${folder} is over the limit of ${limit}.`);

  async function add(path: string): Promise<void> {
    const real = realPathOf(join(root, path));
    const stats = real && isWithin(real, root) && !real.endsWith("/.env") ? await fs.lstat(real) : undefined;
    if (!stats?.isFile()) return void leftOut.push(path);
    const content = readRegularFile(real!, room);
    if (!content) throw tooLarge(`${MAX_MIB} MiB`);
    room -= content.length;
    tree.set(path, { content, executable: (stats.mode & 0o100) !== 0 });
  }

  try {
    for (const parent of folders) {
      for (const entry of await fs.readdir(join(root, parent), { withFileTypes: true })) {
        if (isSkipped(entry.name, parent === "")) continue;
        if (entry.isDirectory()) folders.push(join(parent, entry.name));
        else await add(join(parent, entry.name));
        if (tree.size + leftOut.length + folders.length > MAX_ENTRIES)
          throw tooLarge(`${groupDigits(MAX_ENTRIES)} files and folders`);
      }
    }
  } catch (error) {
    const { path } = error as NodeJS.ErrnoException;
    throw path ? new Refusal("invalid", `${path} cannot be read (${shownCode(error)}).`) : error;
  }
  return { tree, leftOut };
}

export function under(folder: string, tree: Tree): Tree {
  return new Map([...tree].map(([path, file]) => [join(folder, path), file]));
}

export function treeOf(texts: Record<string, string>): Tree {
  return new Map(Object.entries(texts).map(([path, content]) => [path, { content }]));
}

export async function writeTree(folder: string, tree: Tree): Promise<void> {
  for (const parent of new Set([".", ...[...tree.keys()].map(dirname)]))
    await fs.mkdir(join(folder, parent), { recursive: true, mode: 0o700 });
  for (const [path, { content, executable }] of tree)
    await fs.writeFile(join(folder, path), content, { flag: "wx", mode: executable ? 0o700 : 0o600 });
}
