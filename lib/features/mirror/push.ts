import { ID_TRAILER } from "@/lib/core/mirror/message";
import type { Remote } from "@/lib/core/mirror/remote";
import { inertLine } from "@/lib/core/text/inert";
import { queueBacklog } from "@/lib/profiles/mirror-queue";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM } from "@/lib/services/auth/actor";
import { databaseNow, db, transaction } from "@/lib/services/db/client";
import type { Mirror } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";
import type { GitCopy } from "@/lib/services/git";
import { commitsFor, readyChanges } from "./commits";
import { placeOf } from "./settings";

const RACES = 3;

export class Rewritten extends Error {
  constructor(head: string) {
    super(
      `The branch no longer contains ${head.slice(0, 12)}, so it was rewritten or deleted. Put that commit back, or set another COUNTERSIGN_MIRROR_BRANCH.`,
    );
  }
}

/** Another repository or branch goes on from `head` if it has it, and otherwise starts from today's files. */
function moveTo(place: string, { place: old, head }: Mirror, hasHead: boolean): Promise<void> {
  return transaction(async (tx) => {
    const { count } = await tx.mirror.updateMany({
      where: { place: old, head },
      data: { place, head: hasHead ? head : null },
    });
    if (count === 0) return;
    if (!hasHead) await tx.mirrorFolder.updateMany({ data: { copied: false } });
    await recordEvent(tx, { type: "mirror.started", actor: SYSTEM, content: { place: inertLine(place) } });
  });
}

/** `ids` are all the changes between the two commits. False if another replica has recorded a push meanwhile. */
function advance({ place, head }: Mirror, to: string, ids: string[]): Promise<boolean> {
  return transaction(async (tx) => {
    const { count } = await tx.mirror.updateMany({
      where: { place, head },
      data: { head: to, pushedAt: await databaseNow(tx) },
    });
    if (count > 0) await tx.$executeRaw`DELETE FROM "MirrorChange" WHERE id = ANY(${ids}::uuid[])`;
    return count > 0;
  });
}

/**
 * Pushes until nothing is ready. Each change goes once without any lock: the branch is read before the queue, its
 * trailers say what it already has, and a push on top of anything but its newest commit is refused.
 */
export async function pushChanges(copy: GitCopy, remote: Remote): Promise<void> {
  for (let races = 0; ;) {
    const mirror = await db().mirror.findFirstOrThrow();
    const tip = await copy.fetch(remote);
    const hasHead = !mirror.head || (tip !== null && (await copy.contains(remote, tip, mirror.head)));
    if (mirror.place !== placeOf(remote)) {
      await moveTo(placeOf(remote), mirror, hasHead);
      await queueBacklog();
      continue;
    }
    if (!hasHead) throw new Rewritten(mirror.head!);

    const pushed = tip ? (await copy.trailers(remote, ID_TRAILER, mirror.head, tip)).filter(isId) : [];
    if (pushed.length > 0) {
      await advance(mirror, tip!, pushed);
      continue;
    }
    const changes = await readyChanges();
    if (changes.length === 0) return;
    const commit = await copy.commit(remote, tip, await commitsFor(changes));
    try {
      await copy.push(remote, commit);
    } catch (error) {
      if (++races < RACES && (await copy.fetch(remote)) !== tip) continue;
      throw error;
    }
    const ids = changes.map(({ id }) => id);
    if ((await advance(mirror, commit, ids)) && (await readyChanges(1)).length === 0) return;
  }
}
