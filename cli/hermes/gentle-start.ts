// What changes for a profile when it goes behind the gate.
import { join } from "node:path";
import { activeJobs, type GatedJob } from "@/lib/core/grants/cron-jobs";
import { reviewEntries } from "@/lib/core/hermes/allowlist";
import { parseConfig } from "@/lib/core/hermes/config";
import { maskText } from "@/lib/core/text/mask";
import { readIfPresent } from "@/lib/host/files";
import type { HermesHome } from "@/lib/host/hermes/home";
import { say } from "../connecting/dialogue";
import { causeOf } from "../terminal";

const MOST_LISTED = 20;

function showList(lead: string, items: string[]): void {
  if (items.length === 0) return;
  say(lead);
  for (const item of items.slice(0, MOST_LISTED)) say(item, "  - ");
  if (items.length > MOST_LISTED) say(`and ${items.length - MOST_LISTED} more`, "  - ");
  console.log();
}

function readJobs(home: HermesHome): GatedJob[] {
  const file = join(home.path, "cron", "jobs.json");
  try {
    const bytes = readIfPresent(file);
    return bytes ? activeJobs(bytes) : [];
  } catch (error) {
    // The parser's own message quotes the file, which may hold secrets.
    const cause = error instanceof SyntaxError ? "It is not valid JSON." : maskText(causeOf(error));
    say(`The cron jobs in ${file} cannot be listed. ${cause}`, "Warning: ");
    return [];
  }
}

export function showDifferences(home: HermesHome, config: string): void {
  const jobs = readJobs(home);
  showList(
    "These cron jobs will have their risky calls blocked, unless a grant or the policy's headless.cron says otherwise:",
    jobs.filter(({ scriptOnly }) => !scriptOnly).map(({ label }) => label),
  );
  showList(
    "These cron jobs only run a script, so the gate will not see them:",
    jobs.filter(({ scriptOnly }) => scriptOnly).map(({ label }) => label),
  );
  showList(
    "These allowlist entries grant nothing at the gate. What is risky in them will wait for a person, until a security lead makes it a grant:",
    reviewEntries(parseConfig(config))
      .filter(({ severity }) => severity !== "low")
      .map(({ entry, kind, severity }) => `${entry} (${kind.replace("_", " ")}, ${severity})`),
  );
}
