import { listAgents } from "@/lib/features/agents/list";
import { listAlerts } from "@/lib/features/alerts/list";
import { readInbox } from "@/lib/features/history/inbox";
import { listHistory } from "@/lib/features/history/list";
import { readReceipt } from "@/lib/features/history/receipt";
import { listProfiles } from "@/lib/features/hosts/list";
import { listPeople } from "@/lib/features/people/list";
import { readPolicy, readPolicyChange } from "@/lib/features/policy/read";
import { readStatus } from "@/lib/features/settings/status";
import { listStaged } from "@/lib/features/staged/list";
import { readReview, readStagedFiles } from "@/lib/features/staged/review";
import { listTokens } from "@/lib/features/tokens/list";
import { listVersions, readVersion } from "@/lib/features/versions/read";
import type { Actor } from "@/lib/services/auth/actor";

export type QueryParams = Record<string, string>;

/** What open pages read again to stay live. Each checks the role itself and changes nothing. */
export const QUERIES = {
  status: readStatus,
  inbox: readInbox,
  alerts: listAlerts,
  history: listHistory,
  receipt: (actor: Actor, { id = "" }: QueryParams) => readReceipt(actor, id),
  staged: listStaged,
  stagedReview: (actor: Actor, { id = "" }: QueryParams) => readReview(actor, id),
  stagedFiles: (actor: Actor, { id = "" }: QueryParams) => readStagedFiles(actor, id),
  versions: listVersions,
  version: (actor: Actor, { id = "" }: QueryParams) => readVersion(actor, id),
  profiles: listProfiles,
  agents: listAgents,
  policy: readPolicy,
  policyChange: readPolicyChange,
  people: listPeople,
  tokens: listTokens,
} satisfies Record<string, (actor: Actor, params: QueryParams) => Promise<unknown>>;

export type QueryName = keyof typeof QUERIES;
export type QueryResult<Name extends QueryName> = Awaited<ReturnType<(typeof QUERIES)[Name]>>;
