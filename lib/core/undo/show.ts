import { maskFile } from "../files/mask-file";
import { shownPath } from "../files/view";
import { makeVisible, oneLine } from "../text/escape";
import { maskText } from "../text/mask";
import { countOf, groupDigits } from "../text/words";
import { countByTick, isOnlyByTick } from "./ticks";
import type { Difference, Differences, Side } from "./types";

export type Subject = "files" | "record";

const LONGEST_SUMMARY = 1000;
const LONGEST_IN_A_SENTENCE = 48;
/** Of all the files' texts in one record. A script can change thousands of files, and the record is kept. */
const KEPT_CHARACTERS = 100_000;

/** A field's name is often all that marks its value as a secret. */
function maskField(name: string, value: string): string {
  const pair = JSON.stringify({ [name]: value });
  return maskText(pair) === pair ? maskText(value) : "⟨masked⟩";
}

function maskSide(subject: Subject, name: string, side: Side): Side {
  if (!side) return null;
  const summary = subject === "record" ? maskField(name, side.summary) : maskText(side.summary);
  // Masking cannot know every place where a config holds a key.
  const text = /(^|\/)config\.yaml$/.test(name) ? undefined : side.text;
  return { summary: oneLine(summary, LONGEST_SUMMARY), text: text && makeVisible(maskFile(name, text)) };
}

const rankOf = ({ now, isGit }: Difference): number => (now !== undefined ? 0 : isGit ? 2 : 1);

/** Makes a target's account fit to keep and to show: conflicts first, and git's own state last. */
export function maskDifferences(subject: Subject, { items, ...counts }: Differences): Differences {
  let room = KEPT_CHARACTERS;
  const masked = items
    .toSorted((a, b) => rankOf(a) - rankOf(b))
    .map(({ name, before, after, now, ...marks }): Difference => {
      const length = [before, after, now].reduce((sum, side) => sum + (side?.text?.length ?? 0), 0);
      const fits = length <= room;
      if (fits) room -= length;
      const mask = (side: Side): Side =>
        maskSide(subject, name, fits ? side : side && { summary: side.summary });
      return {
        ...marks,
        name: shownPath(name),
        before: mask(before),
        after: mask(after),
        now: now === undefined ? undefined : mask(now),
      };
    });
  return { items: masked, ...counts };
}

function shortName(subject: Subject, name: string): string {
  const last = subject === "files" ? name.split("/").findLast(Boolean) : name;
  return oneLine(last ?? name, LONGEST_IN_A_SENTENCE);
}

function andMore(count: number): string {
  return count > 0 ? `, and ${groupDigits(count)} more` : "";
}

/** What one click would do, and what it would leave, from masked differences. */
export function describeUndo(subject: Subject, differences: Differences): string {
  const byTick = countByTick(differences);
  if (byTick > 0 && isOnlyByTick(differences))
    return `Undo takes back only what is ticked, since ${byTick === 1 ? "its change" : `its ${countOf(byTick, "change")}`} may be someone else's.`;
  const stays = byTick > 0 ? ` ${countOf(byTick, "other change")} will stay unless ticked.` : "";
  const byClick = differences.items.filter(({ needsTick }) => !needsTick);
  const [first] = byClick;
  if (!first)
    return `Undo ${byTick > 0 ? "brings back what was deleted" : "puts things back as they were"}.${stays}`;
  const name = first.isGit ? "git's own state" : shortName(subject, first.name);
  let does = `restores ${name}`;
  if (!first.before) does = `removes ${name}`;
  else if (!first.after) does = `brings back ${name}`;
  else if (subject === "record")
    does = `sets ${name} back to ${oneLine(first.before.summary, LONGEST_IN_A_SENTENCE)}`;
  // Folders that need a tick and are not listed are in no count, so the total could overstate what comes back.
  const count = byTick > 0 ? Math.max(byClick.length, differences.files?.deleted ?? 0) : differences.total;
  return `Undo ${does}${andMore(count - 1)}.${stays}`;
}

/** What follows "because of". */
export function describeConflict(subject: Subject, { items: [first], conflicts }: Differences): string {
  return `a later change to ${first ? `${shortName(subject, first.name)}${andMore(conflicts - 1)}` : "something"}`;
}

export function describeLostWork({ files, first }: { files: number; first: string }): string {
  const name = shortName("files", shownPath(first));
  return `deleted older work that git does not have: ${name}${andMore(files - 1)}.`;
}
