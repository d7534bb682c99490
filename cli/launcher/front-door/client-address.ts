import { BlockList, isIP } from "node:net";
import { listEntries } from "@/lib/core/http/hosts";
import { Refusal } from "@/lib/core/refusal";

export type IsProxy = (address: string) => boolean;

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

export function parseTrustedProxies(text: string): IsProxy {
  const proxies = new BlockList();
  for (const entry of text.trim() === "none" ? [] : listEntries(text)) {
    const [, address = "", bits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(entry) ?? [];
    const widest = isIP(address) === 6 ? 128 : 32;
    if (!isIP(address) || Number(bits) > widest) {
      throw new Refusal(
        "invalid",
        `COUNTERSIGN_TRUSTED_PROXIES takes addresses or ranges such as 10.0.0.0/8, or none; not "${entry}".`,
      );
    }
    proxies.addSubnet(address, Number(bits ?? widest), familyOf(address));
  }
  return (address) => isIP(address) !== 0 && proxies.check(address, familyOf(address));
}

/** Some load balancers add the client's port, which changes with every connection. */
function withoutPort(hop: string): string {
  return hop.trim().replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
}

/** The nearest hop that is not a trusted proxy. Whatever lies beyond it, that hop could have made up. */
export function clientAddress(peer: string, forwardedFor: string, isProxy: IsProxy): string {
  let client = peer;
  for (const hop of forwardedFor.split(",").slice(-10).reverse().map(withoutPort)) {
    if (!isProxy(client) || !isIP(hop)) break;
    client = hop;
  }
  return client;
}
