import { type Finding, SEVERITIES, type Severity } from "../risk/types";
import { type Candidate, scanChanges } from "../scan";
import { isGrave } from "../staged/report";
import { decodeTextFile } from "../text/decode";
import { plainLine } from "../text/inert";
import { maskText } from "../text/mask";
import { type Acceptance, type Accepts, fingerprinter } from "./baseline";
import { dependenciesIn, type Dependency } from "./dependencies";

export type FileFinding = Finding & { path: string; severity: Severity };

export type AcceptedFinding = FileFinding & Acceptance;

/** A file's content, or the finding that says why it was not read. Paths are relative, with slashes. */
export type ScannedEntry = { path: string } & (
  | { content: Uint8Array }
  | { unread: Omit<FileFinding, "path"> }
);

/** Every text in it is masked and inert. */
export interface SkillScan {
  skills: number;
  files: number;
  findings: FileFinding[];
  /** Those that the baseline took out of `findings`. */
  accepted: AcceptedFinding[];
  dependencies: Dependency[];
}

const UNLISTED = {
  rule: "dependencies_unreadable",
  severity: "medium",
  reason: "Its declarations do not parse, so what it depends on is missing from the list.",
} as const;

/** Judges each file as if it were newly written, one at a time. The worst findings come first. */
export function scanSkills(
  entries: Iterable<ScannedEntry>,
  allowsHost?: (host: string) => boolean,
  accepts?: Accepts,
): SkillScan {
  const scan: SkillScan = { skills: 0, files: 0, findings: [], accepted: [], dependencies: [] };
  for (const entry of entries) {
    const path = maskText(entry.path).replace(/[\n\t]/g, " ");
    if ("unread" in entry) {
      scan.findings.push({ ...entry.unread, path });
      continue;
    }
    scan.files++;
    if (/(?:^|\/)SKILL\.md$/.test(path)) scan.skills++;
    const fingerprintOf = fingerprinter(entry.path, entry.content);
    const isOpen = (candidate: Candidate): boolean => {
      if (!accepts || !isGrave(candidate)) return true;
      const { rule, severity = "low", reason, line } = candidate;
      const acceptance = accepts({ rule, path, fingerprint: fingerprintOf(candidate) });
      if (acceptance) scan.accepted.push({ ...acceptance, severity, reason: plainLine(reason, 500), line });
      return !acceptance;
    };
    for (const finding of scanChanges(
      [{ path: entry.path, before: null, after: entry.content }],
      allowsHost,
      isOpen,
    )) {
      scan.findings.push({ ...finding, severity: finding.severity ?? "low", path });
    }
    try {
      for (const each of dependenciesIn(path, () => decodeTextFile(entry.content)))
        scan.dependencies.push(each);
    } catch {
      scan.findings.push({ ...UNLISTED, path });
    }
  }
  scan.findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  return scan;
}
