import { createAction, type NewAction } from "@/lib/actions/create";
import { requestDigest } from "@/lib/actions/digests";
import { type Shown } from "@/lib/actions/shown";
import type { JobBody } from "@/lib/core/api/companion-jobs";
import { unifiedLines } from "@/lib/core/files/hunks";
import { viewFile } from "@/lib/core/files/view";
import { Refusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import { STAGED_LIMITS, type FileChange } from "@/lib/core/staged/types";
import { inertLine } from "@/lib/core/text/inert";
import { lockProfile } from "@/lib/profiles/profile";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { loadContents, storeContents } from "@/lib/services/contents";
import { type Tx } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { queueJob } from "@/lib/jobs/companion-queue";
import { currentPolicy } from "@/lib/services/policies";
import { keepSeconds } from "../undo/window";

export interface ConsoleChange {
  profileId: string;
  /** Stands where a call has its tool, such as `revoke_allowlist_entry`. */
  tool: string;
  headline: string;
  /** `before` is the content id that the person saw. Null, on either side, is a file that is not there. */
  files: { path: string; before: string | null; after: Uint8Array | null; mode?: number }[];
}

/**
 * A security lead's edit to an agent's files, as an action of the kind `console_change`, whose id it returns. It is
 * `approved` until the companion takes it, then `released`, and `settled` once read back; then it can be undone.
 * Refuses with a conflict if a file is no longer `before`, or another change to it is on its way.
 */
export async function changeFiles(tx: Tx, actor: Actor, change: ConsoleChange): Promise<string> {
  requireAbility(actor, "secure");
  const { profileId, tool } = change;
  await lockProfile(tx, profileId);
  const { hostId, agentId, home } = await tx.profile.findUniqueOrThrow({ where: { id: profileId } });
  const paths = change.files.map(({ path }) => path);
  const earlier = await changeOnItsWay(tx, profileId, paths);
  if (earlier)
    throw new Refusal("conflict", `“${earlier}” is still waiting for the host. Try again when it is done.`);
  const files = await withPresentBytes(tx, change);
  await storeContents(
    files.flatMap(({ after }) => (after ? [after] : [])),
    tx,
  );

  const id = newId();
  const body: JobBody = {
    kind: "write",
    snapshotId: id,
    keepSeconds: await keepSeconds(tx),
    files: files.map(({ path, before, after }, index) => ({
      path,
      mode: change.files[index]!.mode,
      before: before && sha256(before),
      content: after && Buffer.from(after).toString("base64"),
    })),
  };
  const shown: Shown = { display: describe(files), findings: [], args: {}, agentHome: inertLine(home) };
  const action: NewAction = {
    id,
    kind: "console_change",
    state: "approved",
    verdict: "allow",
    rule: "own_change",
    score: 0,
    headline: inertLine(change.headline),
    tool,
    agentId,
    policyVersion: (await currentPolicy(tx)).version,
    digest: requestDigest(body.files),
    subjects: paths.map((path) => subjectOf(profileId, path)),
    deciderKind: "person",
    undoExtent: "full",
    shownLength: shown.display.length,
  };
  const { createdAt: at } = (await createAction(tx, action, { actor, content: { tool, ...shown } }))!;
  // The operator is nobody who could decide.
  if (actor.kind === "person")
    await tx.decision.createMany({ data: { actionId: id, personId: actor.id, approves: true, at } });
  await queueJob(tx, { hostId, profileId }, { id, body, actionId: id });
  return id;
}

function subjectOf(profileId: string, path: string): string {
  return `file:${requestDigest([profileId, path])}`;
}

/** The headline of a change to any of these files that the host has not finished. */
export async function changeOnItsWay(
  tx: Tx,
  profileId: string,
  paths: string[],
): Promise<string | undefined> {
  const earlier = await tx.action.findFirst({
    where: {
      kind: "console_change",
      state: { in: ["approved", "released"] },
      subjects: { hasSome: paths.map((path) => subjectOf(profileId, path)) },
    },
    select: { headline: true },
  });
  return earlier?.headline;
}

async function withPresentBytes(
  tx: Tx,
  { profileId, files }: ConsoleChange,
): Promise<FileChange<Uint8Array>[]> {
  const tracked = await tx.trackedFile.findMany({
    where: { profileId, path: { in: files.map(({ path }) => path) } },
  });
  const contents = await loadContents(
    files.flatMap(({ before }) => before ?? []),
    tx,
  );
  return files.map(({ path, before, after }) => {
    const named = inertLine(path);
    if ((tracked.find((file) => file.path === path)?.contentId ?? null) !== before)
      throw new Refusal("conflict", `${named} changed after it was shown. Nothing was written: look again.`);
    if (before && !contents.has(before))
      throw new Refusal(
        "conflict",
        `The console does not have ${named} as it is now, so it cannot replace it.`,
      );
    if (after && after.length > STAGED_LIMITS.fileBytes)
      throw new Refusal("too_large", `${named} would be over the limit of 1 MiB.`);
    return { path, before: before === null ? null : contents.get(before)!, after };
  });
}

/** Everyone may read an action, and the lines round a change to a config could hold a key. */
function describe(files: FileChange<Uint8Array>[]): string {
  return files
    .map((file) => viewFile(file))
    .flatMap(({ path, before, after }) => [
      path,
      ...unifiedLines(before ?? "", after ?? "").filter(
        (line) => path !== "config.yaml" || !line.startsWith(" "),
      ),
    ])
    .join("\n");
}
