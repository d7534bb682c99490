import { hash } from "node:crypto";
import fs from "node:fs";
import { relative } from "node:path";
import { type AuditedSession, CONDUCT_LIMITS, type HistoryProblem } from "@/lib/core/api/conduct";
import { outlineSession } from "@/lib/core/conduct/outline";
import { merged } from "@/lib/core/conduct/transcript";
import type { Transcript } from "@/lib/core/conduct/types";
import { groupBy } from "@/lib/core/group";
import { plainLine } from "@/lib/core/text/inert";
import { Bounds } from "../companion/bounds";
import { stampOf } from "../companion/stamp";
import { historyOfProfile, isDatabase, type OnProblem } from "./find";
import { checked, readSessionFile, reasonOf } from "./read-history";
import { type StoredSession, storedSessions } from "./state-db";

/** What one reading of a file taught, so that it is not read again until it changes. */
export interface FileNote {
  path: string;
  stamp: string;
  session: string;
  atMs: number;
}

export interface ChangesRequest {
  bounds: Pick<Bounds, "home" | "allowed">;
  profile: string;
  conversations: boolean;
  /** Names the checks. When it changes, every session counts as changed. */
  version: string;
  revisions: [session: string, revision: string][];
  files: FileNote[];
}

export type Change = { audited: AuditedSession } | { end: { files: FileNote[]; problems: HistoryProblem[] } };

function sessionName(id: string): string {
  return plainLine(id, CONDUCT_LIMITS.session) || "(no name)";
}

function noteOf(
  path: string,
  profile: string,
  known: FileNote | undefined,
  onProblem: OnProblem,
): FileNote[] {
  const stats = fs.statSync(path);
  const stamp = stampOf(stats);
  if (known?.stamp === stamp) return [known];
  return readSessionFile(path, onProblem).map(({ conversation, time }) => ({
    path,
    stamp,
    session: sessionName(conversation ?? relative(profile, path).replace(/^sessions\/|\.json$/gi, "")),
    atMs: Date.parse(time ?? "") || stats.mtimeMs,
  }));
}

function survey(
  { bounds: { home, allowed }, profile, files }: ChangesRequest,
  onProblem: OnProblem,
): { databases: string[]; notes: FileNote[] } {
  const bounds = new Bounds(home, allowed);
  const known = new Map(files.map((note) => [note.path, note]));
  const databases: string[] = [];
  const notes: FileNote[] = [];
  for (const path of historyOfProfile(profile, onProblem)) {
    try {
      bounds.locate(path);
      if (isDatabase(path)) databases.push(path);
      else notes.push(...noteOf(path, profile, known.get(path), onProblem));
    } catch (error) {
      onProblem(path, reasonOf(error));
    }
  }
  return { databases, notes };
}

/** A database comes first, since it is most of the history. */
function shortList(problems: Map<string, string>, profile: string): HistoryProblem[] {
  const all = [...problems]
    .sort(([a], [b]) => Number(isDatabase(b)) - Number(isDatabase(a)))
    .map(([path, reason]) => ({
      path: plainLine(relative(profile, path) || path, CONDUCT_LIMITS.path),
      reason: plainLine(reason, CONDUCT_LIMITS.reason),
    }));
  if (all.length <= CONDUCT_LIMITS.problems) return all;
  const named = all.slice(0, CONDUCT_LIMITS.problems - 1);
  const reason = "Run `countersign sessions audit` on the host to see them all.";
  return [...named, { path: `${all.length - named.length} more files`, reason }];
}

/** Audits those of a profile's sessions that the console lacks or has an older revision of, one at a time. */
export async function* changedSessions(request: ChangesRequest): AsyncIterable<Change> {
  const { profile, conversations, version } = request;
  const revisions = new Map(request.revisions);
  const problems = new Map<string, string>();
  const onProblem: OnProblem = (path, reason) => problems.set(path, reason);
  const { databases, notes } = survey(request, onProblem);
  const copiesOf = groupBy(notes, ({ session }) => session);
  const seen = new Set<string>();

  function* ifChanged(session: string, stored?: StoredSession): Iterable<Change> {
    if (seen.has(session)) return;
    seen.add(session);
    const copies = copiesOf.get(session) ?? [];
    const activity = stored?.activity();
    const stamps = [version, conversations, activity?.stamp, ...copies.map(({ stamp }) => stamp)];
    const revision = hash("sha256", stamps.join("\n"), "base64url").slice(0, 22);
    if (revisions.get(session) === revision) return;
    let longest: Transcript | undefined = stored?.read();
    for (const { path } of copies)
      for (const copy of readSessionFile(path, onProblem)) longest = longest ? merged(longest, copy) : copy;
    const outline = longest && checked(longest, (each) => outlineSession(each, conversations), onProblem);
    if (!outline) return;
    const lastMs = copies.reduce((last, { atMs }) => Math.max(last, atMs), activity?.lastMs ?? 0);
    const activeAt = new Date(Math.min(Math.max(lastMs, 0), Date.now())).toISOString();
    yield { audited: { session, revision, activeAt, ...outline } };
  }

  let isWhole = true;
  for (const path of databases) {
    try {
      for await (const stored of storedSessions(path, (caution) => onProblem(path, caution)))
        yield* ifChanged(sessionName(stored.id), stored);
    } catch (error) {
      onProblem(path, reasonOf(error));
      isWhole = false;
    }
  }
  // While a database cannot be read, an old dump must not replace what was learnt from it.
  for (const session of copiesOf.keys()) if (isWhole || !revisions.has(session)) yield* ifChanged(session);
  yield { end: { files: notes, problems: shortList(problems, profile) } };
}
