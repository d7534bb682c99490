import type { Severity } from "../risk/types";
import type { AcceptedFinding, FileFinding } from "./scan";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const LEVELS: Record<Severity, string> = { critical: "error", high: "error", medium: "warning", low: "note" };

/** In a SARIF message, square brackets make a link and braces a placeholder. */
function literal(text: string): string {
  return text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&");
}

/** SARIF 2.1.0. `folder` leads from the repository's root to the scanned folder, and may be empty. */
export function toSarif(
  findings: (FileFinding | AcceptedFinding)[],
  folder: string,
  toolVersion: string,
): object {
  const ids = [...new Set(findings.map(({ rule }) => rule))].sort();
  const rules = ids.map((id) => ({
    id,
    shortDescription: { text: id.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase()) },
  }));
  const results = findings.map((finding) => {
    const { rule, severity, reason, path, line = 1 } = finding;
    const uri = `${folder}/${path}`.split("/").filter(Boolean).map(encodeURIComponent).join("/");
    return {
      ruleId: rule,
      ruleIndex: ids.indexOf(rule),
      level: LEVELS[severity],
      message: { text: literal(reason) },
      locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } }],
      // SARIF wants this on every result of a run or on none, and reads an empty list as "not suppressed".
      suppressions:
        "fingerprint" in finding
          ? [{ kind: "external", status: "accepted", justification: finding.note }]
          : [],
      properties: { severity },
    };
  });
  const driver = { name: "Countersign", version: toolVersion, rules };
  return { $schema: SCHEMA, version: "2.1.0", runs: [{ tool: { driver }, results }] };
}
