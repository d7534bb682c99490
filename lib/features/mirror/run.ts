import { messageOf } from "@/lib/core/errors";
import { plainLine } from "@/lib/core/text/inert";
import { secondsAfter } from "@/lib/core/time";
import { Lease } from "@/lib/jobs/lease";
import { queueBacklog } from "@/lib/profiles/mirror-queue";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM } from "@/lib/services/auth/actor";
import { databaseNow, db, transaction } from "@/lib/services/db/client";
import { GitCopy } from "@/lib/services/git";
import { stopping } from "@/lib/services/stopping";
import { readyChanges } from "./commits";
import { pushChanges, Rewritten } from "./push";
import { configuredRemote, isMirrorOn } from "./settings";

const FAILURES_BEFORE_ALERT = 3;
const BACKOFF_SECONDS = { first: 5, longest: 300 };
/** The lease only spares other replicas the same work, so it can be short, and losing it does no harm. */
const lease = new Lease("mirror", 20);

function noteFailure(error: unknown): Promise<void> {
  const cause = plainLine(messageOf(error), 400);
  return transaction(async (tx) => {
    const [{ failures, alerted }] = await tx.$queryRaw<[{ failures: number; alerted: boolean }]>`
      UPDATE "Mirror" SET failures = failures + 1, cause = ${cause}, "failingSince" = coalesce("failingSince", now())
      RETURNING failures, alerted`;
    const wait = Math.min(BACKOFF_SECONDS.first * 2 ** (failures - 1), BACKOFF_SECONDS.longest);
    const alerts = !alerted && (failures >= FAILURES_BEFORE_ALERT || error instanceof Rewritten);
    const retryAt = secondsAfter(await databaseNow(tx), wait);
    await tx.mirror.updateMany({ data: { retryAt, alerted: alerted || alerts } });
    if (!alerts) return;
    await recordEvent(tx, {
      type: "mirror.failing",
      actor: SYSTEM,
      content: { cause },
      alert: { key: "mirror", message: `The git mirror cannot push, and changes are waiting. ${cause}` },
    });
  });
}

function noteSuccess(): Promise<void> {
  return transaction(async (tx) => {
    const { count } = await tx.mirror.updateMany({ where: { alerted: true }, data: { alerted: false } });
    await tx.mirror.updateMany({ data: { failures: 0, failingSince: null, cause: null, retryAt: null } });
    if (count > 0) await recordEvent(tx, { type: "mirror.recovered", actor: SYSTEM });
  });
}

/** One replica's part in the mirror. */
export class MirrorRunner {
  readonly copy = new GitCopy();
  /** A start tries the remote at once, since that is how a corrected setting arrives. */
  #isFresh = true;

  async run(): Promise<void> {
    if (!isMirrorOn()) return;
    if (this.#isFresh) await db().mirror.createMany({ data: [{}], skipDuplicates: true });
    await queueBacklog();
    if (await this.#isDue()) await lease.run("push", () => this.#push());
  }

  async #push(): Promise<"done"> {
    if (this.#isFresh) process.once("exit", () => this.copy.discard());
    this.#isFresh = false;
    try {
      await pushChanges(this.copy, configuredRemote());
      await noteSuccess();
    } catch (error) {
      // The copy may be what is broken.
      this.copy.discard();
      if (!stopping().signal.aborted) await noteFailure(error);
    }
    return "done";
  }

  async #isDue(): Promise<boolean> {
    if (this.#isFresh) return true;
    const { failures, retryAt } = await db().mirror.findFirstOrThrow();
    if (failures > 0) return !retryAt || retryAt <= (await databaseNow());
    return (await readyChanges(1)).length > 0;
  }
}
