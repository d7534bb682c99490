import { keepSchema, type WireAllowlistEntry } from "@/lib/core/api/allowlist";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { lockProfile } from "@/lib/profiles/profile";
import { recordEvent } from "@/lib/services/audit/record";
import { type Actor, requireAbility } from "@/lib/services/auth/actor";
import { databaseNow, transaction } from "@/lib/services/db/client";
import { dayOf, findEntry, isInFile, loadEntries } from "./entry";

/** Records that someone answers for an entry. It changes no file, and grants nothing at this gate. */
export async function keepEntry(actor: Actor, id: string, input: unknown): Promise<WireAllowlistEntry> {
  requireAbility(actor, "secure");
  const { reviewOn, ...typed } = parseOrRefuse(keepSchema, input);
  const [owner, reason] = [inertLine(typed.owner), inertLine(typed.reason)];
  return transaction(async (tx) => {
    const { profileId, entry } = await findEntry(tx, id);
    await lockProfile(tx, profileId);
    if (reviewOn < dayOf(await databaseNow(tx)))
      throw new Refusal("invalid", "The review date has already passed.");
    const [{ status }] = (await loadEntries(tx, { id })) as [WireAllowlistEntry];
    if (status === "revoking") throw new Refusal("conflict", "This entry is being revoked.");
    if (!isInFile(status)) throw new Refusal("conflict", "This entry is no longer in the file.");

    await tx.allowlistEntry.update({
      where: { id },
      // Keeping one that came back withdraws its revocation.
      data: {
        owner,
        keptReason: reason,
        keptBy: actor.name,
        reviewOn: new Date(reviewOn),
        changeId: null,
        returnedAt: null,
      },
    });
    await recordEvent(tx, {
      type: "allowlist.kept",
      actor,
      facts: { profile: profileId, entry: id, reviewOn },
      content: { entry, owner, reason },
    });
    return (await loadEntries(tx, { id }))[0]!;
  });
}
