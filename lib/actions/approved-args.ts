import { canBeDispatched } from "@/lib/core/connectors/names";
import { looseJson } from "@/lib/core/json/canonical";
import { withMarkedNumbers } from "@/lib/core/json/numbers";
import type { Call, ToolArgs } from "@/lib/core/risk/types";
import { config } from "@/lib/services/config";
import { keyedHash, sealJson } from "@/lib/services/keys";

const SHORT_DIGEST = 11;

/** For `sealedArgs` at a release: the MCP endpoint sends these, and not what the agent then brings to it. */
export function sealForDispatch(actionId: string, { tool, args }: Call): Buffer<ArrayBuffer> | null {
  const mayComeHere = canBeDispatched(tool) && config.connectors.some(({ kind }) => kind !== "http");
  return mayComeHere ? sealJson(withMarkedNumbers(args), actionId) : null;
}

/**
 * A digest of the arguments with types and nulls evened out, then one of each argument that this blurs: a null, or
 * text such as "007". Spaces separate them.
 */
export function looseDigest(args: ToolArgs): string {
  const blurred = Object.entries(args).flatMap(([name, value]) => {
    const loose = looseJson(value);
    const spelt = loose === "null" ? loose : looseJson(value, { keepSpelling: true });
    return spelt !== loose || loose === "null" ? [JSON.stringify(name) + spelt] : [];
  });
  const digests = blurred.map((argument) => keyedHash("digest", argument).slice(0, SHORT_DIGEST));
  return [keyedHash("digest", looseJson(args)), ...digests].join(" ");
}

/** Type coercion can turn "007" into 7 and leave out a null. It never makes other text, and adds no null. */
export function differsFromReleased(args: ToolArgs, releasedDigest: string): boolean {
  const released = new Set(releasedDigest.split(" "));
  return !looseDigest(args)
    .split(" ")
    .every((part) => released.has(part));
}
