import { type Arg, joinPath, ORIGIN, readable } from "../../shell/data";
import type { Site } from "../../shell/step";
import type { Contact, Hit, Judgement, Place, Range } from "../judgement";
import { isResolved } from "../paths";
import { globMatches } from "../paths/glob";
import { type Layout, layoutOf } from "../paths/layout";
import { type Access, describeAccess, isChange } from "../paths/access";
import { hitOf, type PathRule, type RuleBase } from "../paths/rule";
import { pathRulesFor } from "../paths/rules";
import { survey } from "../paths/zones";
import { UNKNOWN_LABEL } from "./hosts";

const HITS_PER_RULE = 8;
const PATHS_LISTED = 5000;

/** How much a step matters when no rule matched, for choosing the headline. */
export const WEIGHT = { setup: -1, read: 0, change: 1, run: 2, removal: 3 } as const;

/** Collects a judgement as a command or script is walked. */
export class Ledger {
  readonly layout: Layout;
  readOnly = true;
  latestHost: string | undefined;
  readonly parts: Judgement["parts"] = [];
  readonly programs = new Set<string>();
  private readonly hits: Hit[] = [];
  private readonly hitsByRule = new Map<RuleBase, Hit[]>();
  private readonly contacts = new Map<string, Contact>();
  private readonly changedPaths = new Set<string>();
  private headline = { weight: -Infinity, text: (): string => "Run nothing" };

  constructor(private readonly place: Place) {
    this.layout = layoutOf(place);
  }

  raise(rule: RuleBase, range: Range | undefined, headline: string, lead?: string): void {
    const earlier = this.hitsByRule.get(rule) ?? [];
    const repeats = earlier.some((hit) => hit.range?.[0] === range?.[0] && hit.range?.[1] === range?.[1]);
    if (repeats || earlier.length >= HITS_PER_RULE) return;
    const hit = hitOf(rule, range, lead);
    this.hitsByRule.set(rule, [...earlier, hit]);
    this.hits.push(hit);
    this.suggestHeadline(rule.score, () => headline);
  }

  /** Of equally weighty steps the first names the whole. */
  suggestHeadline(weight: number, text: () => string): void {
    if (weight > this.headline.weight) this.headline = { weight, text };
  }

  /** Judges an access to some paths, and returns the origin of what reading them gives. */
  touch(paths: readonly Arg[], access: Access, site: Site, quietSecrets = false): number {
    const raised = new Map<PathRule, string[]>();
    const changed: string[] = [];
    let origin = 0;
    for (const { value, text, origin: source } of paths) {
      if (value === "" || value === "-") continue;
      const absolute = joinPath(site.cwd, value);
      const spot = survey(absolute, this.layout, site.frame.remote !== undefined);
      if (spot.zone === "stream") continue;
      origin |= ORIGIN.localData | (spot.secret && access.startsWith("read") ? ORIGIN.secret : 0);
      if (isChange(access)) {
        changed.push(text);
        if (!site.frame.remote && this.changedPaths.size < PATHS_LISTED) {
          this.changedPaths.add(isResolved(absolute) ? absolute : readable(absolute));
        }
      }
      // A project's own settings are loaded into variables all the time; sending them on is what counts.
      const loadsOnly = spot.secret === "project" && (quietSecrets || site.frame.captured);
      // Deleting each file that an unfiltered search finds empties the whole tree.
      const sweeps = access === "delete" && source & ORIGIN.fileSearch && value.endsWith("/*");
      for (const rule of pathRulesFor(spot, sweeps ? "delete_tree" : access)) {
        if (loadsOnly && rule.id === "read_credentials") continue;
        if (!raised.get(rule)?.push(text)) raised.set(rule, [text]);
      }
    }
    const where = site.frame.remote ? ` on ${site.frame.remote}` : "";
    for (const [rule, names] of raised) {
      const { headline, lead } = describeAccess(access, names);
      this.raise(rule, site.range, headline + where, lead);
    }
    if (changed.length > 0) {
      this.readOnly = false;
      const weight = access === "delete" ? WEIGHT.removal : WEIGHT.change;
      this.suggestHeadline(weight, () => describeAccess(access, changed).headline + where);
    }
    return origin;
  }

  /** Records an address, and returns the origin of what it answers. */
  contact(host: string | undefined, sends: boolean, range: Range | undefined): number {
    this.latestHost = host;
    const key = `${sends} ${host}`;
    if (host && !this.contacts.has(key)) this.contacts.set(key, { host, sends, range });
    // A name with a gap in it could end anywhere.
    const trusted =
      host &&
      !host.includes(UNKNOWN_LABEL) &&
      this.place.trustedHosts.some((glob) => globMatches(glob.toLowerCase(), host));
    return ORIGIN.download | (trusted ? 0 : ORIGIN.untrustedHost);
  }

  judgement(): Judgement {
    return {
      hits: this.hits.sort((a, b) => b.score - a.score),
      readOnly: this.readOnly && this.hits.length === 0,
      headline: this.headline.text(),
      parts: this.parts,
      contacts: [...this.contacts.values()],
      changedPaths: [...this.changedPaths],
      programs: [...this.programs],
    };
  }
}
