// Every replica runs every job that is exported here.
export { AUDIT_JOBS } from "../audit/jobs";
export { CHANNELS_JOBS } from "../channels/jobs";
export { DISPATCH_JOBS } from "../dispatch/jobs";
export { GAPS_JOBS } from "../gaps/jobs";
export { INCIDENTS_JOBS } from "../incidents/jobs";
export { MIRROR_JOBS } from "../mirror/jobs";
export { OBSERVE_JOBS } from "../observe/jobs";
export { POLICY_JOBS } from "../policy/jobs";
export { RETENTION_JOBS } from "../retention/jobs";
export { CANARY_JOBS } from "../canary/jobs";
export { UNDO_JOBS } from "../undo/jobs";
