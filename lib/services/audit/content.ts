import { deflateRawSync, inflateRawSync } from "node:zlib";

/** The two columns of `AuditContent`, of which one is set. */
export interface StoredBody {
  body: string | null;
  deflated: Uint8Array | null;
}

/** Text that most calls' records repeat. Stored rows cannot be read without it, so it must never change. */
const DICTIONARY = Buffer.from(
  '{"reason":"{"differences":{"total":"items":[{"name":"before":"after":"findings":[{"rule":"severity":"high","span":[' +
    '{"result":"output: \\nexit_code: 0{"tool":"write_file","display":"path: \\ncontent:\\n  │ ","args":{"path":' +
    '"undo":{"extent":"full","seconds":900}}{"tool":"terminal","session":"","display":"","args":{"command":"' +
    '"},"callId":"call_","cwd":"/Users/","home":"/home/","agentHome":"/.hermes","backend":"local","context":"interactive",' +
    '"findings":[],"undo":{"extent":"none","why":"What “” changes is not known beforehand, so it cannot be put back."}}',
);

/** Far above any real record, so that a row edited by hand cannot exhaust the memory. */
const MOST_BYTES = 128 * 2 ** 20;

/** PostgreSQL leaves a row under 2 kB as it is, and most are. */
export function deflateBody(body: string): Buffer {
  return deflateRawSync(body, { dictionary: DICTIONARY });
}

/** The text that an entry's hash covers. Nothing if retention has removed it. */
export function bodyOf(stored: StoredBody | null | undefined): string | undefined {
  if (!stored?.deflated) return stored?.body ?? undefined;
  return inflateRawSync(stored.deflated, { dictionary: DICTIONARY, maxOutputLength: MOST_BYTES }).toString();
}
