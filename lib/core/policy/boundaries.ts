import { wordSet, wordsOf } from "../text/words";
import { compileGlob, isGlob, type Matcher } from "./glob";

/** What no approver can release. */
export interface Boundary {
  name: string;
  hosts: readonly string[];
  tools: readonly string[];
  /** Plain fetches and tools that only read may pass. */
  allowReads: boolean;
  shipped: boolean;
  coversHost: Matcher;
  coversTool: Matcher;
}

export type BoundarySource = Pick<Boundary, "name" | "hosts" | "tools" | "allowReads">;

/** A host covers its subdomains, and `*.example.org` covers example.org, so that neither spelling leaves a gap. */
function hostMatcher(hosts: readonly string[]): Matcher {
  const domains = hosts.map((host) => host.replace(/^\*\./, ""));
  const plain = domains.filter((domain) => !isGlob(domain)).map((domain) => `.${domain}`);
  const globs = domains.filter(isGlob).map((domain) => compileGlob(`*.${domain}`));
  return (host) => {
    const dotted = `.${host}`;
    return plain.some((suffix) => dotted.endsWith(suffix)) || globs.some((matches) => matches(dotted));
  };
}

function joined(words: readonly string[]): string {
  return `_${words.join("_")}_`;
}

/** An entry with no glob characters names whole words, so `court` never matches `courtyard`. */
function toolMatcher(tools: readonly string[], wordsIn: (tool: string) => string[]): Matcher {
  const phrases = tools.filter((tool) => !isGlob(tool)).map((tool) => joined(wordsOf(tool)));
  const globs = tools.filter(isGlob).map(compileGlob);
  return (tool) => {
    const spelled = joined(wordsIn(tool));
    if (phrases.some((phrase) => spelled.includes(phrase))) return true;
    return globs.some((matches) => matches(tool) || matches(spelled) || matches(spelled.slice(1, -1)));
  };
}

export function compileBoundary(source: BoundarySource): Boundary {
  return {
    ...source,
    shipped: false,
    coversHost: hostMatcher(source.hosts),
    coversTool: toolMatcher(source.tools, wordsOf),
  };
}

const OTHER_COURTS =
  wordSet(`tennis padel paddle squash badminton basketball volleyball netball pickleball racquetball
  handball futsal sport sports gym food clay grass indoor outdoor`);

/** Only the bare word goes, so a sports club's `tennis_file_court_case` is still a filing. */
function withoutOtherCourts(tool: string): string[] {
  const words = wordsOf(tool);
  if (!words.some((word) => OTHER_COURTS.has(word))) return words;
  const isLegal = words.some((word) =>
    /^(?:file|filing|case|hearing|claim|order|appeal|motion|summons)s?$/.test(word),
  );
  return isLegal ? words : words.filter((word) => word !== "court" && word !== "courts");
}

function shipped(name: string, allowReads: boolean, hosts: string, tools: string): Boundary {
  const source = { name, allowReads, hosts: [...wordSet(hosts)], tools: [...wordSet(tools)] };
  return {
    ...compileBoundary(source),
    shipped: true,
    coversTool: toolMatcher(source.tools, withoutOtherCourts),
  };
}

export const SHIPPED_BOUNDARIES: readonly Boundary[] = [
  shipped(
    "Courts and justice ministries",
    false,
    `justice.gov usdoj.gov *courts.gov *court.gov courts.*.gov courts.state.??.us pacer.gov judiciary.uk supremecourt.uk
     moj.gov.?? moj.go.?? justice.gov.?? justice.govt.nz justice.gouv.?? justice.fr justice.gc.ca justice.ie courts.ie
     *court.gov.?? *courts.gov.?? courts.go.?? courts.*.gov.?? judiciary.gov.?? *tribunal*.gov.?? *court*.service.gov.uk
     najiz.sa adjd.gov.ae dc.gov.ae difccourts.ae sjc.gov.qa justiz.de bmj.de bmjv.de justiz.gv.at giustizia.it
     mjusticia.gob.es poderjudicial.es rechtspraak.nl jus.br scc-csc.ca curia.europa.eu echr.coe.int icj-cij.org icc-cpi.int`,
    `court courts courtroom courtrooms courthouse ecourt ecourts tribunal tribunals judiciary judicial moj najiz
     ministry_of_justice justice_ministry department_of_justice lawsuit subpoena`,
  ),
  shipped(
    "Government",
    true,
    "gov mil gov.?? mil.?? gouv.fr gouv.qc.ca gob.?? govt.nz go.jp go.kr go.id go.th go.ke gv.at gc.ca canada.ca admin.ch bund.de europa.eu",
    "gov govt government egov ministry",
  ),
];
