import { plainLine } from "@/lib/core/text/inert";
import { currentFile } from "@/lib/profiles/current-file";

const MEMORY_FILES = ["memories/MEMORY.md", "memories/USER.md"];
const MOST_ENTRIES = 5;
const LONGEST_ENTRY = 600;
/** A name such as "7" would match by chance. */
const SHORTEST_NAME = 3;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** As a word of its own, so that L-204 is not found in L-2041. */
function mentions(entry: string, name: string): boolean {
  for (let at = entry.indexOf(name); at >= 0; at = entry.indexOf(name, at + 1)) {
    if (!WORD_CHARACTER.test(`${entry[at - 1] ?? ""}${entry[at + name.length] ?? ""}`)) return true;
  }
  return false;
}

/** The entries of an agent's memory that mention a record by any of its names, masked. */
export async function memoryMentioning(profileId: string, names: string[]): Promise<string[] | undefined> {
  const wanted = names.filter(({ length }) => length >= SHORTEST_NAME).map((name) => name.toLowerCase());
  if (wanted.length === 0) return undefined;
  const files = await Promise.all(MEMORY_FILES.map((path) => currentFile(profileId, path)));
  const entries = files
    .flatMap((file) => (file ? new TextDecoder().decode(file.bytes).split(/^§\r?$/m) : []))
    .filter((entry) => wanted.some((name) => mentions(entry.toLowerCase(), name)))
    .slice(0, MOST_ENTRIES);
  return entries.length > 0 ? entries.map((entry) => plainLine(entry.trim(), LONGEST_ENTRY)) : undefined;
}
