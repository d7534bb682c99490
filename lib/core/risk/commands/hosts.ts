import { isKnown, UNKNOWN } from "../../shell/data";

export const UNKNOWN_LABEL = "unknown";

/** The host in a URL, `user@host:path` or `host:port`. A part that cannot be known becomes "unknown". */
export function hostOf(address: string): string | undefined {
  const afterScheme = address
    .slice(0, 4096)
    .trim()
    .replace(/^[a-z][\w+.-]{0,20}:[/\\]{1,3}(?=[^/])/i, "");
  const authority = afterScheme.split(/[/?#]/, 1)[0]!;
  const server = authority.slice(authority.lastIndexOf("@") + 1);
  const name = server.startsWith("[") ? server.slice(0, server.indexOf("]") + 1) : server.split(":", 1)[0]!;
  if (!isKnown(name) && !/\.[a-z]+\.?$/i.test(name)) return undefined;
  try {
    // The URL parser undoes percent signs, full-width letters and numeric spellings of an address.
    const { hostname } = new URL(`http://${name.replaceAll(UNKNOWN, UNKNOWN_LABEL)}`);
    return hostname.replace(/\.$/, "").replace(/^\[|\]$/g, "") || undefined;
  } catch {
    return undefined;
  }
}

export const isLoopback = (host: string): boolean =>
  /^(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|::1)$/.test(host) || host.endsWith(".localhost");

/** `host:path` or a URL, as scp and rsync tell them from a local path. */
export const isRemotePath = (path: string): boolean => /^[^/:]+:/.test(path.slice(0, 300));
