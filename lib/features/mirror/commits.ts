import { setImmediate as breathe } from "node:timers/promises";
import { decisionsOn } from "@/lib/actions/decisions";
import { mirroredContent } from "@/lib/core/mirror/content";
import { type Attribution, commitMessage } from "@/lib/core/mirror/message";
import { mirroredPath } from "@/lib/core/mirror/paths";
import type { FileChange } from "@/lib/core/staged/types";
import { awaitContents } from "@/lib/profiles/mirror-queue";
import { loadContents } from "@/lib/services/contents";
import { db } from "@/lib/services/db/client";
import type { MirrorChange } from "@/lib/services/db/generated/client";
import type { NewCommit } from "@/lib/services/git";

const COMMITS_A_PUSH = 200;
const FILES_IN_MEMORY = 20;
/** A host sends a file's content just after listing it, or never if the file is too large or has changed again. */
const CONTENT_PATIENCE_SECONDS = 60;

export type Queued = MirrorChange & { folder: string };

/** The oldest changes. One that waits for its content holds back the later ones of its own profile only. */
export function readyChanges(most = COMMITS_A_PUSH): Promise<Queued[]> {
  return db().$queryRaw<Queued[]>`
    WITH waiting AS MATERIALIZED (
      SELECT "profileId", min(serial) AS serial FROM "MirrorChange"
      WHERE at > now() - make_interval(secs => ${CONTENT_PATIENCE_SECONDS}::float8)
        AND cardinality("contentIds") > (SELECT count(*) FROM "Content" c WHERE c.id = ANY("contentIds"))
      GROUP BY 1)
    SELECT m.*, f.name AS folder FROM "MirrorChange" m JOIN "MirrorFolder" f USING ("profileId")
      LEFT JOIN waiting w USING ("profileId")
    WHERE w.serial IS NULL OR m.serial < w.serial ORDER BY m.serial LIMIT ${most}`;
}

async function attributionOf({ id, folder, source, actionId }: Queued): Promise<Attribution> {
  const known = { id, profile: folder, route: source };
  if (!actionId) return known;
  // That action's session and approver made the change that this one takes back.
  if (source === "undo") return { ...known, undoes: actionId };
  const action = await db().action.findUnique({ where: { id: actionId } });
  if (!action) return { ...known, action: actionId };
  const [latest] = await decisionsOn(db(), actionId);
  const approvals = {
    person: latest ? `person ${latest.person.name}` : "person",
    grant: `grant ${action.grantId}`,
    model: `model ${action.deciderModel}`,
    rule: `rule ${action.rule}`,
  };
  return {
    ...known,
    action: actionId,
    session: action.session,
    tool: action.kind === "console_change" ? undefined : action.tool,
    approval: action.deciderKind ? approvals[action.deciderKind] : undefined,
  };
}

async function* maskedFiles({ profileId, folder }: Queued, files: FileChange<string>[]): NewCommit["files"] {
  for (let start = 0; start < files.length; start += FILES_IN_MEMORY) {
    const some = files.slice(start, start + FILES_IN_MEMORY);
    const ids = some.flatMap(({ after }) => after ?? []);
    const contents = await loadContents(ids);
    const missing = ids.filter((id) => !contents.has(id));
    if (missing.length > 0) await awaitContents(profileId, missing);
    for (const { path, after } of some) {
      const content = after === null ? null : mirroredContent(path, contents.get(after));
      yield { path: `profiles/${folder}/${mirroredPath(path)}`, content };
      // Masking is slow enough to keep a waiting agent from its answer.
      await breathe();
    }
  }
}

export async function commitsFor(changes: Queued[]): Promise<NewCommit[]> {
  const commits: NewCommit[] = [];
  for (const change of changes) {
    const files = change.files as unknown as FileChange<string>[];
    const message = commitMessage(files, await attributionOf(change));
    commits.push({ message, at: change.at, files: maskedFiles(change, files) });
  }
  return commits;
}
