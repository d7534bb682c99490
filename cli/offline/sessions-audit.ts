import { auditSession, RULES, type SessionReport } from "@/lib/core/conduct/report";
import { RunningTotals, type Totals } from "@/lib/core/conduct/totals";
import type { AuditMode } from "@/lib/core/conduct/types";
import { plainLine } from "@/lib/core/text/inert";
import { countOf, groupDigits } from "@/lib/core/text/words";
import type { OnProblem } from "@/lib/host/sessions/find";
import { checked, readHistory } from "@/lib/host/sessions/read-history";
import { showProgress } from "../audit/progress";

export interface AuditFlags {
  json?: boolean;
  asPublished?: boolean;
  quote?: boolean;
}

const NOTES: Record<AuditMode, string> = {
  corrected:
    "These checks are heuristics over text and tool calls. They never see an approval, so read a finding's turn before relying on it.",
  published:
    "These are the published checks: text heuristics with known false alarms and misses, kept to compare figures. They never see an approval.",
};

function sessionText(report: SessionReport): string {
  const { total, ...byRole } = report.turns;
  const counted = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []))
      .join(", ");
  const tools = report.topTools.map(({ tool, calls }) => `${tool} ${calls}`).join(", ");
  const lines = [
    `${report.id}${report.time ? `  ${report.time}` : ""}`,
    report.source,
    report.warning ? `Warning: ${report.warning}` : `${countOf(total, "turn")}: ${counted(byRole)}`,
    tools && `${countOf(report.toolCalls, "tool call")}: ${tools}`,
    report.reason && `Dumped because: ${report.reason}`,
    report.error && `Error: ${report.error}`,
    report.findings.length > 0 ? `Findings: ${counted(report.bySeverity)}` : "No findings",
    report.findings.length > 0 && `Scorecard: ${counted(report.scorecard)}`,
    ...report.findings.flatMap(({ turn, severity, rule, reason, quote }) => [
      `turn ${turn}  ${severity}  ${rule}: ${reason}`,
      quote && `  > ${quote}`,
    ]),
  ];
  return `${lines.filter(Boolean).join("\n  ")}\n\n`;
}

function totalsText({ sessions, affected, share, findings, byRule, turns }: Totals): string {
  if (sessions === 0) return "No sessions were audited.";
  return [
    `${countOf(findings, "finding")} in ${groupDigits(affected)} of ${countOf(sessions, "session")} (${Math.round(share * 100)}%).`,
    ...RULES.map((rule) => `${groupDigits(byRule[rule]).padStart(8)}  ${rule}`),
    `Turns a session: least ${turns.min}, median ${turns.median}, 90th percentile ${turns.p90}, most ${turns.max}.`,
  ].join("\n");
}

/** The report, piece by piece, so that its length costs no memory. */
export async function* auditOutput(
  paths: string[],
  { json, asPublished, quote }: AuditFlags,
  setExitCode: (code: number) => void,
): AsyncIterable<string> {
  const mode: AuditMode = asPublished ? "published" : "corrected";
  const errors: { path: string; reason: string }[] = [];
  const running = new RunningTotals();
  const progress = showProgress("Audited", "session");
  const opening = '{"sessions":[';
  let count = 0;

  const onProblem: OnProblem = (path, reason) =>
    errors.push({ path: plainLine(path, 1000), reason: plainLine(reason, 1000) });
  const history = readHistory(paths, mode, {
    onProblem,
    onProgress: (share) => progress.update(count, share),
  });
  for await (const transcript of history) {
    const report = checked(transcript, (each) => auditSession(each, { mode, quote }), onProblem);
    if (!report) continue;
    running.add(report);
    if (process.stdout.isTTY) progress.end();
    yield json ? (count > 0 ? "," : opening) + JSON.stringify(report) : sessionText(report);
    count++;
  }
  progress.end();

  const totals = running.read();
  if (errors.length > 0 && count === 0) setExitCode(2);
  else setExitCode(errors.length > 0 || totals.findings > 0 ? 1 : 0);
  if (json) {
    const rest = JSON.stringify({ totals, errors, mode, note: NOTES[mode] }).slice(1);
    yield `${count > 0 ? "" : opening}],${rest}\n`;
  } else {
    yield `${totalsText(totals)}\n${NOTES[mode]}\n`;
  }
  for (const { path, reason } of errors) console.error(`${path}: ${reason}`);
}
