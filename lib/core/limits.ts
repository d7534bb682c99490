const MIB = 1024 * 1024;

export const LIMITS = {
  requestBytes: 2 * MIB,
  commandBytes: MIB,
  /** Characters of the scripts that ran before one, with one more for each. */
  earlierScripts: 65_536,
  /** Of one file that a call would run. */
  scriptBytes: MIB / 4,
  /** Of one wildcard that names such files. */
  scriptMatches: 500,
  /** Of all that is gathered for one call. The bytes are those of its JSON, and fit beside the longest command. */
  evidenceQuestions: 2000,
  evidenceBytes: (3 * MIB) / 4,
  evidenceMilliseconds: 3000,
  /** Of looking at what one call would lose. */
  lookMs: 1500,
  lookNames: 200_000,
  nesting: 64,
  /** Keys and list items, at any depth. */
  requestValues: 100_000,
  argumentValues: 20_000,
  openHolds: 200,
  /** Of one agent in a minute. Further ones are only counted. */
  recordedCallsOverRate: 600,
} as const;

/** Durations in seconds. */
export const TIMES = {
  hold: 300,
  nonce: 300,
  claim: 60,
  agentSilence: 60,
  longPoll: 55,
  outcome: 3600,
  rejectionMemory: 600,
  /** A step back of the clock that is too small to act on. */
  clockSlack: 5,
} as const;
