// What is at stake, for a headline and for a finding.
import type { FileKind, Loss } from "../../evidence/loss";
import { countOf, groupDigits, inWords } from "../../text/words";
import { isWithin } from "../paths/glob";
import type { RuleBase } from "../paths/rule";
import { HOLD_SCORE } from "../types";
import { HELD, totalOf } from "./verdict";

const OWN: FileKind[] = ["built", "made", "changed"];
const WORST_FIRST: FileKind[] = ["database", "secret", "edited", "older", "committed"];
const UNITS = ["KB", "MB", "GB", "TB"];

/** Whether a headline already says how many files would be lost. */
export const countsFiles = (headline: string): boolean =>
  /(?::|loses) (?:at least )?[\d,]+ files?\b/.test(headline);

function sizeInWords(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), UNITS.length);
  if (power === 0) return countOf(bytes, "byte");
  const amount = bytes / 1000 ** power;
  return `${groupDigits(Number(amount.toFixed(amount < 10 ? 1 : 0)))} ${UNITS[power - 1]}`;
}

function shareInGit(loss: Loss, files: number): string {
  if (loss.inGit === files) return files === 1 ? "in git" : "all in git";
  if (loss.inGit > 0) return `${groupDigits(files - loss.inGit)} not in git`;
  if (loss.kinds.edited) return "not committed";
  return files === 1 ? "not in git" : "none in git";
}

/** As in "214 files, 38 MB, none in git". */
function stakesOf(loss: Loss): string | undefined {
  const [files, bytes] = [totalOf(loss, "files"), totalOf(loss, "bytes")];
  if (files === 0) return undefined;
  if (loss.isPartial) return `at least ${countOf(files, "file")}`;
  return [countOf(files, "file"), bytes > 0 && sizeInWords(bytes), shareInGit(loss, files)]
    .filter(Boolean)
    .join(", ");
}

function whyLittleIsLost(loss: Loss): string | undefined {
  const { kinds, is } = loss;
  const [own, older] = [totalOf(loss, "files", OWN), totalOf(loss, "files", ["older"])];
  const parts = [
    kinds.output && "caches, dependencies or build output",
    kinds.committed && "what git has as it is",
    older > 0 &&
      (older === 1 ? "an older file that it names" : `${groupDigits(older)} older files that it names`),
    own > 0 && `what this session ${kinds.changed ? "made or changed" : "made"}: ${countOf(own, "file")}`,
  ].flatMap((part) => part || []);
  if (parts.length > 0) return `Only ${inWords(parts)}.`;
  if (is === "absent") return "Nothing is there.";
  return is === "link" ? "Only a link, and not what it points to." : undefined;
}

/** What the disk showed of one step. */
export interface Shown {
  loss?: Loss;
  /** The real path, where that is what met the rule. */
  leadsTo?: string;
  /** Finishes "It could not be read: …". */
  failed?: string;
}

/** `stakes` follows the headline, and `detail` comes before the rule's reason. */
export function describeShown(
  rule: RuleBase,
  { loss, leadsTo, failed }: Shown,
  cwd: string,
): { stakes?: string; detail?: string } {
  if (failed) return { detail: `It could not be looked at: ${failed}.` };
  const stakes = rule.score >= HOLD_SCORE && loss ? stakesOf(loss) : undefined;
  if (leadsTo || !loss) return { stakes, detail: leadsTo && `It leads to ${leadsTo}.` };
  if (rule.score < HOLD_SCORE || rule === HELD.noSnapshot) return { stakes, detail: whyLittleIsLost(loss) };
  const kinds: FileKind[] =
    rule === HELD.folder || rule === HELD.wildcard ? ["older", "committed"] : WORST_FIRST;
  const first = kinds.map((kind) => loss.kinds[kind]?.first).find(Boolean);
  const isNews = first && first.length < 200 && loss.is === "many";
  const name = isNews && (isWithin(first, cwd) ? first.slice(cwd.length + 1) : first);
  return { stakes, detail: name ? `It includes ${name}.` : undefined };
}
