import { Refusal } from "../refusal";

const HOST_HEADER = /^(\[[\da-f:.]+\]|[\w.-]+?)\.?(?::\d{1,5})?$/;
/** No other site can make these its own: a browser looks none of them up in the DNS. */
const NOT_REBINDABLE = /^(\[.*\]|\d{1,3}(\.\d{1,3}){3}|(.+\.)?localhost)$/;
const LISTED_NAME = /^(\*\.)?[\w-]+(\.[\w-]+)*$/;

/** The entries of a setting that lists them with commas or spaces between. */
export function listEntries(text: string = ""): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

export function parseAllowedHosts(text: string | undefined): string[] {
  return listEntries(text).map((entry) => {
    const name = hostName(entry.replace(/^\*\./, ""));
    const listed = name && (entry.startsWith("*.") ? `*.${name}` : name);
    if (listed && (LISTED_NAME.test(listed) || NOT_REBINDABLE.test(listed))) return listed;
    throw new Refusal(
      "invalid",
      `COUNTERSIGN_ALLOWED_HOSTS takes names such as console.internal or *.example.com, not "${entry}".`,
    );
  });
}

/** The name in a Host header, without its port. */
export function hostName(header: string = ""): string | undefined {
  return header.length > 300 ? undefined : HOST_HEADER.exec(header.toLowerCase())?.[1];
}

/** Stops DNS rebinding, where another site points its own name at this console. Ports do not matter to that. */
export function isKnownHost(header: string | undefined, names: string[]): boolean {
  const name = hostName(header);
  if (name === undefined) return false;
  return (
    NOT_REBINDABLE.test(name) ||
    names.some((known) => known === name || (known.startsWith("*.") && name.endsWith(known.slice(1))))
  );
}
