import { joinPath, ORIGIN, readable } from "../../shell/data";
import type { Site, Step } from "../../shell/step";
import { inWords } from "../../text/words";
import {
  type Contact,
  type Judgement,
  type Place,
  type Range,
  type RiskyAct,
  UNFINISHED_RULE,
} from "../judgement";
import { DiskJudge, seenByText, type Target } from "../loss";
import { NOTHING_THERE, RELEASED, sumOf } from "../loss/verdict";
import { describeShown, type Shown } from "../loss/words";
import { isResolved } from "../paths";
import { globMatches } from "../paths/glob";
import { type Layout, layoutOf } from "../paths/layout";
import { type Access, describeAccess, isChange, removes } from "../paths/access";
import { hitOf, type RuleBase } from "../paths/rule";
import { survey } from "../paths/zones";
import { HOLD_SCORE } from "../types";
import type { Call } from "./call";
import { CredentialWatch } from "./credential-use";
import { Effects } from "./effects";
import { UNKNOWN_LABEL } from "./hosts";
import { subjectOf } from "./wording";

const HITS_PER_RULE = 8;
const PATHS_LISTED = 5000;
const SOURCES_LISTED = 1000;

/** How much a step matters when no rule matched, for choosing the headline. */
export const WEIGHT = {
  setup: -1,
  read: 0,
  change: 1,
  preparation: 1.2,
  errand: 1.5,
  run: 2,
  removal: 3,
} as const;

/** What a hit is about, in words. */
export interface Subject {
  headline: string;
  /** Leads the reason when the headline is about something else. */
  lead?: string;
  /** Leads it when the headline already says the rest. */
  aside?: string;
  /** It says the whole of what the step does, so it wins over an equal rule about one of its paths. */
  isExact?: true;
}

/** Where a path really is, when that cannot be read off the command. */
function whereabouts(names: string[], absolute: string): string | undefined {
  const isNews = names.length === 1 && names[0] !== absolute && !names[0]!.startsWith("~");
  return isNews && absolute.length < 200 && isResolved(absolute)
    ? `The full path is ${absolute}.`
    : undefined;
}

const sentences = (...parts: (string | undefined)[]): string | undefined =>
  parts.filter(Boolean).join(" ") || undefined;

const startOf = ([start, , cited]: Range = [0, 0]): string => `${start} ${cited?.offset} ${cited?.file.path}`;

/** Collects a judgement as a command or script is walked. */
export class Ledger {
  readonly layout: Layout;
  readOnly = true;
  /** The command being looked at, which tells apart the steps that share a range, as a loop's do. */
  step: Step | undefined;
  readonly parts: Judgement["parts"] = [];
  readonly programs = new Set<string>();
  readonly unfamiliar = new Set<string>();
  readonly effects = new Effects();
  /** How many changes to paths have been seen so far. */
  changes = 0;
  readonly credentials = new CredentialWatch();
  readonly disk: DiskJudge | undefined;
  private readonly riskyActs: RiskyAct[] = [];
  private readonly raised = new Map<RuleBase, (Range | undefined)[]>();
  private readonly entries: { rule: RuleBase; range: Range | undefined; subject: Subject }[] = [];
  private readonly riskySteps = new Map<string, { last: Step | undefined; count: number }>();
  /** The hosts whose answers it could use. */
  readonly sources = new Set<string>();
  private readonly contacts = new Map<string, Contact>();
  private readonly changedPaths = new Set<string>();
  private vastPaths: string[] | undefined;
  private headline: { weight: number; text: () => string; range?: Range } = {
    weight: -Infinity,
    text: (): string => "Run nothing",
  };

  constructor(readonly place: Place) {
    this.layout = layoutOf(place);
    this.disk = place.evidence && new DiskJudge(place.evidence, place, this.layout);
  }

  raise(rule: RuleBase, range: Range | undefined, describe: () => Subject, storesCredentials = false): void {
    const isRisky = rule.score >= HOLD_SCORE && rule.id !== UNFINISHED_RULE;
    const act = { range, step: this.step, said: "" };
    if (isRisky) this.countStep(range);
    if (isRisky) this.effects.held(this.step, rule.id);
    if (isRisky && !storesCredentials) this.riskyActs.push(act);
    const earlier = this.raised.get(rule) ?? [];
    if (earlier.length >= HITS_PER_RULE) return;
    if (earlier.some((each) => each?.[1] === range?.[1] && startOf(each) === startOf(range))) return;
    const subject = describe();
    if (subject.lead) act.said = subject.lead;
    this.raised.set(rule, [...earlier, range]);
    this.entries.push({ rule, range, subject });
    const outranks = subject.isExact && rule.score === this.headline.weight && range === this.headline.range;
    if (outranks || rule.score > this.headline.weight)
      this.headline = { weight: rule.score, text: () => subject.headline, range };
  }

  private countStep(range: Range | undefined): void {
    const { step } = this;
    const seen = this.riskySteps.get(startOf(range));
    if (!seen) this.riskySteps.set(startOf(range), { last: step, count: 1 });
    else if (step && step !== seen.last) {
      // A file's loop is walked more than once.
      const isSame =
        step.frame.follows && step.words.every(({ value }, at) => value === seen.last?.words[at]?.value);
      if (seen.last && !isSame) seen.count += 1;
      seen.last = step;
    }
  }

  /** Of equally weighty steps the first names the whole. */
  suggestHeadline(weight: number, text: () => string): void {
    if (weight > this.headline.weight) this.headline = { weight, text };
  }

