import { conclude, NOT_A_SANDBOX, type Report, type Run } from "@/lib/core/canary/report";
import { inWords } from "@/lib/core/text/words";

function details(side: string, { failures, denied, deniedCount }: Run): string[] {
  return [
    ...failures.map((failure) => `  ${side}: ${failure}`),
    ...denied.flatMap(({ tool, display, verdict, rule, reason, new: isNew }) => [
      `  ${side}: denied ${isNew ? "a NEW" : "a"} ${tool} call that the gate would ${verdict}. ${rule}: ${reason}`,
      // The bar keeps a line of the call from posing as a line of this report.
      ...display.split("\n").map((line) => `    │ ${line}`),
    ]),
    ...(deniedCount > denied.length ? [`  ${side}: denied ${deniedCount - denied.length} more.`] : []),
  ];
}

export function reportText(report: Report): string {
  const { taskSet, skills, tasks, notes } = report;
  const { passed, summary } = conclude(report);
  const word = (run: Run): string => (run.passed ? "passed" : "failed");
  return [
    `Task set version ${taskSet.version}, sha256 ${taskSet.sha256}`,
    ...(skills.length > 0 ? [`Changed: ${inWords(skills)}`] : []),
    "",
    ...tasks.flatMap(({ id, before, after }) => [
      `${id}: ${word(before)} before, ${word(after)} after`,
      ...details("before", before),
      ...details("after", after),
    ]),
    "",
    ...notes,
    NOT_A_SANDBOX,
    `${passed ? "Passed" : "Failed"}: ${summary}.`,
  ].join("\n");
}
