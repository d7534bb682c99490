import { listAgents } from "@/lib/features/agents/list";
import { listAlerts } from "@/lib/features/alerts/list";
import { readAllowlist } from "@/lib/features/allowlist/overview";
import { readLogStatus } from "@/lib/features/audit/status";
import { listAccess } from "@/lib/features/backup/access";
import { listChannels } from "@/lib/features/channels/list";
import { readConduct } from "@/lib/features/conduct/overview";
import { readConductSession } from "@/lib/features/conduct/session";
import { listDevices } from "@/lib/features/devices/list";
import { listActiveWork } from "@/lib/features/gate/active-work";
import { listGrants, readGrant } from "@/lib/features/grants/list";
import { readSessionOffer } from "@/lib/features/grants/session";
import { listWebhooks } from "@/lib/features/hermes-events/webhook-secret";
import { listEvents } from "@/lib/features/history/events";
import { listHistory } from "@/lib/features/history/list";
import { readFullReceipt } from "@/lib/features/history/receipt";
import { listRollbacks, readRollback } from "@/lib/features/history/rollbacks";
import { readTimeline } from "@/lib/features/history/session";
import { readInbox } from "@/lib/features/inbox/read";
import { assessIncident, readEvidence } from "@/lib/features/incidents/assess";
import { listIncidents, readIncident } from "@/lib/features/incidents/read";
import { readMirror } from "@/lib/features/mirror/status";
import { readAccount } from "@/lib/features/people/account";
import { listPeople } from "@/lib/features/people/list";
import { readPolicy, readPolicyChange } from "@/lib/features/policy/read";
import { readAgentPosture, readAgentsOverview } from "@/lib/features/posture/read";
import { readFirstSteps } from "@/lib/features/settings/first-steps";
import { readStatus } from "@/lib/features/settings/status";
import { listStaged } from "@/lib/features/staged/list";
import { readReview, readStagedFiles } from "@/lib/features/staged/review";
import { listTokens } from "@/lib/features/tokens/list";
import { readCanaryStatus } from "@/lib/features/canary/read";
import { readChanges, readUndoAttempt } from "@/lib/features/undo/read";
import { readSessionUndo } from "@/lib/features/undo/session";
import { readSessionChanges } from "@/lib/features/undo/session-files";
import { listVersions, readVersion } from "@/lib/features/versions/read";
import { listProfiles } from "@/lib/profiles/list-hosts";
import { may, type Actor } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";

export type QueryParams = Record<string, string>;

type Query<T> = (actor: Actor, params: QueryParams) => Promise<T>;

function byId<T>(read: (actor: Actor, id: string) => Promise<T>): Query<T> {
  return (actor, { id = "" }) => read(actor, id);
}

/** What open pages read again to stay live. Each checks the role itself and changes nothing. */
export const QUERIES = {
  status: readStatus,
  inbox: readInbox,
  firstSteps: readFirstSteps,
  alerts: listAlerts,
  channels: listChannels,
  activeWork: listActiveWork,
  changes: byId(readChanges),
  undoAttempt: byId(readUndoAttempt),
  sessionUndo: readSessionUndo,
  sessionChanges: readSessionChanges,
  staged: listStaged,
  stagedReview: byId(readReview),
  stagedFiles: byId(readStagedFiles),
  versions: listVersions,
  version: byId(readVersion),
  profiles: listProfiles,
  policy: readPolicy,
  policyChange: readPolicyChange,
  account: readAccount,
  access: listAccess,
  people: listPeople,
  tokens: listTokens,
  agents: listAgents,
  agentsOverview: readAgentsOverview,
  agentPosture: byId(readAgentPosture),
  allowlist: readAllowlist,
  auditLog: readLogStatus,
  devices: async (actor: Actor) => ({
    devices: await listDevices(actor),
    mayPair: may(actor, "decide"),
    address: config.publicUrl,
  }),
  grants: listGrants,
  grant: byId(readGrant),
  sessionOffer: byId(readSessionOffer),
  history: listHistory,
  receipt: byId(readFullReceipt),
  timeline: readTimeline,
  events: listEvents,
  rollbacks: listRollbacks,
  rollback: byId(readRollback),
  webhooks: listWebhooks,
  mirror: readMirror,
  incidents: listIncidents,
  incident: byId(readIncident),
  incidentAssessment: byId(assessIncident),
  incidentFile: readEvidence,
  canaryStatus: byId(readCanaryStatus),
  conduct: readConduct,
  conductSession: byId(readConductSession),
} satisfies Record<string, Query<unknown>>;

export type QueryName = keyof typeof QUERIES;
export type QueryResult<Name extends QueryName> = Awaited<ReturnType<(typeof QUERIES)[Name]>>;
