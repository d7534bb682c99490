// skills/.curator_ledger.jsonl: Hermes's own list of changes to skills, each with the whole skill before and after.
import { z } from "zod";
import { type LedgerEntry, ledgerSchema } from "../api/host";
import { parseJson } from "../json/parse";

const listing = z.array(z.object({ path: z.string(), sha256: z.string() })).nullish();
const lineSchema = z.object({
  id: z.string(),
  ts: z.string(),
  actor: z.string().catch("unknown"),
  evidence: z
    .object({ session_id: z.string().max(256) })
    .nullable()
    .catch(null),
  before: listing,
  after: listing,
});

/** `nameOf` gives the name under which a file is tracked, if it is. Undefined for a line that does not read. */
export function parseLedgerLine(
  line: string,
  nameOf: (path: string) => string | undefined,
): LedgerEntry | undefined {
  try {
    const { id, ts, actor, evidence, ...sides } = lineSchema.parse(parseJson(line.trim()));
    const [before, after] = [sides.before, sides.after].map(
      (side) => new Map(side?.map(({ path, sha256 }) => [nameOf(path), sha256])),
    ) as [Map<string | undefined, string>, Map<string | undefined, string>];
    const files = [...new Set([...before.keys(), ...after.keys()])]
      .map((path) => ({ path, before: before.get(path) ?? null, after: after.get(path) ?? null }))
      .filter((file) => file.path !== undefined && file.before !== file.after);
    const at = new Date(ts).toISOString();
    const entry = { id, at, actor: actor.slice(0, 100), session: evidence?.session_id ?? null, files };
    return ledgerSchema.shape.entries.element.parse(entry);
  } catch {
    return undefined;
  }
}
