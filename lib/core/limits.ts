const MIB = 1024 * 1024;

export const LIMITS = {
  requestBytes: 2 * MIB,
  commandBytes: MIB,
  nesting: 64,
  openHolds: 200,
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
} as const;
