// The first half of a checkpoint: one `lstat` of each entry tells which must be read. It reads no file.
import { databaseOf } from "@/lib/core/risk/loss/file-names";
import fs from "node:fs";
import { codeOf } from "@/lib/core/errors";
import { groupBy } from "@/lib/core/group";
import { Refusal } from "@/lib/core/refusal";
import { groupDigits } from "@/lib/core/text/words";
import { orUndefined } from "../files";
import { Repository } from "../git/repository";
import { attributesIfAny } from "../tree/attributes";
import { bytesOf, fromRaw, namesIn } from "../tree/raw-path";
import { type Root, WORKING_COPY } from "../tree/tree";
import { Turns } from "../turns";
import { type Contents, onDisk } from "../store/contents";
import { entriesIn, type Entry, entryOf, isFile, isFolder, type Left } from "./listing";
import { isRebuildable, mayBeRebuildable } from "./rebuildable";
import { recheck, type Rechecked } from "./recheck";
import { looksSame } from "./stamp";

const NOT_ASCII = /[\x80-\xff]/;
const IF_THERE = { throwIfNoEntry: false } as const;

/** Files of one folder that must be read together: one file, or a database with its side files. */
export interface Unread {
  folder: string;
  entries: Entry[];
  /** It has not changed since an earlier checkpoint, which did not get to it. */
  isBacklog: boolean;
}

export interface LeftOut {
  path: string;
  why: Left;
  isFolder: boolean;
}

interface Within {
  repository: () => Repository | undefined;
  /** Something that is never copied may lie below. */
  hasGuarded: boolean;
  isGit: boolean;
}

function once<T>(make: () => T): () => T {
  let made: [T] | undefined;
  return () => (made ??= [make()])[0];
}

/** Leaves the earlier tree as it is, and shares with it all that has not changed. A changed folder has no hash yet. */
export class TreeSurvey {
  readonly unread: Unread[] = [];
  readonly left: LeftOut[] = [];
  files = 0;
  entries = 0;
  /** On disk, of the files that are kept already. */
  keptBytes = 0;
  readonly #began = Date.now();
  readonly #turns = new Turns();
  #rechecked = new Map<Entry, Rechecked>();

  constructor(
    private readonly contents: Contents,
    private readonly isGuarded: (root: Root) => boolean,
    private readonly mostEntries: number,
    private readonly top: string,
  ) {}

  async run(earlier: Entry | undefined): Promise<Entry> {
    const { top } = this;
    this.#rechecked = await recheck(top, earlier, this.#turns);
    const stats = fs.lstatSync(bytesOf(top), IF_THERE);
    if (!stats?.isDirectory()) throw new Refusal("not_found", `The workspace ${fromRaw(top)} is not there.`);
    const within: Within = {
      repository: once(() => Repository.around(top)),
      hasGuarded: true,
      isGit: top.endsWith("/.git"),
    };
    return this.#folder(top, "", stats, earlier, within);
  }

