import { bySeverity } from "@/lib/core/hermes/allowlist";
import type { Severity } from "@/lib/core/risk/types";
import { makeVisible } from "@/lib/core/text/escape";
import { countOf } from "@/lib/core/text/words";
import { inertLine } from "../terminal";
import { ENTRY_RULE, type ProfileReview } from "./review-home";
import { severityCounts } from "./severity-counts";

const INDENT = " ".repeat(12);

/** `settings` is the first profile's. The two lists run across all of them. */
export function reviewJson(profiles: ProfileReview[]): string {
  const across = <T>(items: (profile: ProfileReview) => T[]): T[] =>
    profiles.flatMap((profile) => items(profile).map((item) => ({ ...item, profile: profile.name })));
  const review = {
    settings: profiles[0]!.settings,
    allowlist: across(({ allowlist }) => allowlist).sort(bySeverity),
    findings: across(({ findings }) => findings).sort(bySeverity),
    profiles: profiles.map(({ name, settings }) => ({ name, settings })),
  };
  return JSON.stringify(review, (_, value: unknown) =>
    typeof value === "string" ? makeVisible(value) : value,
  );
}

function headed(severity: Severity = "low", text: string): string {
  return `  ${severity.padEnd(10)}${inertLine(text)}`;
}

function profileLines({ name, allowlist, findings }: ProfileReview): string[] {
  const others = findings.filter(({ rule }) => rule !== ENTRY_RULE);
  const isBroken = others.some(({ rule }) => rule === "config_broken" || rule === "config_unreadable");
  const entries = allowlist.flatMap(({ entry, kind, severity, reason, examples, cron, line }) => [
    headed(
      severity,
      `${entry}  (${kind.replace("_", " ")}${line ? `, line ${line}` : ""}${cron ? ", cron too" : ""})`,
    ),
    INDENT + inertLine(reason),
    ...examples.map((example) => `${INDENT}$ ${inertLine(example)}`),
  ]);
  const found = others.map(({ severity, reason, line, rule }) =>
    headed(severity, `${reason}  (${rule}${line ? `, line ${line}` : ""})`),
  );
  return [
    `Profile ${inertLine(name)}`,
    "",
    "Allowlist",
    ...(entries.length > 0 ? entries : [isBroken ? "  Not read." : "  No entries."]),
    "",
    "Findings",
    ...(found.length > 0 ? found : ["  None."]),
    "",
  ];
}

export function reviewText(profiles: ProfileReview[]): string {
  const findings = profiles.flatMap((profile) => profile.findings);
  const counts = severityCounts(findings);
  const summary = `${countOf(findings.length, "finding")}${counts && `: ${counts}`}.`;
  return [...profiles.flatMap(profileLines), summary].join("\n");
}
