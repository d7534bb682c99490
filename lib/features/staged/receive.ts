import { setImmediate as nextTurn } from "node:timers/promises";
import { createAction, type NewAction } from "@/lib/actions/create";
import { lockAction } from "@/lib/actions/transition";
import { previewsSchema, type Wanted } from "@/lib/core/api/host";
import { parseOrRefuse } from "@/lib/core/refusal";
import { changeDigest, revision } from "@/lib/core/staged/digest";
import type { Preview } from "@/lib/core/staged/types";
import { oneLine } from "@/lib/core/text/escape";
import { inertLine } from "@/lib/core/text/inert";
import { lockProfile, ownProfile } from "@/lib/profiles/profile";
import { recordEvent } from "@/lib/services/audit/record";
import { requireHost, type Actor, type HostActor } from "@/lib/services/auth/actor";
import {
  byContentId,
  contentId,
  loadContents,
  missingContents,
  namedIn,
  withBytes,
} from "@/lib/services/contents";
import { transaction, type Tx } from "@/lib/services/db/client";
import type { Prisma, Profile } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import { keyedHash } from "@/lib/services/keys";
import { currentPolicy } from "@/lib/services/policies";
import { withdrawWrite } from "./finish";
import { inspectWrite, type Inspected } from "./inspect";
import { storedRevision } from "./reconcile";
import { recordKey, sealJobDetails } from "./record-key";

interface Arrival extends Inspected {
  preview: Preview<string>;
  headline: string;
  digest: string;
}

export async function receivePreviews(host: Actor, profileId: string, input: unknown): Promise<Wanted> {
  requireHost(host);
  const { previews } = parseOrRefuse(previewsSchema, input);
  const profile = await ownProfile(host, profileId);
  const wantedContents = await missingContents(previews.flatMap(({ files }) => namedIn(files)));

  const arrivals: Arrival[] = [];
  for (const preview of previews) {
    const stored = preview.files.map(byContentId);
    const files = withBytes(stored, await loadContents(namedIn(stored)));
    if (!files) continue;
    const digest = keyedHash("digest", `${profile.id} ${changeDigest(preview)}`);
    arrivals.push({
      preview,
      digest,
      headline: oneLine(inertLine(preview.headline), 160),
      ...inspectWrite(preview, files),
    });
    // Agents are waiting on this process meanwhile.
    await nextTurn();
  }

  await transaction(async (tx) => {
    await lockProfile(tx, profile.id);
    const refreshed: Record<string, string> = {};
    for (const arrival of arrivals) {
      const actionId = await place(tx, host, profile, arrival);
      if (actionId) refreshed[actionId] = arrival.digest;
    }
    // One write to a memory file changes the preview of every other, so these share a record.
    const count = Object.keys(refreshed).length;
    if (count > 0)
      await recordEvent(tx, {
        type: "staged.refreshed",
        actor: host,
        facts: { profile: profile.id, count },
        content: refreshed,
      });
  });
  return { wantedContents };
}

/** Holds a new record, or brings a known one up to date and returns its action's id. */
async function place(
  tx: Tx,
  host: HostActor,
  profile: Profile,
  arrival: Arrival,
): Promise<string | undefined> {
  const { preview, digest, score, headline } = arrival;
  const known = await tx.stagedWrite.findUnique({
    where: { openKey: recordKey(profile.id, preview) },
    select: { actionId: true },
  });
  const locked = known && (await lockAction(tx, known.actionId));
  if (locked) {
    const { id, state } = locked.action;
    if (state === "held") {
      // The new digest voids every nonce that was minted for the old preview.
      const staged = { update: previewColumns(id, arrival) };
      await tx.action.update({
        where: { id },
        data: { digest, score, headline, shownLength: arrival.display.length, staged },
        select: { id: true },
      });
      return id;
    }
    if (state !== "approved" || locked.action.digest === digest) return undefined;
    await withdrawWrite(locked, host, "The files changed after this was approved, so nothing was written.");
  }
  await hold(tx, host, profile, arrival);
  return undefined;
}

async function hold(tx: Tx, host: HostActor, profile: Profile, arrival: Arrival): Promise<void> {
  const { preview, digest, score, headline, display, findings } = arrival;
  const id = newId();
  const { agentId } = profile;
  const origin = await tx.stagedOrigin.findFirst({ where: { agentId, recordId: preview.id } });
  const action: NewAction = {
    id,
    kind: "staged_write",
    state: "held",
    verdict: "hold",
    rule: "staged_write",
    score,
    headline,
    tool: preview.subsystem === "memory" ? "memory" : "skill_manage",
    agentId,
    session: origin?.session,
    policyVersion: (await currentPolicy(tx)).version,
    digest,
    shownLength: display.length,
  };
  const content = { display, findings, args: {} };
  await createAction(tx, action, { actor: host, facts: { agent: agentId }, content });
  await tx.stagedWrite.createMany({
    data: {
      ...previewColumns(id, arrival),
      actionId: id,
      profileId: profile.id,
      openKey: recordKey(profile.id, preview),
    },
  });
}

function previewColumns(
  actionId: string,
  { preview, display, findings, linesAdded, linesRemoved }: Arrival,
): Omit<Prisma.StagedWriteCreateManyInput, "actionId" | "profileId"> {
  const { subsystem, id, recordHash, status, origin, stagedAt } = preview;
  const files = preview.files.map(byContentId);
  return {
    subsystem,
    status,
    origin,
    // A record can claim any date, and PostgreSQL has no year 0.
    stagedAt: new Date(Math.max(0, Date.parse(stagedAt))),
    linesAdded,
    linesRemoved,
    recordId: inertLine(id),
    recordContentId: contentId(recordHash),
    revision: storedRevision(revision(preview)),
    cause: preview.cause && inertLine(preview.cause),
    target: oneLine(inertLine(preview.target), 200),
    files: files.map((file) => ({ ...file })),
    contentIds: [contentId(recordHash), ...namedIn(files)],
    shown: JSON.stringify({ display, findings }),
    dependsOn: preview.dependsOn.map((other) => inertLine(other)),
    conflictsWith: preview.conflictsWith.map((other) => inertLine(other)),
    sealedJob: sealJobDetails(actionId, { subsystem, id, recordHash, changeDigest: changeDigest(preview) }),
  };
}
