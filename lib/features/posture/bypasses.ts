import { scopeInWords } from "@/lib/core/grants/scope";
import { reviewEntries } from "@/lib/core/hermes/allowlist";
import { scriptJobs } from "@/lib/core/hermes/posture/script-jobs";
import { shown } from "@/lib/core/hermes/posture/shown";
import type { Policy } from "@/lib/core/policy";
import { countOf, inWords } from "@/lib/core/text/words";
import { currentFile } from "@/lib/profiles/current-file";
import { configuredReviewer } from "@/lib/services/reviewer";
import type { AgentRow } from "../agents/list";
import { liveGrants } from "../grants/live";
import type { Setup } from "./profile";

/** A way for something to happen without a person. */
export interface Bypass {
  where: "console" | "agent";
  title: string;
  cause: string;
  link?: { href: string; label: string };
  until?: string;
}

const POLICY = { href: "/policy", label: "Policy" };
const HEADLESS_RUNS = {
  cron: "cron jobs",
  single_query: "hermes chat -q",
  unattended: "webhook and API runs",
};

function inPolicy({ id, mode }: AgentRow, policy: Policy): Omit<Bypass, "where">[] {
  const cause = "Whatever would have waited for a person is released. Only what is forbidden is blocked.";
  if (mode === "off") return [{ title: "The mode is off", cause, link: POLICY }];
  if (mode === "observe") {
    const link = { href: `/allowlist/observe?agent=${id}`, label: "What would have been held" };
    return [{ title: "The mode is observe", cause, link }];
  }
  const headless = Object.entries(HEADLESS_RUNS)
    .filter(([context]) => policy.headless[context as keyof typeof HEADLESS_RUNS] === "approve")
    .map(([context, runs]) => ({
      title: `The policy approves ${runs}`,
      cause: `headless.${context} is approve, so a risky call there is released with nobody present.`,
      link: POLICY,
    }));
  const reviewer = configuredReviewer();
  if (!reviewer) return headless;
  return [
    ...headless,
    {
      title: "A model reviews held calls",
      cause: `${shown(reviewer.model)} may release one before a person sees it.`,
    },
  ];
}

export async function consoleBypasses(agent: AgentRow, policy: Policy): Promise<Bypass[]> {
  const grants = (await liveGrants(agent.id)).map(({ name, uses, maxUses, expiresAt, ...terms }) => ({
    title: `Grant: ${name}`,
    cause: `${scopeInWords(terms).replace(/\.?$/, ".")}${maxUses === null ? "" : ` ${countOf(maxUses - uses, "use")} left.`}`,
    until: expiresAt.toISOString(),
    link: { href: "/allowlist/grants", label: "Grants" },
  }));
  return [...inPolicy(agent, policy), ...grants].map((bypass) => ({ ...bypass, where: "console" }));
}

/** Those that the posture checks do not cover. */
export async function fileBypasses(profileId: string, { read }: Setup): Promise<Bypass[]> {
  const entries = read && "config" in read ? reviewEntries(read.config) : [];
  const jobsFile = await currentFile(profileId, "cron/jobs.json");
  const jobs = jobsFile ? scriptJobs(jobsFile.bytes) : [];
  const bypasses: (Bypass | false)[] = [
    entries.length > 0 && {
      where: "agent",
      title: `command_allowlist has ${entries.length === 1 ? "1 entry" : `${entries.length} entries`}`,
      cause: `Hermes never asks about ${inWords(entries.map(({ entry }) => `“${entry}”`))}. The highest risk is ${entries[0]!.severity}. An entry releases nothing at this gate.`,
      link: { href: `/allowlist?profile=${profileId}`, label: "Allowlist" },
    },
    jobs.length > 0 && {
      where: "agent",
      title: `${countOf(jobs.length, "cron job")} with a script`,
      cause: `The script of ${inWords(jobs)} runs without a tool call, so the gate never sees it.`,
    },
  ];
  return bypasses.filter((bypass) => bypass !== false);
}