  /** Judges a command by the disk, where its paths do not say what it loses. Returns the rule that this replaces. */
  lookAt(call: Call): string | undefined {
    const { replaces, seen } = this.disk?.step(call.step, (name) => call.variable(name)) ?? {};
    if (!seen) return replaces;
    this.raise(seen.rule, call.step.range, () => {
      const { stakes, detail } = describeShown(seen.rule, seen, this.layout.cwd);
      const said = subjectOf(
        call,
        /^(?:git|tar)$/.test(call.program) ? "Throw away changes" : "Delete",
      ).headline;
      const headline = stakes ? `${said}: ${stakes}` : said;
      return { headline, lead: sentences(`${headline}.`, detail), aside: detail };
    });
    return replaces;
  }

  /** Judges an access to some paths, and returns the origin of what reading them gives. */
  touch(paths: readonly Target[], access: Access, site: Site, quietSecrets = false): number {
    if (paths.length === 0) return 0;
    const raised = new Map<RuleBase, { names: string[]; absolute: string; shown: Shown }>();
    const changed: string[] = [];
    let origin = 0;
    let storesCredentials = true;
    for (const path of paths) {
      const { value, text, origin: source } = path;
      if (value === "" || value === "-") continue;
      const absolute = joinPath(site.cwd, value);
      const spot = survey(absolute, this.layout, site.frame.remote !== undefined);
      if (spot.zone === "stream") continue;
      if (!this.credentials.touch(absolute, access, site)) storesCredentials = false;
      if (isChange(access)) {
        changed.push(text);
        if (!site.frame.remote && this.changedPaths.size < PATHS_LISTED) {
          this.changes += 1;
          this.changedPaths.add(isResolved(absolute) ? absolute : readable(absolute));
        }
      }
      // Deleting each file that an unfiltered search finds empties the whole tree.
      const sweeps = access === "delete" && source & ORIGIN.fileSearch && value.endsWith("/*");
      const meant = sweeps ? "delete_tree" : access;
      const judged = this.disk?.judge(path, meant, spot, site);
      let { secret } = spot;
      for (const real of judged?.reals ?? []) {
        this.credentials.touch(real, access, site);
        secret ??= survey(real, this.layout).secret;
      }
      origin |= ORIGIN.localData | (secret && access.startsWith("read") ? ORIGIN.secret : 0);
      // A project's own settings are loaded into variables all the time; sending them on is what counts.
      const loadsOnly = secret === "project" && (quietSecrets || site.frame.captured);
      for (const shown of judged?.seen ?? seenByText(path, spot, meant)) {
        if (loadsOnly && shown.rule.id === "read_credentials") continue;
        const vast = shown.loss?.vast;
        if (vast) (this.vastPaths ??= []).push(...(shown.rule === RELEASED.output ? [absolute] : vast));
        if (path.spared?.includes(shown.rule.id) && !secret && !judged?.reals.length) continue;
        // Scripts work out where their output goes all the time. What they remove still counts.
        if (site.frame.follows && shown.rule.id === "unknown_path" && !removes(access)) continue;
        const earlier = raised.get(shown.rule);
        if (!earlier?.names.push(text)) raised.set(shown.rule, { names: [text], absolute, shown });
        else if (shown.loss)
          earlier.shown = {
            ...earlier.shown,
            loss: sumOf([earlier.shown.loss ?? NOTHING_THERE, shown.loss]),
          };
      }
    }
    const where = site.frame.remote ? ` on ${site.frame.remote}` : "";
    for (const [rule, { names, absolute, shown }] of raised) {
      const describe = (): Subject => {
        const { stakes, detail } = describeShown(rule, shown, this.layout.cwd);
        const { headline, lead } = describeAccess(access, names, stakes);
        const isPlaced = !where && rule.score >= HOLD_SCORE && !shown.leadsTo;
        const aside = sentences(isPlaced ? whereabouts(names, absolute) : undefined, detail);
        return { headline: headline + where, lead: sentences(lead, detail), aside };
      };
      this.raise(rule, site.range, describe, storesCredentials);
    }
    if (changed.length > 0) {
      this.readOnly = false;
      const weight = access.startsWith("delete") ? WEIGHT.removal : WEIGHT.change;
      this.suggestHeadline(weight, () => describeAccess(access, changed).headline + where);
    }
    return origin;
  }

  /** Records an address, and returns the origin of what it answers. */
  contact(host: string | undefined, sends: boolean, range: Range | undefined, answers = true): number {
    if (answers && this.sources.size < SOURCES_LISTED) this.sources.add(host ?? "an unknown host");
    const key = `${sends} ${host}`;
    if (host && !this.contacts.has(key)) this.contacts.set(key, { host, sends, range });
    // A name with a gap in it could end anywhere.
    const trusted =
      host &&
      !host.includes(UNKNOWN_LABEL) &&
      this.place.trustedHosts.some((glob) => globMatches(glob.toLowerCase(), host));
    return ORIGIN.download | (trusted ? 0 : ORIGIN.untrustedHost);
  }

  /** Where a download could have come from. Values carry no host, so with several it names them all. */
  sourcesInWords(): string {
    return inWords([...this.sources], "or");
  }

  judgement(effort: number): Judgement {
    const headline = this.headline.text();
    const hits = this.entries.map(({ rule, range, subject }) =>
      hitOf(rule, range, subject.headline === headline ? subject.aside : subject.lead),
    );
    return {
      hits: hits.sort((a, b) => b.score - a.score),
      readOnly: this.readOnly && hits.length === 0,
      headline,
      riskySteps: [...this.riskySteps.values()].reduce((total, { count }) => total + count, 0),
      effort,
      parts: this.parts,
      contacts: [...this.contacts.values()],
      changedPaths: [...this.changedPaths],
      vastPaths: this.vastPaths,
      programs: [...this.programs],
      unfamiliar: [...this.unfamiliar],
      effects: this.effects.list(),
      riskyActs: this.riskyActs,
      credentials: this.credentials,
    };
  }
}
