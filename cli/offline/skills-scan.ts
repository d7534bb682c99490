import fs from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { entriesOf, hostAllowlist } from "@/lib/core/skills/allowlist";
import { type Acceptance, Baseline, parseBaseline, toBaseline } from "@/lib/core/skills/baseline";
import { toCycloneDx } from "@/lib/core/skills/cyclonedx";
import { toSarif } from "@/lib/core/skills/sarif";
import { type ScannedEntry, scanSkills, type SkillScan } from "@/lib/core/skills/scan";
import { isGrave } from "@/lib/core/staged/report";
import { decodeTextFile } from "@/lib/core/text/decode";
import { countOf } from "@/lib/core/text/words";
import { readFolder } from "@/lib/host/skills/read-folder";
import { version } from "@/package.json";
import { showProgress } from "../audit/progress";
import { causeOf } from "../terminal";
import { severityCounts } from "./severity-counts";

export interface ScanFlags {
  allowHost?: string[];
  allowHosts?: string;
  baseline?: string;
  updateBaseline?: boolean;
  sarif?: string;
  sbom?: string;
  json?: boolean;
}

function readAs<T>(what: string, file: string, parse: (text: string) => T): T {
  try {
    return parse(decodeTextFile(fs.readFileSync(file)));
  } catch (error) {
    throw new Error(`The ${what} ${file} cannot be read: ${causeOf(error)}`, { cause: error });
  }
}

function* withProgress(entries: Iterable<ScannedEntry>): Iterable<ScannedEntry> {
  const progress = showProgress("Scanned", "file");
  let count = 0;
  for (const entry of entries) {
    yield entry;
    progress.update(++count, NaN);
  }
  progress.end();
}

function save(file: string, document: object): void {
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, `${JSON.stringify(document, null, 2)}\n`);
}

/** Code hosts match SARIF's paths against the repository's, and CI runs in its root. */
function fromRepository(folder: string): string {
  const steps = relative(process.cwd(), folder).split(sep);
  return steps[0] === ".." ? "" : steps.join("/");
}

function scanText({ skills, files, findings, dependencies }: SkillScan): string {
  return [
    ...findings.map(
      ({ path, line, severity, rule, reason }) =>
        `${path}${line ? `:${line}` : ""}  ${severity}  ${rule}: ${reason}`,
    ),
    `Scanned ${countOf(files, "file")} in ${countOf(skills, "skill")}, with ${countOf(dependencies.length, "dependency declaration")}.`,
    findings.length > 0 ? `Findings: ${severityCounts(findings)}.` : "No findings.",
  ].join("\n");
}

function baselineText({ accepted }: SkillScan, { used, size }: Baseline, isUpdated: boolean): string {
  const total = `The baseline accepts ${countOf(accepted.length, "finding")}`;
  if (isUpdated) return `${total}: ${accepted.length - used} added and ${size - used} dropped.`;
  return used === size ? `${total}.` : `${total}, and lists ${size - used} that changed or went.`;
}

function readBaseline(file: string, mayBeNew: boolean): Acceptance[] {
  if (mayBeNew && !fs.existsSync(file)) return [];
  return readAs("baseline", file, parseBaseline);
}

/** The scan's own files quote its findings, and would be found again if they are kept in the folder. */
function* withoutOwnFiles(folder: string, { baseline, sarif, sbom }: ScanFlags): Iterable<ScannedEntry> {
  const own = [baseline, sarif, sbom].flatMap((file) => (file ? resolve(file) : []));
  for (const entry of readFolder(folder)) if (!own.includes(resolve(folder, entry.path))) yield entry;
}

export function scanFolder(folder: string, flags: ScanFlags): { output: string; passed: boolean } {
  const { allowHost, allowHosts, baseline, updateBaseline = false } = flags;
  if (updateBaseline && !baseline) throw new Error("--update-baseline needs --baseline FILE.");
  const listed = allowHosts === undefined ? undefined : readAs("host allowlist", allowHosts, entriesOf);
  const hosts = listed ? [...(allowHost ?? []), ...listed] : allowHost;
  const reviewed = baseline === undefined ? undefined : new Baseline(readBaseline(baseline, updateBaseline));
  const scan = scanSkills(
    withProgress(withoutOwnFiles(folder, flags)),
    hosts && hostAllowlist(hosts),
    reviewed && ((finding) => reviewed.take(finding) ?? (updateBaseline ? finding : undefined)),
  );
  if (updateBaseline) save(baseline!, toBaseline(scan.accepted));
  if (flags.sarif)
    save(flags.sarif, toSarif([...scan.findings, ...scan.accepted], fromRepository(folder), version));
  if (flags.sbom) save(flags.sbom, toCycloneDx(scan.dependencies, version));
  const passed = !scan.findings.some(isGrave);
  if (flags.json) return { output: JSON.stringify(scan), passed };
  const lines = [scanText(scan), ...(reviewed ? [baselineText(scan, reviewed, updateBaseline)] : [])];
  const failing = countOf(scan.findings.filter(isGrave).length, "critical or high finding");
  return { output: [...lines, passed ? "Passed." : `Failed on ${failing}.`].join("\n"), passed };
}
