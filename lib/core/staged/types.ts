export const SUBSYSTEMS = ["skills", "memory"] as const;
export type Subsystem = (typeof SUBSYSTEMS)[number];

export const STAGED_STATUSES = ["ready", "stale", "too_large", "invalid", "unreadable"] as const;
export type StagedStatus = (typeof STAGED_STATUSES)[number];

export const STAGED_LIMITS = {
  /** Of one file's content. Hermes allows a skill's files no more. */
  fileBytes: 1024 * 1024,
  filesPerRecord: 200,
  recordsPerProfile: 5000,
  filesPerProfile: 5000,
  /** How many related records one record names. */
  relations: 20,
} as const;

/** One file as it is, and as it would be. Null is absent. */
export interface FileChange<Content> {
  /** Relative to the profile's folder, with forward slashes; absolute for a skill kept elsewhere. */
  path: string;
  before: Content | null;
  after: Content | null;
}

/** What approving one staged record would do. Its texts are raw. */
export interface Preview<Content = Uint8Array> {
  subsystem: Subsystem;
  /** The record's file name without `.json`, which is its `pending_id`. */
  id: string;
  /** SHA-256 of the record's bytes, in hex. A record with other bytes is another record. */
  recordHash: string;
  status: StagedStatus;
  /** Why it is not ready, in plain words. */
  cause: string | null;
  /** What it is grouped under: a skill's name, several joined by ", ", `MEMORY.md` or `USER.md`. Empty if unknown. */
  target: string;
  /** From the payload, never from the agent's summary: "Create the skill deploy-helper". */
  headline: string;
  origin: "conversation" | "background_review" | "unknown";
  /** ISO 8601. */
  stagedAt: string;
  /** Only files that would change. One that waits on `dependsOn` shows them as they would be after those. */
  files: FileChange<Content>[];
  /** Ids of records to apply first. */
  dependsOn: string[];
  /** Ids of records that cannot be applied as well as this one. */
  conflictsWith: string[];
}
