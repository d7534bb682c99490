import { hostOf, isLoopback, UNKNOWN_LABEL } from "../risk/commands/hosts";
import type { Passage, Sighting } from "./sighting";

export const NEW_HOST = "new_host";

const ADDRESS = /\b(?:https?|wss?|s?ftp|ssh|git):\/\/[^\s/?#<>"'`)|\\,;*]{1,300}/gi;
/** The names of XML vocabularies, which nothing fetches. */
const NO_DESTINATION = /(?:^|\.)(?:w3\.org|schemas\.openxmlformats\.org|purl\.org)$/;
const DROP_SERVICE =
  /(?:^|\.)(?:webhook\.site|requestbin\.\w+|pipedream\.net|ngrok(?:-free)?\.\w+|trycloudflare\.com|pastebin\.com|transfer\.sh|0x0\.st|oast\.\w+|burpcollaborator\.net|onion)$/;
/** A name that is only known when it runs, or a port number taken for an address. */
const MISREAD = new RegExp(String.raw`^(?:${UNKNOWN_LABEL}\.?\w*$|0\.0\.)`);
const PRIVATE_NETWORK = /^(?:10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\./;

function suspicionOf(host: string): string | undefined {
  if (DROP_SERVICE.test(host)) return "a service where anyone can collect data";
  if (/(?:^|\.)xn--/.test(host)) return "a name that may be spelled to look like another";
  return /^[\d.]+$|:/.test(host) && !PRIVATE_NETWORK.test(host) ? "a bare IP address" : undefined;
}

export function newHost(host: string, at: number, isContacted: boolean): Sighting[] {
  const isReal = /^[a-z\d:][a-z\d.:_-]*$/.test(host) && /[.:]/.test(host) && !MISREAD.test(host);
  if (!isReal || isLoopback(host) || NO_DESTINATION.test(host)) return [];
  const suspicion = suspicionOf(host);
  const reason = `${isContacted ? "Contacts" : "Names"} a new host, ${host}${suspicion ? `: ${suspicion}` : ""}.`;
  return [
    {
      rule: NEW_HOST,
      severity: suspicion ? "high" : isContacted ? "medium" : "low",
      reason,
      at,
      subject: host,
    },
  ];
}

export function* hostsIn(text: string): Iterable<{ host: string; at: number }> {
  for (const { 0: address, index } of text.matchAll(ADDRESS)) {
    const host = hostOf(address.replace(/[.:!_]{1,5}$|(?<!\[[\da-f:]{2,45})\].*/i, ""));
    if (host) yield { host, at: index };
  }
}

export function* namedHosts({ text }: Passage): Iterable<Sighting> {
  for (const { host, at } of hostsIn(text)) yield* newHost(host, at, false);
}
