import { parsePolicy } from "./parse";
import type { Policy } from "./types";

export const DEFAULT_POLICY_TEXT = `# Keys left out keep their defaults.

# smart: hold what scores 5 or more. manual: hold all but reads.
# observe: only record what would be held. off: hold nothing.
# Firm boundaries, the hardline floor, deny rules and quarantined skills block in every mode.
mode: smart

# How long a held action waits for an answer.
hold_seconds: 300

# How long a change can be undone after it ran. 0 switches undo off.
undo_seconds: 900

# Risky actions when nobody is present: deny, hold or approve.
headless:
  cron: deny
  single_query: deny
  unattended: deny

# Off, warn or hold: a change in answer to a question with no plan, a session's first change
# before the agent has its bearings, and background work that it has not seen end.
conduct:
  plan: warn
  orientation: warn
  background: warn

# For each agent.
rate_limit:
  changes_per_minute: 60
  calls_per_minute: 600

# Ask about every recursive delete, even of build output or of what the session made.
hold_recursive_deletes: false

# Commands that never run, such as "git push --force*".
deny: []

# Hosts whose install scripts are held, not blocked, when piped into a shell.
trusted_hosts: []

# What no approver can release. Courts, justice ministries and government are built in.
# For example: { name: Payroll, hosts: ["payroll.example.com"], tools: ["*payroll*"] }
boundaries: []

# Gives held actions to named people. Only they are told, and only they and admins can decide.
# For example: { tools: ["*set_price"], groups: [brokers], people: [lead@example.com] }
routes: []

# Scores for your own tools. The first match wins.
# For example: { match: "*_refund", score: "args.amount > 100 ? 7 : 3" }
tools: []

# Your own command-line programs, by the words after their name. The first match wins.
# For example: { match: acmectl, reads: [status, "* list"], holds: ["tenants wipe"], releases: ["cache purge"] }
programs: []
`;

function compileDefault(): Policy {
  const parsed = parsePolicy(DEFAULT_POLICY_TEXT);
  if (!parsed.ok) throw new Error(`The default policy is invalid: ${parsed.errors[0]?.message}`);
  return parsed.policy;
}

export const DEFAULT_POLICY = compileDefault();
