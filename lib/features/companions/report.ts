import {
  contentsSchema,
  profileReportSchema,
  type ProfileReply,
  type ProfileReport,
} from "@/lib/core/api/host";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { STAGED_LIMITS } from "@/lib/core/staged/types";
import { inertLine } from "@/lib/core/text/inert";
import { noteHostSeen } from "@/lib/profiles/profile";
import { recordEvent } from "@/lib/services/audit/record";
import { requireHost, type Actor, type HostActor } from "@/lib/services/auth/actor";
import { secretHash } from "@/lib/services/auth/tokens";
import { missingContents, storeContents } from "@/lib/services/contents";
import { db, lockByName, transaction, type Tx } from "@/lib/services/db/client";
import type { Profile } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import { observeAllowlist } from "../allowlist/observe";
import { saveHostFacts } from "../posture/facts";
import { observePosture } from "../posture/observe";
import { reconcileRecords } from "../staged/reconcile";
import { compareArrived } from "../versions/compare-awaited";
import { observeFiles } from "../versions/observe";
import { saveUndoOnly } from "./undo-only";

/** Takes a profile as it is now, and answers with what the companion should send next. */
export async function reportProfile(host: Actor, input: unknown): Promise<ProfileReply> {
  requireHost(host);
  const report = parseOrRefuse(profileReportSchema, input);
  await noteHostSeen(host);
  if (report.undoOnly) {
    const { id } = await transaction((tx) => saveUndoOnly(tx, host, report));
    return { profileId: id, wantedPreviews: [], wantedContents: [] };
  }
  const profile = await transaction((tx) => saveProfile(tx, host, report));
  await observeFiles(host, profile, report);
  await observeSettings(host, profile.id);
  return {
    profileId: profile.id,
    wantedPreviews: await reconcileRecords(host, profile, report.records),
    wantedContents: await missingContents(report.files?.map(({ sha256 }) => sha256) ?? []),
  };
}

export async function receiveContents(host: Actor, input: unknown): Promise<{ stored: number }> {
  requireHost(host);
  const contents = parseOrRefuse(contentsSchema, input).contents.map((base64) =>
    Buffer.from(base64, "base64"),
  );
  if (contents.some(({ length }) => length > STAGED_LIMITS.fileBytes)) {
    throw new Refusal("too_large", "A content is over the limit of 1 MiB.");
  }
  await compareArrived(host, contents);
  await storeContents(contents);
  for (const { id } of await db().profile.findMany({
    where: { hostId: host.id, undoOnly: false },
    select: { id: true },
  }))
    await observeSettings(host, id);
  return { stored: contents.length };
}

async function observeSettings(host: HostActor, profileId: string): Promise<void> {
  await observeAllowlist(host, profileId);
  await observePosture(host, profileId);
}

async function saveProfile(tx: Tx, host: HostActor, report: ProfileReport): Promise<Profile> {
  await lockByName(tx, `profiles of ${host.id}`);
  const key = { hostId: host.id, home: report.home };
  const known = await tx.profile.findUnique({ where: { hostId_home: key } });
  const data = {
    agentId: (await provenAgent(tx, host, report)) ?? known?.agentId ?? (await namedAgent(tx, host, report)),
    skillsGate: report.writeGates?.skills ?? null,
    memoryGate: report.writeGates?.memory ?? null,
    canaryTasks: report.canaryTasks ?? null,
    problems: report.problems.map((problem) => inertLine(problem)),
  };
  const profile = await tx.profile.upsert({
    where: { hostId_home: key },
    create: { id: newId(), ...key, ...data },
    update: data,
  });
  if (report.facts) await saveHostFacts(tx, profile.id, report.facts);
  const { agentId, skillsGate, memoryGate } = profile;
  if (known?.agentId !== agentId || known.skillsGate !== skillsGate || known.memoryGate !== memoryGate) {
    await recordEvent(tx, {
      type: "profile.reported",
      actor: host,
      facts: { profile: profile.id, agent: agentId, skillsGate, memoryGate },
      content: { home: inertLine(report.home) },
    });
  }
  return profile;
}

/** A cloned profile carries a copy of the plugin's token, so an agent stays with the first profile that showed it. */
async function provenAgent(
  tx: Tx,
  host: HostActor,
  { agentToken, home }: ProfileReport,
): Promise<string | undefined> {
  if (!agentToken) return undefined;
  const agent = await tx.agent.findFirst({
    where: {
      tokens: { some: { hash: secretHash(agentToken), revokedAt: null } },
      OR: [{ hostId: null }, { hostId: host.id }],
      profiles: { none: { home: { not: home } } },
    },
  });
  if (agent?.hostId === null) await tx.agent.update({ where: { id: agent.id }, data: { hostId: host.id } });
  return agent?.id;
}

/** A name proves nothing, so it finds only a free agent of this host. Otherwise it gets a number. */
async function namedAgent(tx: Tx, host: HostActor, report: ProfileReport): Promise<string> {
  for (let number = 1; ; number++) {
    const name = number === 1 ? report.name : `${report.name.slice(0, 110).toWellFormed()}-${number}`;
    await lockByName(tx, `agent ${name}`);
    const agent = await tx.agent.findUnique({ where: { name }, include: { profiles: true } });
    if (!agent) return (await tx.agent.create({ data: { id: newId(), name, hostId: host.id } })).id;
    if (agent.hostId === host.id && agent.profiles.length === 0) return agent.id;
  }
}
