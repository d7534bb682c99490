import { jsonIfAny } from "../json/values";
import { namesKey, parseCheckpoint, signerOf, type Checkpoint } from "./checkpoint";
import type { VerifierKey } from "./note-keys";

/** The input was understood, and does not prove what it claims. Input that is not understood is a Refusal. */
export class Unproven extends Error {
  override readonly name = "Unproven";
}

/** The fields of a JSON object, and none for any other text. */
export function fieldsOf(json: string): Record<string, unknown> {
  return Object(jsonIfAny(json)) as Record<string, unknown>;
}

export interface OpenedCheckpoint extends Checkpoint {
  signer: VerifierKey;
}

/** `what` starts each complaint, as in "The export's checkpoint". */
export function openCheckpoint(note: string, keys: readonly VerifierKey[], what: string): OpenedCheckpoint {
  const checkpoint = parseCheckpoint(note);
  if (!checkpoint) throw new Unproven(`${what} is damaged: it does not read as a signed checkpoint.`);
  const signer = signerOf(checkpoint, keys);
  if (signer) return { ...checkpoint, signer };
  if (keys.some((key) => namesKey(checkpoint, key)))
    throw new Unproven(`${what} was changed after it was signed: its signature does not hold.`);
  const { name, keyId } = checkpoint.signatures[0]!;
  throw new Unproven(
    `${what} is not signed by a key you gave. It names the key ${name.slice(0, 200)}+${keyId}. If the key was rotated, give the earlier and the later one.`,
  );
}