  async #folder(
    path: string,
    name: string,
    stats: fs.Stats,
    was: Entry | undefined,
    outer: Within,
  ): Promise<Entry> {
    const known = this.#entriesOf(was);
    const isListed = known !== undefined && !was!.isRacy && looksSame(was!, stats);
    const names = isListed ? known.map((entry) => entry.name) : this.#list(path, outer);
    if (!names) return this.#leave(path, name, stats, was, "unreadable");
    const byName = isListed ? undefined : new Map(known?.map((entry) => [entry.name, entry]));
    const within: Within = {
      ...outer,
      hasGuarded: outer.hasGuarded && this.isGuarded({ path, deep: true }),
      ...(names.includes(".git") && { repository: once(() => Repository.at(path)) }),
    };

    const [below, changed]: [Entry[], Entry[]] = [[], []];
    const rechecked = was && this.#rechecked.get(was);
    const isPlain = !NOT_ASCII.test(path);
    let [isSame, stillThere] = [isListed, 0];
    for (let index = 0; index < names.length; index++) {
      if (this.#turns.isOver) await this.#turns.rest();
      if (++this.entries > this.mostEntries) throw this.#tooMany();
      const each = names[index]!;
      const old = byName ? byName.get(each) : known![index];
      const at = `${path}/${each}`;
      if (
        old &&
        rechecked &&
        !rechecked.suspects?.has(old) &&
        !(within.hasGuarded && this.isGuarded({ path: at, deep: true }))
      ) {
        this.#keep(old, below);
        stillThere++;
        continue;
      }
      let found: fs.Stats | undefined;
      try {
        found = fs.lstatSync(isPlain && !NOT_ASCII.test(each) ? at : bytesOf(at), IF_THERE);
      } catch (error) {
        if (codeOf(error) !== "ENOTDIR") return this.#leave(path, name, stats, was, "unreadable");
      }
      let entry: Entry | undefined;
      if (!found) entry = undefined;
      else if (within.hasGuarded && this.isGuarded({ path: at, deep: false }))
        entry = this.#leave(at, each, found, old, "guarded");
      else if (found.isDirectory()) entry = await this.#subfolder(at, each, found, old, within);
      else if (old && !old.isRacy && !old.left && looksSame(old, found)) entry = old;
      else entry = this.#changed(at, each, found, changed);

      if (entry !== old) isSame = false;
      if (!entry) continue;
      if (old) stillThere++;
      below.push(entry);
      if (!isFolder(entry)) this.files++;
      if (entry === old && isFile(entry)) this.keptBytes += onDisk(entry.size);
    }
    if (isSame) return was!;
    if (changed.length > 0) this.#noteUnread(path, below, changed, known ?? []);

    const entry = entryOf(name, stats, this.#began);
    // Its time must be no earlier than the deletions that were seen, which are dated by it.
    const later =
      stillThere < (known?.length ?? 0) ? orUndefined(() => fs.lstatSync(bytesOf(path))) : undefined;
    if (later && !looksSame(entry, later)) Object.assign(entry, { ctimeMs: later.ctimeMs, isRacy: true });
    entry.attributes = isListed ? was!.attributes : attributesIfAny(bytesOf(path));
    entry.below = below;
    return entry;
  }

  /** Takes over an entry in which nothing has changed. */
  #keep(entry: Entry, below: Entry[]): void {
    below.push(entry);
    const inside = isFolder(entry) ? this.#rechecked.get(entry)! : undefined;
    this.files += inside?.files ?? 1;
    this.keptBytes += inside?.bytes ?? (isFile(entry) ? onDisk(entry.size) : 0);
    if ((this.entries += inside?.entries ?? 0) > this.mostEntries) throw this.#tooMany();
  }

  #subfolder(
    path: string,
    name: string,
    stats: fs.Stats,
    was: Entry | undefined,
    within: Within,
  ): Entry | Promise<Entry> {
    if (!within.isGit && mayBeRebuildable(name) && isRebuildable(path, within.repository()))
      return this.#leave(path, name, stats, was, "rebuildable");
    return this.#folder(path, name, stats, was, name === ".git" ? { ...within, isGit: true } : within);
  }

  /** A stored listing is read on first use. What the store has lost is then read again. */
  #entriesOf(folder: Entry | undefined): Entry[] | undefined {
    if (!folder || !isFolder(folder) || folder.left) return undefined;
    if (folder.below) return folder.below;
    const entries = orUndefined(() => entriesIn(this.contents, folder));
    for (const entry of entries ?? [])
      if (isFile(entry) && !entry.left && !this.contents.has(entry.content)) entry.left = "pending";
    return (folder.below = entries);
  }

  #list(path: string, { isGit }: Within): string[] | undefined {
    const names: string[] = [];
    try {
      for (const name of namesIn(bytesOf(path))) {
        if (!WORKING_COPY.test(name) && !(isGit && name.endsWith(".lock"))) names.push(name);
        if (names.length > this.mostEntries) break;
      }
    } catch (error) {
      if (codeOf(error) !== "ENOENT") return undefined;
    }
    if (names.length > this.mostEntries) throw this.#tooMany();
    return names.sort();
  }

  #changed(path: string, name: string, stats: fs.Stats, changed: Entry[]): Entry | undefined {
    const entry = entryOf(name, stats, this.#began);
    if (stats.isFile()) changed.push(entry);
    if (!stats.isSymbolicLink()) return entry;
    entry.content = orUndefined(() => fs.readlinkSync(bytesOf(path), "latin1")) ?? "";
    return entry.content ? entry : undefined;
  }

  #noteUnread(folder: string, below: Entry[], changed: Entry[], known: Entry[]): void {
    const backlog = new Map(known.flatMap((entry) => (entry.left ? [[entry.name, entry] as const] : [])));
    const isBacklog = (entry: Entry): boolean =>
      backlog.has(entry.name) && looksSame(backlog.get(entry.name)!, entry);
    const databases = new Set(
      below.flatMap(({ name }) => (databaseOf(name) === name ? [] : databaseOf(name))),
    );
    const groups = groupBy(changed, ({ name }) => databaseOf(name));
    for (const [index, entry] of databases.size > 0 ? below.entries() : []) {
      const group = databases.has(databaseOf(entry.name)) ? groups.get(databaseOf(entry.name)) : undefined;
      // A copy, since the earlier tree has the entry too.
      if (group && isFile(entry) && !group.includes(entry)) group.push((below[index] = { ...entry }));
    }
    for (const entries of groups.values())
      this.unread.push({ folder, entries, isBacklog: entries.every(isBacklog) });
  }

  #leave(path: string, name: string, stats: fs.Stats, was: Entry | undefined, why: Left): Entry {
    this.left.push({ path, why, isFolder: stats.isDirectory() });
    if (was?.left === why && was.mode === stats.mode) return was;
    return { ...entryOf(name, stats, this.#began), left: why };
  }

  #tooMany(): Refusal {
    const most = groupDigits(this.mostEntries);
    return new Refusal(
      "too_large",
      `The workspace ${fromRaw(this.top)} has more than ${most} files and folders, which is the limit for a checkpoint.`,
    );
  }
}
