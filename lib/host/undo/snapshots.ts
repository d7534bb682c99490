// Copies the paths that a call names. Each method throws what stops it, and changes none of the user's files.
import fs from "node:fs";
import { dirname } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { groupDigits } from "@/lib/core/text/words";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { rebuildableTest } from "../checkpoints/rebuildable";
import { succeeds } from "../files";
import { isWritable } from "../paths";
import { onDisk } from "../store/contents";
import { claimsOf, type Manifest } from "../store/manifest";
import type { SnapshotStore } from "../store/store";
import { canKeepAttributes } from "../tree/attributes";
import { bytesOf, fromRaw, statAt } from "../tree/raw-path";
import { readTree, stateOf, Tally, type Tree, walk } from "../tree/tree";
import type { Timing } from "./attribution";
import { can, type Claim, fingerprintOf, needsContent } from "./claims";
import type { Located } from "./locate";
import { overtake } from "./overlap";
import { SecretCopies } from "./secret-copies";

/** Roughly what one entry adds to a manifest. */
const ENTRY_BYTES = 300;

export interface Surveyed {
  files: number;
  leftOut?: string;
}

/** A restore works by renaming, and can open up a folder of its own for that. */
function canReplace(path: string): boolean {
  const folder = statAt(dirname(path));
  return !folder || folder.uid === process.getuid?.() || isWritable(bytesOf(dirname(path)));
}

/** Notes what each copy or move will leave, while its source is still there. */
function withSources(claims: Claim[], kept: Tree): Claim[] {
  const unread = claims.flatMap(({ from }) =>
    from && !kept.get(from)?.content ? { path: from, deep: false } : [],
  );
  const read = readTree(unread, new Tally());
  return claims.map(({ from, ...claim }) => {
    const source = from && (read.get(from) ?? kept.get(from));
    return source ? { ...claim, leaves: [fingerprintOf(source)] } : claim;
  });
}

export class Snapshots {
  /** Those taken since the companion last connected, and not yet read back. */
  readonly #sinceConnecting = new Set<string>();

  readonly secretCopies: SecretCopies;

  constructor(readonly store: SnapshotStore) {
    this.secretCopies = new SecretCopies(store.contents);
  }

  /** The console was out of reach, so the outcome of any call under way may have had to wait. */
  reconnected(): void {
    this.#sinceConnecting.clear();
  }

  /** Call it at the read-back. */
  forget(id: string): void {
    this.#sinceConnecting.delete(id);
  }

  /** Reads no file, so it is quick however much is over the limit. */
  survey(located: Located): Surveyed {
    const { roots, gaps } = located;
    const claims = claimsOf(located);
    const tally = new Tally();
    let leftOut = gaps[0];
    let [bytes, rebuildable] = [0, 0];
    const canBeRebuilt = rebuildableTest();
    // Deleting one name of a file leaves its other names as they were.
    const isOnlyDeleted = (path: string, stats: fs.Stats): boolean =>
      !can(claims.at(path, stateOf(stats)), "create", "content", "mode", "times");
    walk(roots, tally, ({ path, stats, handle }) => {
      if (stats.isSymbolicLink() || !needsContent(claims, path, stateOf(stats))) return;
      if (stats.isFile()) bytes += onDisk(stats.size);
      if (stats.isFile() && canBeRebuilt(dirname(path)) && ++rebuildable > UNDO_LIMITS.rebuildableFiles) {
        throw new Refusal(
          "too_large",
          `It involves more than ${groupDigits(UNDO_LIMITS.rebuildableFiles)} files in dependency or build folders, which would have to be made again.`,
        );
      }
      if (!stats.isFile() && !stats.isDirectory()) {
        leftOut ??= `${fromRaw(path)} is a pipe, socket or device, which cannot be brought back.`;
      } else if (!succeeds(() => fs.accessSync(handle, fs.constants.R_OK))) {
        throw new Refusal(
          "forbidden",
          `The companion may not read ${fromRaw(path)}, so it cannot keep a copy.`,
        );
      } else if (stats.isFile() && stats.nlink > 1 && !isOnlyDeleted(path, stats)) {
        leftOut ??= `${fromRaw(path)} has other names (hard links). It would come back as a file of its own, and they would stay as the action left them.`;
      } else if (!canKeepAttributes(handle)) {
        leftOut ??= `${fromRaw(path)} would come back without any extended attributes or ACL, which cannot be read there.`;
      }
    });
    const closed = roots.find(({ path }) => !canReplace(path));
    if (closed) {
      throw new Refusal("forbidden", `The companion may not write in ${fromRaw(dirname(closed.path))}.`);
    }
    this.store.assertRoom(bytes + ENTRY_BYTES * (tally.files + tally.folders));
    return { files: Math.max(tally.files, located.otherFiles ?? 0), leftOut };
  }

  /** Asked again, it keeps the first: the action may have begun. */
  take(
    id: string,
    located: Located,
    {
      keepSeconds,
      ...about
    }: Pick<Manifest, "profile" | "wrote" | "checkpoints" | "git"> & { keepSeconds: number },
  ): Surveyed {
    const earlier = this.store.read(id);
    if (earlier) return { files: earlier.files, leftOut: earlier.leftOut };
    const { roots } = located;
    const takenAt = Date.now();
    const claims = claimsOf({ ...located, takenAt });
    try {
      // The action may go ahead even if this fails.
      overtake(this.store, claims, id);
      const surveyed = this.survey(located);
      const { contents } = this.store;
      const before = readTree(
        roots,
        new Tally(),
        undefined,
        (path, state) => needsContent(claims, path, state),
        (file, size) => contents.keep(file, size),
      );
      contents.flush([...before.values()].map(({ content }) => content));
      this.store.save(id, {
        ...surveyed,
        ...about,
        roots,
        claims: withSources(claims.all, before),
        takenAt,
        keepUntil: Date.now() + keepSeconds * 1000,
        before: [...before],
      });
      this.#sinceConnecting.add(id);
      return surveyed;
    } catch (error) {
      this.store.remove(id);
      throw error;
    }
  }

  timingOf(id: string, { takenAt }: Manifest, endedAt: number | undefined): Timing {
    return {
      takenAt: takenAt ?? 0,
      endedAt: takenAt && endedAt,
      wasConnected: this.#sinceConnecting.has(id),
    };
  }
}
