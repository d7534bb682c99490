import { parseAllowedHosts } from "@/lib/core/http/hosts";
import { Refusal } from "@/lib/core/refusal";
import { parseTrustedProxies, type IsProxy } from "./client-address";

const LONGEST_DRAIN_SECONDS = 30;

export interface DoorSettings {
  allowedHosts: string[];
  isProxy: IsProxy;
  /** How long a stopping replica fails its health check while it still serves. */
  drainSeconds: number;
}

function parseDrainSeconds(text: string = ""): number {
  const seconds = Number(text);
  if (seconds >= 0 && seconds <= LONGEST_DRAIN_SECONDS) return seconds;
  throw new Refusal(
    "invalid",
    `COUNTERSIGN_DRAIN_SECONDS must be a number from 0 to ${LONGEST_DRAIN_SECONDS}, not "${text}".`,
  );
}

export function readDoorSettings(env: NodeJS.Dict<string>, givenUrl: string | undefined): DoorSettings {
  // The console speaks no TLS, so an https address means a proxy, most often on this machine.
  const likelyProxies = givenUrl?.startsWith("https:") ? "127.0.0.1, ::1" : "none";
  return {
    allowedHosts: parseAllowedHosts(env.COUNTERSIGN_ALLOWED_HOSTS),
    isProxy: parseTrustedProxies(env.COUNTERSIGN_TRUSTED_PROXIES?.trim() || likelyProxies),
    drainSeconds: parseDrainSeconds(env.COUNTERSIGN_DRAIN_SECONDS),
  };
}
