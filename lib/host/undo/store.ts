// Snapshots and checkpoints on disk: a manifest for each call, over contents that all share, within one budget.
import fs from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { Refusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import { groupDigits } from "@/lib/core/text/words";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { addNeeded } from "../checkpoints/listing";
import { Bounds } from "../companion/bounds";
import { type CompanionFolder, snapshotFolder } from "../companion/folder";
import {
  AS_IT_IS,
  createFile,
  createFolder,
  entryAt,
  orUndefined,
  parseJson,
  removeIfEmpty,
  withOpen,
  writeWhole,
} from "../files";
import { writeNew } from "../commit/swap";
import { SMALL_BYTES } from "../tree/digest";
import { endOf } from "./attribution";
import type { Claims } from "./claims";
import { Contents, damaged, onDisk } from "./contents";
import { LARGEST_TEXT_BYTES } from "./describe";
import { claimsOf, type Manifest, manifestSchema } from "./manifest";
import { couldBeTakenFor, type Run, runOf } from "./runs";
import type { State } from "../tree/tree";

const MIB = 2 ** 20;
export const DEFAULT_BUDGET_MIB = 4096;
/** Left free for the action itself, the read-back and the journal. */
const SPARE_BYTES = 16 * MIB;
/** Of the budget, kept for listings and manifests, so that a call that was covered can be read back. */
const RESERVE = 0.1;
const DAY_MS = 86_400_000;
/** Clearing out takes a while in a large store, so it waits this many times as long before it runs unasked again. */
const REST_AFTER_SWEEP = 200;
const LATEST = "latest.json";
const LARGEST_MANIFEST = 256 * MIB;

interface Listed {
  keepUntil: number;
  bytes: number;
  /** While a read-back is still to come. */
  open?: { claims: Claims; run: Run };
}

/** What work that is under way needs, and no manifest names yet. */
export interface Hold {
  contents: Set<string>;
  /** Checkpoints, with all that is in them. */
  tops: Set<string>;
}

/** The checkpoint of each workspace on which the next one builds. */
const latestSchema = z.array(z.tuple([z.string(), z.object({ top: z.string(), usedAt: z.number() })]));

/** One for all the agents of an OS user, so that two of them in one project are told apart. */
export class SnapshotStore {
  private readonly bounds: Bounds;
  readonly #folder: string;
  readonly contents: Contents;
  readonly #holds = new Set<Hold>();
  #index?: Map<string, Listed>;
  #latest?: Map<string, { top: string; usedAt: number }>;
  #hasGarbage = true;
  #nextSweep = 0;
  /** What the store may grow to before the disk is too full, as last seen. */
  #diskAllows = Infinity;

  constructor(
    readonly companion: CompanionFolder,
    public budgetMiB = DEFAULT_BUDGET_MIB,
  ) {
    this.bounds = new Bounds(companion.path);
    this.#folder = snapshotFolder(companion);
    this.contents = new Contents(join(this.#folder, "contents"), companion.owner);
  }

  get budgetBytes(): number {
    return this.budgetMiB * MIB;
  }

  get usedBytes(): number {
    let bytes = this.contents.bytes + onDisk(1);
    for (const each of this.#listed().values()) bytes += each.bytes;
    return bytes;
  }

  /** Moves in the snapshots that an earlier release kept in a Hermes home. A crash only repeats some of it. */
  takeOver(earlier: string): void {
    if (!entryAt(earlier)?.isDirectory()) return;
    const ownership = { ...this.companion.owner, mode: 0o600 };
    if (!entryAt(this.#folder)) createFolder(this.#folder, { ...ownership, mode: 0o700 });
    // Sorted, so that each manifest follows its bytes.
    for (const name of fs.readdirSync(earlier).sort()) {
      if (!/^[0-9a-f-]{36}\.(?:json|bytes)$/i.test(name) || !entryAt(join(earlier, name))?.isFile()) continue;
      const bytes = withOpen(join(earlier, name), AS_IT_IS, (descriptor) => fs.readFileSync(descriptor));
      fs.rmSync(join(this.#folder, name), { force: true });
      createFile(join(this.#folder, name), bytes, ownership);
    }
    this.bounds.inFolder(this.#folder, (_named, sync) => sync());
    fs.rmSync(earlier, { recursive: true });
    this.#index = undefined;
  }

  /** Undefined when it is missing or damaged. */
  read(id: string): Manifest | undefined {
    return parseJson(this.bounds.read(join(this.#folder, `${id}.json`), LARGEST_MANIFEST), manifestSchema);
  }

  /** The manifest goes last, so a snapshot that has one is whole. */
  save(id: string, manifest: Manifest): void {
    const listed = this.#listed();
    const text = JSON.stringify(manifest);
    const growth = onDisk(Buffer.byteLength(text)) - (listed.get(id)?.bytes ?? 0);
    if (growth > 0) this.#assertReserve(growth, manifest);
    // A checkpoint's contents are left for the system to flush, so waiting for its manifest would gain nothing.
    this.#write(`${id}.json`, text, !manifest.checkpoints || manifest.roots.length > 0);
    this.#hasGarbage ||= listed.has(id);
    listed.set(id, this.#listing(id, manifest));
  }

  /** A small file's bytes, checked against their hash. */
  contentOf(id: string, { offset, size, content, text }: State): Buffer {
    // A packed ref was never a file.
    if (text !== undefined && sha256(text) === content) return Buffer.from(text);
    if (offset === undefined) return this.contents.read(content);
    const bytes = Buffer.alloc(size);
    if (size > 0 && entryAt(join(this.#folder, `${id}.bytes`))) {
      this.bounds.inFolder(this.#folder, (named) =>
        withOpen(named(`${id}.bytes`), AS_IT_IS, (descriptor) =>
          fs.readSync(descriptor, bytes, 0, size, offset),
        ),
      );
    }
    if (sha256(bytes) === content) return bytes;
    throw damaged();
  }

  /** Makes a new file that holds what was kept. */
  fill(id: string, file: Buffer, state: State): void {
    if (state.size > SMALL_BYTES && state.offset === undefined) this.contents.copyTo(file, state);
    else writeNew(file, this.contentOf(id, state));
  }

  /** For what is no file of the user's, such as a listing. It may use the reserve. */
  keepRecord(bytes: Buffer): string {
    const content = sha256(bytes);
    if (!this.contents.has(content)) this.#assertReserve(onDisk(bytes.length));
    return this.contents.put(bytes, content);
  }

  /** Nothing that is added to the hold is cleared out while the work lasts. */
  async holding<T>(work: (hold: Hold) => Promise<T>): Promise<T> {
    this.#noticeRemoval();
    const hold: Hold = { contents: new Set(), tops: new Set() };
    this.#holds.add(hold);
    try {
      return await work(hold);
    } finally {
      this.#holds.delete(hold);
      this.#hasGarbage ||= hold.contents.size > 0;
    }
  }

  latestOf(folder: string): string | undefined {
    return this.#latestByFolder().get(folder)?.top;
  }

  setLatest(folder: string, top: string): void {
    this.#latestByFolder().set(folder, { top, usedAt: Date.now() });
  }

  /** Not after every checkpoint: an older one only makes the first after a restart slower. */
  saveLatest(): void {
    const latest = [...this.#latestByFolder()];
    if (latest.length > 0) this.#write(LATEST, JSON.stringify(latest));
    else fs.rmSync(join(this.#folder, LATEST), { force: true });
  }

  remove(id: string): void {
    this.#listed().delete(id);
    this.#delete(id);
    this.#hasGarbage = true;
  }

  /** Removes what has had its time, and the contents that only that needed. */
  prune(): void {
    this.#expire();
    if (Date.now() >= this.#nextSweep) this.#sweep();
  }

  /** Whether the budget and the disk, as `makeRoom` last saw it, have room for files of this size. */
  fits(bytes: number): boolean {
    return this.usedBytes + bytes <= Math.min(this.budgetBytes * (1 - RESERVE), this.#diskAllows);
  }

  /** The latest checkpoints of other workspaces go, the longest unused first. What a call still needs never does. */
  makeRoom(bytes: number, isEnough = (): boolean => this.fits(bytes), coming?: Manifest): boolean {
    this.#noticeRemoval();
    const { bavail, bsize } = fs.statfsSync(this.companion.path);
    this.#diskAllows = this.usedBytes + bavail * bsize - SPARE_BYTES;
    this.#expire();
    if (isEnough()) return true;
    this.#sweep(coming);
    const held = new Set([...this.#holds].flatMap(({ tops }) => [...tops]));
    const latest = this.#latestByFolder();
    for (const [folder, { top }] of [...latest].sort(([, one], [, other]) => one.usedAt - other.usedAt)) {
      if (isEnough() || bytes > this.budgetBytes) break;
      if (held.has(top)) continue;
      this.#hasGarbage = latest.delete(folder);
      this.#sweep(coming);
    }
    return isEnough();
  }

  assertRoom(bytes: number): void {
    if (this.makeRoom(bytes)) return;
    throw this.usedBytes + bytes > this.#diskAllows
      ? new Refusal("too_large", "The disk of the agent's machine is too full to keep a copy.")
      : this.#overBudget();
  }

  /** Marks the snapshots whose read-back would take a coming change for their own action's. */
  overtake(claims: Claims, by?: string): void {
    for (const [id, { open }] of this.#listed()) if (open?.claims.meets(claims)) this.markOvertaken(id, by);
  }

  /** A checkpoint can do without the snapshot beside it, since it asks for a tick where it is in doubt. */
  markOvertaken(id: string, overtakenBy?: string): void {
    const manifest = this.read(id);
    if (!manifest) return;
    const marked = manifest.checkpoints
      ? { roots: [], claims: [], before: [] }
      : { before: undefined, changes: [], overtaken: true };
    this.save(id, { ...manifest, ...marked, ...(overtakenBy && { overtakenBy }) });
  }

  /** Tells the checkpoints that are still open of another call, or an undo, that ran until `endedAt`. */
  noteRun(run: Run, endedAt = Date.now(), ownId?: string): void {
    for (const [id, { open }] of this.#listed()) {
      if (id === ownId || !open || open.run.takenAt > endedAt || !couldBeTakenFor(run, open.run)) continue;
      const manifest = this.read(id);
      if (manifest && run.takenAt < (manifest.sharedFrom ?? Infinity))
        this.save(id, { ...manifest, sharedFrom: run.takenAt });
    }
  }

  /** Whether another call was under way in a workspace while this one was. */
  wasShared(id: string, endedAt: number | undefined): boolean {
    const own = this.#listed().get(id)?.open?.run;
    if (!own) return false;
    const end = endOf(own.takenAt, endedAt) ?? Date.now();
    const others = [...this.#listed()].flatMap(([other, { open }]) =>
      other === id ? [] : (open?.run ?? []),
    );
    return (
      (this.read(id)?.sharedFrom ?? Infinity) <= end ||
      others.some((run) => run.takenAt <= end && couldBeTakenFor(run, own))
    );
  }

  /** No checkpoint may build on one whose contents are gone. */
  #noticeRemoval(): void {
    if (this.contents.noticeRemoval()) [this.#index, this.#latest] = [undefined, new Map()];
  }

  #overBudget(): Refusal {
    return new Refusal(
      "too_large",
      `The ${groupDigits(this.budgetMiB)} MiB that the agent's machine sets aside for undo has no room for a copy. The companion's --snapshot-budget raises it.`,
    );
  }

  #assertReserve(bytes: number, coming?: Manifest): void {
    const isEnough = (): boolean => this.usedBytes + bytes <= this.budgetBytes;
    if (!isEnough() && !this.makeRoom(bytes, isEnough, coming)) throw this.#overBudget();
  }

  #expire(): void {
    for (const [id, { keepUntil }] of this.#listed()) if (keepUntil < Date.now()) this.remove(id);
    for (const [folder, { usedAt }] of this.#latestByFolder())
      if (usedAt < Date.now() - UNDO_LIMITS.checkpointDays * DAY_MS)
        this.#hasGarbage = this.#latestByFolder().delete(folder);
  }

  /** `coming` is a manifest that is about to be saved. */
  #sweep(coming?: Manifest): void {
    if (!this.#hasGarbage) return;
    const began = performance.now();
    const [needed, visited] = [new Set<string>(), new Set<string>()];
    const addTop = (top: string): void => addNeeded(this.contents, top, needed, visited);
    const add = ({ before = [], changes = [], checkpoints = [], git = [] }: Partial<Manifest> = {}): void => {
      for (const [, state] of before) needed.add(state.content);
      for (const change of changes) {
        if (change.before) needed.add(change.before.content);
        // What the action left is needed only to be shown, or to tell what it staged.
        if (change.after && (change.git || change.after.size <= LARGEST_TEXT_BYTES))
          needed.add(change.after.content);
      }
      for (const { top } of checkpoints) addTop(top);
      for (const { indexBefore = "" } of git) needed.add(indexBefore);
    };
    add(coming);
    for (const id of this.#listed().keys()) add(this.read(id));
    for (const { top } of this.#latestByFolder().values()) addTop(top);
    for (const { contents, tops } of this.#holds) {
      for (const content of contents) needed.add(content);
      for (const top of tops) addTop(top);
    }
    this.contents.removeAllBut(needed);
    orUndefined(() => this.saveLatest());
    removeIfEmpty(this.#folder);
    this.#hasGarbage = this.#holds.size > 0;
    this.#nextSweep = Date.now() + (performance.now() - began) * REST_AFTER_SWEEP;
  }

  #write(name: string, text: string, isDurable = true): void {
    const ownership = { ...this.companion.owner, mode: 0o600 };
    if (!entryAt(this.#folder)) createFolder(this.#folder, { ...ownership, mode: 0o700 });
    this.bounds.inFolder(this.#folder, (named, sync) => {
      writeWhole(named(name), text, ownership, isDurable);
      if (isDurable) sync();
    });
  }

  #latestByFolder(): Map<string, { top: string; usedAt: number }> {
    return (this.#latest ??= new Map(parseJson(this.bounds.read(join(this.#folder, LATEST)), latestSchema)));
  }

  #listing(id: string, manifest: Manifest): Listed {
    const { keepUntil, changes } = manifest;
    const sizes = ["json", "bytes"].map((end) => entryAt(join(this.#folder, `${id}.${end}`))?.size ?? 0);
    const bytes = sizes.reduce((sum, size) => sum + onDisk(size), 0);
    return {
      keepUntil,
      bytes,
      open: changes ? undefined : { claims: claimsOf(manifest), run: runOf(manifest) },
    };
  }

  /** The first use clears away whatever a crash left half made. */
  #listed(): Map<string, Listed> {
    if (this.#index) return this.#index;
    const index = new Map<string, Listed>();
    const names = entryAt(this.#folder)?.isDirectory() ? fs.readdirSync(this.#folder) : [];
    for (const id of new Set(names.flatMap((name) => /^[0-9a-f-]{36}(?=\.)/i.exec(name) ?? []))) {
      const manifest = this.read(id);
      if (manifest) index.set(id, this.#listing(id, manifest));
      else this.#delete(id);
    }
    return (this.#index = index);
  }

  #delete(id: string): void {
    if (!entryAt(this.#folder)) return;
    this.bounds.inFolder(this.#folder, (named) => {
      for (const end of ["json", "json.new", "bytes"]) fs.rmSync(named(`${id}.${end}`), { force: true });
    });
  }
}
