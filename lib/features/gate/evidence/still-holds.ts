// What an approval is bound to besides its call: the scripts, where its paths lead, and what its targets hold.
import type { Shown } from "@/lib/actions/shown";
import type { SentEvidence } from "@/lib/core/evidence/sent";
import { destinationsIn, gainedWork, stakesIn } from "@/lib/core/evidence/stakes";
import type { Gathered } from "@/lib/core/evidence/topics";
import { canonicalJson } from "@/lib/core/json/canonical";
import { inWords } from "@/lib/core/text/words";
import type { Action } from "@/lib/services/db/generated/client";
import { keyedHash } from "@/lib/services/keys";
import type { Examination } from "./examine";

const MOST_NAMED = 3;
const SHORT_DIGEST = 16;

/** Keyed, since a path may hold a secret. */
const nameOf = (text: string): string => keyedHash("digest", `target ${text}`).slice(0, SHORT_DIGEST);
const leadsTo = (gathered: Gathered): string => nameOf(canonicalJson(destinationsIn(gathered)));

/** For the record of a held call. */
export function targetsIn(gathered: Gathered): Shown["targets"] {
  const isLookedAt = gathered.link ?? gathered.database ?? gathered.loss ?? gathered.discard;
  return isLookedAt && { leadsTo: leadsTo(gathered), stakes: stakesIn(gathered, nameOf) };
}

function scriptsChanged(
  action: Action,
  { scripts = [] }: Shown,
  sent: SentEvidence,
  now: Examination,
): string | undefined {
  if (action.scriptsDigest === null || action.scriptsDigest === now.scriptsDigest) return undefined;
  const named = scripts.length > 0 && scripts.length <= MOST_NAMED ? ` (${inWords(scripts)})` : "";
  const isUnread = sent.evidenceFailed ?? (!now.isWatched && now.scriptsDigest === null);
  return `What it would run${named} ${isUnread ? "could not be read again" : "changed after it was shown"}`;
}

function targetsChanged({ targets }: Shown, { evidence }: SentEvidence): string | undefined {
  if (!targets) return undefined;
  if (!evidence) return "What it would change could not be looked at again";
  if (leadsTo(evidence) !== targets.leadsTo)
    return "A link that it follows, or the project's database, leads elsewhere than when it was shown";
  return gainedWork(targets.stakes, evidence, nameOf)
    ? "What it would delete holds more work than was shown"
    : undefined;
}

/** Why an approval no longer holds, by what was gathered again for its claim. */
export function whatChanged(
  action: Action,
  shown: Shown,
  sent: SentEvidence,
  now: Examination,
): string | undefined {
  const change = scriptsChanged(action, shown, sent, now) ?? targetsChanged(shown, sent);
  if (change) return `${change}, so the approval does not hold.`;
  // It may have been approved unread.
  const { blockedBy } = now.assessment;
  return blockedBy && `What it would do is forbidden. ${blockedBy.reason}`;
}
