import { type Finding, SEVERITIES } from "../risk/types";
import type { FileChange } from "../staged/types";
import { plainLine } from "../text/inert";
import { countOf } from "../text/words";
import { additionsTo, type Located } from "./additions";
import { hostsIn, NEW_HOST } from "./hosts";
import { type Version, versionOf, wholeFileFindings } from "./whole-file";

export { isScript } from "./languages";

const HOST_NOT_ALLOWED = "host_not_allowed";
const MAX_FINDINGS = 100;
/** Of one rule in one file, so that a noisy rule cannot crowd the others out. */
const MAX_ALIKE = 10;

interface Change {
  path: string;
  before: Version | undefined;
  after: Version | undefined;
}

/** Its reason and subject are raw. */
export type Candidate = Finding & Pick<Located, "subject">;

function rank({ severity = "low" }: Finding): number {
  return SEVERITIES.indexOf(severity);
}

function candidatesOf({ path, before, after }: Change): Candidate[] {
  try {
    const added = after ? additionsTo(path, before?.text ?? "", after.text) : [];
    const located = added.sort((a, b) => a.line - b.line).map((sighting) => ({ ...sighting, path }));
    return [...wholeFileFindings(path, before, after), ...located];
  } catch {
    return [
      {
        rule: "not_scanned",
        severity: "high",
        reason: "The scan failed on this file. Read all of it.",
        path,
      },
    ];
  }
}

function isAboutHost({ rule }: Finding): boolean {
  return rule === NEW_HOST || rule === HOST_NOT_ALLOWED;
}

function onceEachLine(candidates: Candidate[]): Candidate[] {
  const told = new Set<string>();
  return candidates.filter((each) => {
    const key = [each.rule, isAboutHost(each) ? each.subject : each.reason, each.path, each.line].join("\n");
    return !told.has(key) && told.add(key);
  });
}

/** A host is new once, and not at all if a file of the change already had its address. */
function onceEachHost(candidates: Candidate[], changes: Change[]): Candidate[] {
  const hasHosts = candidates.some(isAboutHost);
  const oldHosts = hasHosts ? changes.flatMap(({ before }) => [...hostsIn(before?.text ?? "")]) : [];
  const told = new Set(oldHosts.map(({ host }) => host));
  return candidates.filter(
    (each) => !isAboutHost(each) || (!told.has(each.subject!) && told.add(each.subject!)),
  );
}

/** With a list, a host is either on it and needs no mention, or is not and fails the scan. */
function againstList(candidates: Candidate[], allowsHost: (host: string) => boolean): Candidate[] {
  return candidates.flatMap((candidate): Candidate[] => {
    const { rule, subject = "" } = candidate;
    if (rule !== NEW_HOST) return [candidate];
    if (allowsHost(subject)) return [];
    const reason = `${candidate.reason} It is not on the host allowlist.`;
    return [{ ...candidate, rule: HOST_NOT_ALLOWED, severity: "high", reason }];
  });
}

function capped(candidates: Candidate[]): Finding[] {
  const counts = new Map<string, number>();
  const shown: Finding[] = [];
  const left: Finding[] = [];
  for (const { rule, severity, reason, path, line } of candidates) {
    const alike = (counts.get(`${rule} ${path}`) ?? 0) + 1;
    counts.set(`${rule} ${path}`, alike);
    if (alike > MAX_ALIKE || shown.length === MAX_FINDINGS) left.push({ rule, severity, reason, path });
    else shown.push({ rule, severity, reason: plainLine(reason, 500), path, ...(line && { line }) });
  }
  const [worst] = left;
  if (!worst) return shown;
  const reason = `${countOf(left.length, "further finding")}, none worse than those above.`;
  const more = { rule: "more_findings", severity: worst.severity, reason, path: worst.path };
  return [...shown, more].sort((a, b) => rank(a) - rank(b));
}

/**
 * What a reviewer should know about what these changes add, the worst first. It runs nothing and never throws.
 * Reasons are masked and inert. `path` is the change's own, so it is raw, and `line` is in the after file.
 * `isOpen` can take findings out before any is folded into another, so that none hides behind one that it took.
 */
export function scanChanges(
  files: FileChange<Uint8Array>[],
  allowsHost?: (host: string) => boolean,
  isOpen: (candidate: Candidate) => boolean = () => true,
): Finding[] {
  const changes = files.map(({ path, before, after }) => ({
    path,
    before: before ? versionOf(before) : undefined,
    after: after ? versionOf(after) : undefined,
  }));
  const candidates = changes.flatMap(candidatesOf).sort((a, b) => rank(a) - rank(b));
  const judged = allowsHost
    ? againstList(candidates, allowsHost).sort((a, b) => rank(a) - rank(b))
    : candidates;
  return capped(onceEachHost(onceEachLine(judged).filter(isOpen), changes));
}
