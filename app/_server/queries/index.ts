import { listAlerts } from "@/lib/features/alerts/list";
import { listAccess } from "@/lib/features/backup/access";
import { listChannels } from "@/lib/features/channels/list";
import { listActiveWork } from "@/lib/features/gate/active-work";
import { readInbox } from "@/lib/features/inbox/read";
import { readAccount } from "@/lib/features/people/account";
import { listPeople } from "@/lib/features/people/list";
import { readPolicy, readPolicyChange } from "@/lib/features/policy/read";
import { readStatus } from "@/lib/features/settings/status";
import { listStaged } from "@/lib/features/staged/list";
import { readReview, readStagedFiles } from "@/lib/features/staged/review";
import { listTokens } from "@/lib/features/tokens/list";
import { readChanges, readUndoAttempt } from "@/lib/features/undo/read";
import { readSessionUndo } from "@/lib/features/undo/session";
import { listVersions, readVersion } from "@/lib/features/versions/read";
import { listProfiles } from "@/lib/profiles/list-hosts";
import type { Actor } from "@/lib/services/auth/actor";
import { AGENTS_QUERIES } from "./agents";
import { ALLOWLIST_QUERIES } from "./allowlist";
import { AUDIT_QUERIES } from "./audit";
import { CONDUCT_QUERIES } from "./conduct";
import { DEVICES_QUERIES } from "./devices";
import { GRANTS_QUERIES } from "./grants";
import { HISTORY_QUERIES } from "./history";
import { INCIDENTS_QUERIES } from "./incidents";
import { MIRROR_QUERIES } from "./mirror";
import type { Queries, QueryParams } from "./query";
import { TRIALS_QUERIES } from "./trials";

export type { QueryParams };

/** What open pages read again to stay live. Each checks the role itself and changes nothing. */
export const QUERIES = {
  status: readStatus,
  inbox: readInbox,
  alerts: listAlerts,
  channels: listChannels,
  activeWork: listActiveWork,
  changes: (actor: Actor, { id = "" }: QueryParams) => readChanges(actor, id),
  undoAttempt: (actor: Actor, { id = "" }: QueryParams) => readUndoAttempt(actor, id),
  sessionUndo: readSessionUndo,
  staged: listStaged,
  stagedReview: (actor: Actor, { id = "" }: QueryParams) => readReview(actor, id),
  stagedFiles: (actor: Actor, { id = "" }: QueryParams) => readStagedFiles(actor, id),
  versions: listVersions,
  version: (actor: Actor, { id = "" }: QueryParams) => readVersion(actor, id),
  profiles: listProfiles,
  policy: readPolicy,
  policyChange: readPolicyChange,
  account: readAccount,
  access: listAccess,
  people: listPeople,
  tokens: listTokens,
  ...AGENTS_QUERIES,
  ...ALLOWLIST_QUERIES,
  ...AUDIT_QUERIES,
  ...DEVICES_QUERIES,
  ...GRANTS_QUERIES,
  ...HISTORY_QUERIES,
  ...MIRROR_QUERIES,
  ...INCIDENTS_QUERIES,
  ...TRIALS_QUERIES,
  ...CONDUCT_QUERIES,
} satisfies Queries;

export type QueryName = keyof typeof QUERIES;
export type QueryResult<Name extends QueryName> = Awaited<ReturnType<(typeof QUERIES)[Name]>>;
