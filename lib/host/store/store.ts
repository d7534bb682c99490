// Keeps manifests, contents, checkpoints and what undos set aside within one budget, and clears out what nothing needs.
import fs from "node:fs";
import { join } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import { groupDigits } from "@/lib/core/text/words";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { markUsed } from "../checkpoints/listing";
import { writeNew } from "../commit/swap";
import { type CompanionFolder, setAsideFolder } from "../companion/folder";
import { orUndefined, removeIfEmpty } from "../files";
import { SMALL_BYTES } from "../tree/digest";
import type { State } from "../tree/tree";
import { Contents, onDisk } from "./contents";
import { StoreFolder } from "./folder";
import { LatestCheckpoints } from "./latest";
import { contentsNamedIn, type Manifest } from "./manifest";
import { Manifests } from "./manifests";
import { SetAside } from "./set-aside";

const MIB = 2 ** 20;
export const DEFAULT_BUDGET_MIB = 4096;
/** Left free for the action itself, the read-back and the journal. */
const SPARE_BYTES = 16 * MIB;
/** Of the budget, kept for listings, manifests and undos, so that a call that was covered can be read back and undone. */
const RESERVE = 0.1;
const DAY_MS = 86_400_000;
/** Clearing out takes a while in a large store, so it waits this many times as long before it runs unasked again. */
const REST_AFTER_SWEEP = 200;

/** What work that is under way needs, and no manifest names yet. */
export interface Hold {
  contents: Set<string>;
  /** Checkpoints, with all that is in them. */
  tops: Set<string>;
}

/** One for all the agents of an OS user, so that two of them in one project are told apart. */
export class SnapshotStore {
  readonly contents: Contents;
  readonly manifests: Manifests;
  readonly latest: LatestCheckpoints;
  readonly setAside: SetAside;
  readonly #folder: StoreFolder;
  readonly #holds = new Set<Hold>();
  #hasGarbage = true;
  #nextSweep = 0;
  /** What the store may grow to before the disk is too full, as last seen. */
  #diskAllows = Infinity;

