import { codePoints, strip, stripEnd, withCrlf, withLf } from "../../text/python";
import { wordSet } from "../../text/words";
import { invalid, quoted } from "../obstacle";

const DELIMITER = "\n§\n";
const ANY_DELIMITER = /(?:\r\n?|\n)§(?:\r\n?|\n)/;
const UNTAGGED = "unknown";
const SOURCES = wordSet("user_input external_tool agent_authored system unknown");
const TRUST = wordSet("unknown untrusted low medium trusted");

/** A memory file as Hermes reads it. */
export interface MemoryEntries {
  /** With LF endings, and without repeats. */
  entries: string[];
  /** False if writing the entries back would change more than the ends of the file. */
  isCanonical: boolean;
  /** The file's text with these entries. Unlike Hermes, it keeps the BOM and the line endings. */
  textWith(entries: readonly string[]): string;
}

export function parseEntries(file: string): MemoryEntries {
  const bom = file.startsWith("\uFEFF") ? "\uFEFF" : "";
  const body = file.slice(bom.length);
  const saved = body.split(ANY_DELIMITER).flatMap((entry) => strip(entry) || []);
  const asSaved = new Map(saved.map((entry) => [withLf(entry), entry]));
  const usesCrlf = body.charAt(body.indexOf("\n") - 1) === "\r";
  const styled = (text: string): string => (usesCrlf ? withCrlf(text) : text);
  return {
    entries: [...asSaved.keys()],
    isCanonical: strip(withLf(body)) === saved.map(withLf).join(DELIMITER),
    textWith: (entries) =>
      bom + entries.map((entry) => asSaved.get(entry) ?? styled(entry)).join(styled(DELIMITER)),
  };
}

export const DELIMITER_SIZE = DELIMITER.length;

export function sizeOf(entries: readonly string[]): number {
  return codePoints(entries.join(DELIMITER));
}

/** The entry with the tag that says where it came from, if the record gives one. */
export function tagged(entry: string, source: unknown = UNTAGGED, trust: unknown = UNTAGGED): string {
  if (typeof source !== "string" || !SOURCES.has(source)) {
    throw invalid(
      `Hermes knows no source_class ${quoted(typeof source === "string" ? source : JSON.stringify(source))}.`,
    );
  }
  if (typeof trust !== "string" || !TRUST.has(trust)) {
    throw invalid(
      `Hermes knows no trust_tier ${quoted(typeof trust === "string" ? trust : JSON.stringify(trust))}.`,
    );
  }
  return source === UNTAGGED && trust === UNTAGGED ? entry : `${entry} ⟦src:${source}|trust:${trust}⟧`;
}

export function untagged(entry: string): string {
  const tag = entry.endsWith("⟧") ? /⟦src:(\w+)\|trust:(\w+)⟧$/.exec(entry) : null;
  return tag && SOURCES.has(tag[1]!) && TRUST.has(tag[2]!) ? stripEnd(entry.slice(0, tag.index)) : entry;
}
