import type { Shown } from "@/lib/actions/shown";
import type { SentEvidence } from "@/lib/core/evidence/sent";
import { inWords } from "@/lib/core/text/words";
import type { Action } from "@/lib/services/db/generated/client";
import type { Examination } from "./examine";

const MOST_NAMED = 3;

/** Why an approval no longer holds, by what was gathered again for its claim. */
export function whatChanged(
  action: Action,
  { scripts = [] }: Shown,
  sent: SentEvidence,
  now: Examination,
): string | undefined {
  if (action.scriptsDigest === null || action.scriptsDigest === now.scriptsDigest) {
    // It was approved unread, and can now be read.
    const { blockedBy } = now.assessment;
    return blockedBy && `What it would do is forbidden. ${blockedBy.reason}`;
  }
  const named = scripts.length > 0 && scripts.length <= MOST_NAMED ? ` (${inWords(scripts)})` : "";
  const isUnread = sent.evidenceFailed ?? (!now.isWatched && now.scriptsDigest === null);
  return isUnread
    ? `What it would run${named} could not be read again, so the approval does not hold.`
    : `What it would run${named} changed after it was shown, so the approval does not hold.`;
}