  constructor(
    readonly companion: CompanionFolder,
    public budgetMiB = DEFAULT_BUDGET_MIB,
  ) {
    this.#folder = new StoreFolder(companion);
    this.contents = new Contents(join(this.#folder.path, "contents"), companion.owner);
    this.manifests = new Manifests(this.#folder);
    this.latest = new LatestCheckpoints(this.#folder);
    this.setAside = new SetAside(companion);
  }

  get budgetBytes(): number {
    return this.budgetMiB * MIB;
  }

  get usedBytes(): number {
    return this.contents.bytes + this.manifests.bytes + this.setAside.bytes + onDisk(1);
  }

  /** Undefined when it is missing or damaged. */
  read(id: string): Manifest | undefined {
    return this.manifests.read(id);
  }

  /** The manifest goes last, so a snapshot that has one is whole. */
  save(id: string, manifest: Manifest): void {
    const [text, earlier] = [JSON.stringify(manifest), this.manifests.listed.get(id)];
    const growth = onDisk(Buffer.byteLength(text)) - (earlier?.bytes ?? 0);
    if (growth > 0) this.assertReserve(growth, manifest);
    this.manifests.write(id, manifest, text);
    this.#hasGarbage ||= earlier !== undefined;
    void this.contents.flushInBackground(contentsNamedIn(manifest));
  }

  remove(id: string): void {
    this.manifests.remove(id);
    this.#hasGarbage = true;
  }

  /** A small file's bytes, checked against their hash. */
  contentOf(id: string, state: State): Buffer {
    const { offset, content, text } = state;
    // A packed ref was never a file.
    if (text !== undefined && sha256(text) === content) return Buffer.from(text);
    return offset === undefined ? this.contents.read(content) : this.manifests.earlierContent(id, state);
  }

  /** Makes a new file that holds what was kept. */
  fill(id: string, file: Buffer, state: State): void {
    if (state.size > SMALL_BYTES && state.offset === undefined) this.contents.copyTo(file, state);
    else writeNew(file, this.contentOf(id, state));
  }

  /** For what is no file of the user's, such as a listing. It may use the reserve. */
  keepRecord(bytes: Buffer): string {
    const content = sha256(bytes);
    if (!this.contents.has(content)) this.assertReserve(onDisk(bytes.length));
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

  /** Removes what has had its time, and the contents that only that needed. */
  prune(): void {
    this.#expire();
    if (Date.now() >= this.#nextSweep) this.#sweep();
  }

  /** Whether the budget and the disk, as `makeRoom` last saw it, have room for files of this size. */
  fits(bytes: number): boolean {
    return this.usedBytes + bytes <= Math.min(this.budgetBytes * (1 - RESERVE), this.#diskAllows);
  }

  /** The latest checkpoints of other workspaces go, the longest unused first. What a call needs, or an undo set aside, never does. */
  makeRoom(bytes: number, isEnough = (): boolean => this.fits(bytes), coming?: Manifest): boolean {
    this.#noticeRemoval();
    const { bavail, bsize } = fs.statfsSync(this.companion.path);
    const free = bavail * bsize - SPARE_BYTES;
    this.#diskAllows = this.usedBytes + free;
    this.#expire();
    if (isEnough()) return true;
    this.setAside.measureAnew();
    this.#diskAllows = this.usedBytes + free;
    this.#sweep(coming);
    const held = new Set([...this.#holds].flatMap(({ tops }) => [...tops]));
    const latest = this.latest.byWorkspace;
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

  /** As `assertRoom`, for what may use the reserve. `coming` is a manifest that is about to be saved. */
  assertReserve(bytes: number, coming?: Manifest): void {
    const isEnough = (): boolean => this.usedBytes + bytes <= this.budgetBytes;
    if (!isEnough() && !this.makeRoom(bytes, isEnough, coming)) throw this.#overBudget();
  }

  /** No checkpoint may build on one whose contents are gone. */
  #noticeRemoval(): void {
    if (!this.contents.noticeRemoval()) return;
    this.manifests.listAnew();
    this.latest.byWorkspace.clear();
  }

  #overBudget(): Refusal {
    const aside = Math.round(this.setAside.bytes / MIB);
    const hint =
      aside > 0
        ? ` Earlier undos set aside ${groupDigits(aside)} MiB of it in ${setAsideFolder(this.companion)}, which can be deleted.`
        : "";
    return new Refusal(
      "too_large",
      `The ${groupDigits(this.budgetMiB)} MiB that the agent's machine sets aside for undo has no room for a copy. The companion's --snapshot-budget raises it.${hint}`,
    );
  }

  #expire(): void {
    for (const [id, { keepUntil }] of this.manifests.listed) if (keepUntil < Date.now()) this.remove(id);
    for (const [folder, { usedAt }] of this.latest.byWorkspace)
      if (usedAt < Date.now() - UNDO_LIMITS.checkpointDays * DAY_MS)
        this.#hasGarbage = this.latest.byWorkspace.delete(folder);
  }

  #sweep(coming?: Manifest): void {
    if (!this.#hasGarbage) return;
    const began = performance.now();
    // Listing what is needed would keep a second copy of every name.
    const [unused, visited] = [this.contents.names(), new Set<string>()];
    const addTop = (top: string): void => markUsed(this.contents, top, unused, visited);
    const add = (manifest: Manifest | undefined): void => {
      for (const content of manifest ? contentsNamedIn(manifest) : []) unused.delete(content);
      for (const { top } of manifest?.checkpoints ?? []) addTop(top);
    };
    add(coming);
    for (const id of this.manifests.listed.keys()) add(this.read(id));
    for (const { top } of this.latest.byWorkspace.values()) addTop(top);
    for (const { contents, tops } of this.#holds) {
      for (const content of contents) unused.delete(content);
      for (const top of tops) addTop(top);
    }
    this.contents.removeAll(unused);
    orUndefined(() => this.latest.save());
    removeIfEmpty(this.#folder.path);
    this.#hasGarbage = this.#holds.size > 0;
    this.#nextSweep = Date.now() + (performance.now() - began) * REST_AFTER_SWEEP;
  }
}
