import { findSecrets } from "../../text/mask";
import { wordSet, wordsOf } from "../../text/words";
import type { Place } from "../judgement";
import { judgePath } from "../paths";
import type { Leaf } from "./arguments";
import type { Reach, ToolHit } from "./judgement";

const ADDRESS_NAMES = wordSet(
  "url urls uri host hosts hostname domain endpoint server site link href webhook address target",
);
const RECIPIENT_NAMES = wordSet("to cc bcc recipient recipients attendee attendees invitees");
const HAS_SCHEME = /^(?:[a-z][a-z\d+.-]{0,20}:[/\\]|(?:https?|about|data|javascript|view-source|blob):)/i;

const MAX_ADDRESS = 1024;

/** Converting a long international name is slow, so padding goes first, and then all but the end of the host. */
function shortened(address: string): string {
  const [, scheme = "", authority = ""] = /^([^:]*):[/\\]*([^/\\?#]*)/.exec(address) ?? [];
  if (/^(?:javascript|data|about)$/i.test(scheme)) return `${scheme}:`;
  const host = authority.slice(authority.lastIndexOf("@") + 1).split(":", 1)[0] ?? "";
  const decoded = host.replace(/(?:%[\da-f]{2})+/gi, (bytes) =>
    Buffer.from(bytes.replaceAll("%", ""), "hex").toString(),
  );
  return `${scheme}://${decoded.replace(/\p{DI}/gu, "").slice(-MAX_ADDRESS)}`;
}

/** Reads an address as a browser would, so that case, ports, user names and escapes cannot disguise its host. */
export function parseAddress(address: string): URL | undefined {
  const text = address.replace(/[\t\r\n]/g, "").replace(/^[\p{Cc} ]*(?:view-source:|blob:)?/iu, "");
  const whole = HAS_SCHEME.test(text) ? text : `https://${text}`;
  const absolute = whole.length > MAX_ADDRESS ? shortened(whole) : whole;
  return URL.canParse(absolute) ? new URL(absolute) : undefined;
}

export function hostOf(address: string): string | undefined {
  return parseAddress(address)?.hostname.toLowerCase().replace(/\.$/, "") || undefined;
}

function hostsIn({ name, value }: Leaf, isMessage: boolean): (string | undefined)[] {
  const words = wordsOf(name);
  const text = value.trim();
  const isRecipient = words.some((word) => RECIPIENT_NAMES.has(word));
  if (isRecipient || (isMessage && words.some((word) => /^(?:e?mails?|address(?:es)?|target)$/.test(word)))) {
    const domains = [...text.matchAll(/@([\p{L}\p{N}.-]{1,253})/gu)].map((match) => hostOf(match[1] ?? ""));
    if (domains.length > 0) return domains;
  }
  const isNamedAddress = ADDRESS_NAMES.has(words.at(-1) ?? "");
  return isNamedAddress || (HAS_SCHEME.test(text) && !/\s/.test(text)) ? [hostOf(text)] : [];
}

/** The hosts of those arguments that are addresses. One that is only mentioned in a sentence is not reached. */
export function reachesOf(
  leaves: Leaf[],
  { sends, isMessage }: { sends: boolean; isMessage: boolean },
): Reach[] {
  return leaves.flatMap((leaf) => {
    if (!sends && /^(?:q|query|search|text|filter|to|cc|bcc)$/i.test(leaf.name)) return [];
    return hostsIn(leaf, isMessage).flatMap((host) =>
      host ? [{ host, sends, argument: leaf.argument }] : [],
    );
  });
}

function localPath({ name, value }: Leaf): string | undefined {
  if (!/^\s*(?:view-source:)?file:/i.test(value))
    return /path|file|image|video|url/i.test(name) && /^[~/.]/.test(value) ? value : undefined;
  const path = value.replace(/^\s*(?:view-source:)?file:(?:\/\/[^/]*)?/i, "").replace(/[?#][^]*/, "");
  return path.replace(/%([0-7][\da-f])/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

/** What is wrong with a read whose arguments leave the machine: a key among them, or a local file behind an address. */
export function leakHits(leaves: Leaf[], place: Place): ToolHit[] {
  return leaves.flatMap((leaf): ToolHit[] => {
    const { argument, value } = leaf;
    const path = localPath(leaf);
    if (path) return judgePath(path, "read", place).map((hit) => ({ ...hit, argument, range: undefined }));
    // Signed links carry a web token or an access key's id by design.
    const hasKey = findSecrets(value, "text").some(
      ({ start, certain }) =>
        certain && !/(?:eyJ|AKIA|ASIA|AIza)$/.test(value.slice(Math.max(0, start - 4), start)),
    );
    if (!hasKey && !value.includes("PRIVATE KEY-----")) return [];
    const reason = "It would send a secret key off this machine.";
    return [
      {
        rule: "secret_sent",
        reason,
        score: 7,
        argument,
        irreversible: "A key that was sent must be replaced.",
      },
    ];
  });
}
