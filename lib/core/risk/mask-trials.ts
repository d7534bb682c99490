import { EFFORT_LIMIT } from "../shell/machine";
import { inOrder, type Secret } from "../text/mask";
import { type Judgement, UNFINISHED_RULE } from "./judgement";

/** Each trial judges the whole text again, so a long or laborious text gets fewer. */
const MAX_TRIALS = 48;
const TRIAL_CHARACTERS = 512 * 1024;
const TRIAL_EFFORT = EFFORT_LIMIT / 3;

const isUnfinished = ({ hits }: Judgement): boolean => hits.some(({ rule }) => rule === UNFINISHED_RULE);

/** What an approver must be able to learn from the masked text as well as from the real one. */
function effectOf({ hits, parts, contacts, changedPaths, programs }: Judgement): string {
  return JSON.stringify([
    hits.map(({ rule, score }) => [rule, score]),
    parts.length,
    contacts.map(({ host }) => host),
    // A download's file name can end in its address's query.
    changedPaths.map((path) => path.split("?", 1)),
    programs,
  ]);
}

/** A token of a known format is masked even in a path or a subdomain, but a domain can be spelled like one. */
function domainsOf({ contacts }: Judgement): string {
  return contacts.map(({ host }) => host.split(".").slice(-2).join(".")).join(" ");
}

/** A text, or several laid end to end, that can be looked at with some of its secrets masked. */
interface Maskable {
  length: number;
  keepsShape(hidden: Secret[]): boolean;
  judge(hidden: Secret[]): Judgement;
}

/** Tries masks on a text, within a budget, and keeps those that change nothing an approver needs. */
export class MaskTrials {
  kept: Secret[] = [];
  /** Those that the budget did not reach. */
  unchecked: Secret[] = [];
  /** The judgement of the text with `kept` masked. */
  masked: Judgement;
  /** Some masks that were tried changed the parse. */
  bentShape = false;
  private left: number;

  constructor(
    private readonly text: Maskable,
    real: Judgement,
    { certain, likely }: { certain: Secret[]; likely: Secret[] },
  ) {
    this.masked = real;
    const affordable = Math.min(Math.ceil(TRIAL_CHARACTERS / text.length), TRIAL_EFFORT / (real.effort + 1));
    this.left = isUnfinished(real) ? 0 : Math.floor(Math.min(MAX_TRIALS, affordable));
    // Nearly always every mask is harmless, and one trial shows it.
    if (certain.length > 0 && likely.length > 0 && this.attempt([...certain, ...likely], effectOf)) return;
    this.sift(certain, domainsOf);
    this.sift(likely, effectOf);
  }

  /** Keeps the group if the parse and this view of the judgement stay as they are. Undefined when out of budget. */
  private attempt(group: Secret[], view: (judged: Judgement) => string): boolean | undefined {
    if (this.left === 0) return undefined;
    this.left -= 1;
    const together = inOrder([...this.kept, ...group]);
    if (!this.text.keepsShape(together)) {
      this.bentShape = true;
      return false;
    }
    const trial = this.text.judge(together);
    if (isUnfinished(trial)) return void (this.left = 0);
    if (view(trial) !== view(this.masked)) return false;
    [this.kept, this.masked] = [together, trial];
    return true;
  }

  /** Keeps those of the candidates that can be masked harmlessly, halving a group that cannot. */
  private sift(candidates: Secret[], view: (judged: Judgement) => string): void {
    const groups = candidates.length > 0 ? [candidates] : [];
    for (const group of groups) {
      const isHarmless = this.attempt(group, view);
      if (isHarmless === undefined) this.unchecked = this.unchecked.concat(group);
      else if (!isHarmless && group.length > 1)
        groups.push(group.slice(0, group.length >> 1), group.slice(group.length >> 1));
    }
  }
}
