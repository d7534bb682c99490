import { canBeDispatched } from "@/lib/core/connectors/names";
import { looseJson } from "@/lib/core/json/canonical";
import { withMarkedNumbers } from "@/lib/core/json/numbers";
import type { Call, ToolArgs } from "@/lib/core/risk/types";
import { config } from "@/lib/services/config";
import { keyedHash, sealJson } from "@/lib/services/keys";

const TEXT_DIGEST_LENGTH = 11;

/** For `sealedArgs` at a release: the MCP endpoint sends these, and not what the agent then brings to it. */
export function sealForDispatch(actionId: string, { tool, args }: Call): Buffer<ArrayBuffer> | null {
  const mayComeHere = canBeDispatched(tool) && config.connectors.some(({ kind }) => kind !== "http");
  return mayComeHere ? sealJson(withMarkedNumbers(args), actionId) : null;
}

/**
 * A digest of the arguments with their types evened out, then one of each argument that holds text such as "007",
 * which that would confuse with "7". Spaces separate them.
 */
export function looseDigest(args: ToolArgs): string {
  const spelt = (value: unknown, types: boolean): string => looseJson(value, { types, nulls: false });
  const texts = Object.entries(args)
    .filter(([, value]) => spelt(value, false) !== spelt(value, true))
    .map((argument) => keyedHash("digest", spelt(argument, false)).slice(0, TEXT_DIGEST_LENGTH));
  return [keyedHash("digest", spelt(args, true)), ...texts].join(" ");
}

/** Type coercion can turn "007" into 7, but never into other text, and it adds and drops no argument. */
export function differsFromReleased(args: ToolArgs, releasedDigest: string): boolean {
  const released = new Set(releasedDigest.split(" "));
  return !looseDigest(args)
    .split(" ")
    .every((part) => released.has(part));
}
