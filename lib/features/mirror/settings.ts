import { parseRemote, type Remote } from "@/lib/core/mirror/remote";
import { config } from "@/lib/services/config";

/** The demo's made-up files must not reach a real repository. */
export function isMirrorOn(): boolean {
  return Boolean(process.env.COUNTERSIGN_MIRROR_URL?.trim()) && !config.demo;
}

/** Throws, naming the setting, if it cannot be used. */
export function configuredRemote(): Remote {
  const { COUNTERSIGN_MIRROR_URL: url = "", COUNTERSIGN_MIRROR_BRANCH: branch } = process.env;
  return parseRemote(url.trim(), branch?.trim() || "main");
}

export function placeOf({ address, branch }: Remote): string {
  return `${branch} at ${address}`;
}
