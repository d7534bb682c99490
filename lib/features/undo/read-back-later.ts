// An agent waits only a few seconds for a read-back. One that takes longer is finished here, and opens its window then.
import { withAction } from "@/lib/actions/transition";
import { undoPlanOf } from "@/lib/actions/undo-plan";
import { Lease } from "@/lib/jobs/lease";
import { db } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { logFault } from "@/lib/services/log";
import { openWindow, readBack } from "./window";

const lease = new Lease("read back", 6);
const AT_ONCE = 20;
const WAIT_SECONDS = 30;

async function readBackAgain(id: string): Promise<void> {
  await lease.run(id, async () => {
    const action = await db().action.findUniqueOrThrow({ where: { id } });
    const { unread } = undoPlanOf(action).kept ?? {};
    if (!unread) return "done";
    const read = await readBack(action, { ...unread.ending, result: undefined, waitSeconds: WAIT_SECONDS });
    if (read.kept?.unread) return "later";
    await withAction(id, async (locked) => {
      if (undoPlanOf(locked.action).kept?.unread) await openWindow(locked, read);
    });
    return "done";
  });
}

export async function finishReadBacks(): Promise<void> {
  const unread = Prisma.sql`
    SELECT id FROM "Action" WHERE state IN ('settled', 'failed') AND "dueAt" > now()
      AND "undoUntil" IS NULL AND "sealedUndo" IS NOT NULL`;
  for (const id of await lease.free(unread, AT_ONCE))
    readBackAgain(id).catch((error: unknown) =>
      logFault("A read-back was interrupted, and will be tried again", error),
    );
}
