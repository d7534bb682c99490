import { shellShape } from "../shell";
import { EFFORT_LIMIT } from "../shell/machine";
import { applyEdits, type Edit } from "../text/edits";
import { inOrder, maskEdits, type Secret } from "../text/mask";
import { judgeAfter, judgeCode } from "./code";
import { judgeShell } from "./commands";
import { type Hit, type Judgement, type Place, UNFINISHED_RULE } from "./judgement";
import { candidatesIn, secretValuesIn, unquotable } from "./script-secrets";
import type { Interpreter } from "./types";

export type Language = "shell" | "python" | "javascript";

/** A command or a program, judged as written and described without its secrets. */
export interface Script {
  text: string;
  language: Language;
  judgement: Judgement;
  /** What hides its secrets. */
  masks: Edit[];
  /** The values of its secrets, which nothing said about it may repeat. */
  secrets: string[];
}

/** Each trial judges the whole text again, so a long or laborious text gets fewer. */
const MAX_TRIALS = 48;
const TRIAL_CHARACTERS = 512 * 1024;
const TRIAL_EFFORT = EFFORT_LIMIT / 3;

const UNCHECKED_MASKS: Hit = {
  rule: UNFINISHED_RULE,
  reason: "Its secrets are masked, but it is too large to check that the masks hide nothing else.",
  score: 7,
};
const CANNOT_BE_SHOWN: Hit = {
  rule: "cannot_be_shown",
  reason: "Masking its secrets would hide part of its structure, so nobody can approve it. Split it up.",
  score: 10,
  floor: true,
};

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

/** Tries masks on a text, within a budget, and keeps those that change nothing an approver needs. */
class MaskTrials {
  kept: Secret[] = [];
  /** Those that the budget did not reach. */
  unchecked: Secret[] = [];
  /** The judgement of the text with `kept` masked. */
  masked: Judgement;
  /** Some masks that were tried changed the parse. */
  bentShape = false;
  private left: number;
  private shape: string | undefined;

  constructor(
    private readonly text: string,
    private readonly isShell: boolean,
    private readonly judge: (source: string) => Judgement,
    real: Judgement,
  ) {
    this.masked = real;
    const affordable = Math.min(Math.ceil(TRIAL_CHARACTERS / text.length), TRIAL_EFFORT / (real.effort + 1));
    this.left = isUnfinished(real) ? 0 : Math.floor(Math.min(MAX_TRIALS, affordable));
  }

  keepsShape(secrets: Secret[]): boolean {
    return !this.isShell || shellShape(this.hide(secrets)) === (this.shape ??= shellShape(this.text));
  }

  /** Keeps the group if the parse and this view of the judgement stay as they are. Undefined when out of budget. */
  attempt(group: Secret[], view: (judged: Judgement) => string): boolean | undefined {
    if (this.left === 0) return undefined;
    this.left -= 1;
    const together = inOrder([...this.kept, ...group]);
    if (!this.keepsShape(together)) {
      this.bentShape = true;
      return false;
    }
    const trial = this.judge(this.hide(together));
    if (isUnfinished(trial)) return void (this.left = 0);
    if (view(trial) !== view(this.masked)) return false;
    [this.kept, this.masked] = [together, trial];
    return true;
  }

  /** Keeps those of the candidates that can be masked harmlessly, halving a group that cannot. */
  sift(candidates: Secret[], view: (judged: Judgement) => string): void {
    const groups = candidates.length > 0 ? [candidates] : [];
    for (const group of groups) {
      const isHarmless = this.attempt(group, view);
      if (isHarmless === undefined) this.unchecked = this.unchecked.concat(group);
      else if (!isHarmless && group.length > 1)
        groups.push(group.slice(0, group.length >> 1), group.slice(group.length >> 1));
    }
  }

  private hide(secrets: Secret[]): string {
    return applyEdits(this.text, maskEdits(secrets));
  }
}

/** A reason can quote a secret away from the name that gave it away. The masked text's own reasons cannot. */
function retell(real: Judgement, masked: Judgement): Judgement {
  return {
    ...real,
    headline: masked.headline,
    hits: real.hits.map((hit, index) => {
      const twin = masked.hits[index];
      return { ...hit, reason: twin?.rule === hit.rule ? twin.reason : (hit.plainReason ?? hit.reason) };
    }),
    changedPaths: masked.changedPaths,
    programs: masked.programs,
    unfamiliar: masked.unfamiliar,
    effects: masked.effects,
  };
}

/** With no masked twin to borrow words from, nothing that came from the text is quoted. */
function retellUnchecked(real: Judgement, warning: Hit): Judgement {
  const hits = real.hits.map((hit) => ({ ...hit, reason: hit.plainReason ?? hit.reason }));
  return {
    ...real,
    headline: "Run something that is too large to check in full",
    hits: [...hits, warning],
    readOnly: false,
    changedPaths: [],
    programs: [],
    unfamiliar: [],
    effects: [],
  };
}

/**
 * Judges a script and chooses its masks. A mask stays only if the masked text parses and is judged as the real
 * one is, so a command, a path or a host cannot be hidden by dressing it as a secret. When there is too much to
 * check, the rest are masked all the same and the script is held.
 */
export function judgeScript(
  text: string,
  language: Language,
  place: Place,
  interpreter?: Interpreter,
): Script {
  const isShell = language === "shell";
  const judge = interpreter
    ? judgeAfter(interpreter, place)
    : (source: string): Judgement =>
        isShell ? judgeShell(source, place) : judgeCode(source, language, place);
  const judgement = judge(text);
  const { certain: known, likely, values } = candidatesIn(text, isShell, judgement);
  // A reason can quote a variable that an earlier script set.
  const inherited = interpreter?.earlier.flatMap(secretValuesIn) ?? [];
  if (values.length + inherited.length === 0) return { text, language, judgement, masks: [], secrets: [] };

  const secrets = unquotable([...values, ...inherited], judgement);
  const trials = new MaskTrials(text, isShell, judge, judgement);
  // Nearly always every mask is harmless, and one trial shows it.
  if (known.length === 0 || likely.length === 0 || !trials.attempt([...known, ...likely], effectOf)) {
    trials.sift(known, domainsOf);
    trials.sift(likely, effectOf);
  }

  const hidden = inOrder([...trials.kept, ...trials.unchecked]);
  const masks = maskEdits(hidden);
  if (trials.unchecked.length > 0) {
    const warning = trials.bentShape && !trials.keepsShape(hidden) ? CANNOT_BE_SHOWN : UNCHECKED_MASKS;
    return { text, language, judgement: retellUnchecked(judgement, warning), masks, secrets };
  }
  return { text, language, judgement: retell(judgement, trials.masked), masks, secrets };
}
