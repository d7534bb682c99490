import type { Settings } from "@/lib/core/hermes/config";
import { gateFault } from "@/lib/core/hermes/posture/check-gate";
import { loosenings, reportedLoosenings } from "@/lib/core/hermes/posture/drift";
import type { HostFacts, SelfReport } from "@/lib/core/hermes/posture/facts";
import { readConfig } from "@/lib/core/hermes/posture/read-config";
import { lockProfile } from "@/lib/profiles/profile";
import type { Actor } from "@/lib/services/auth/actor";
import { loadContents } from "@/lib/services/contents";
import { db, transaction, type Tx } from "@/lib/services/db/client";
import type { VersionSource } from "@/lib/services/db/generated/client";
import { keyedHash, sealJson, unsealJson } from "@/lib/services/keys";
import { awaitNextCall } from "../agents/proof";
import { hostFactsOf } from "./facts";
import { CONFIG, recordLoosenings, type Loosened } from "./record";

const UNREADABLE = "config.yaml no longer reads, so Hermes will start with no gate and no deny rules.";

/** The profile as it was last compared. */
interface Seen {
  /** The last config that read, so that mending a broken file cannot slip a change past. */
  configId: string | null;
  isBroken: boolean;
  changedAt: number;
  facts: HostFacts;
  self: SelfReport;
}

interface Inputs extends SelfReport {
  agentId: string;
  agentName: string;
  contentId: string | null;
  changedAt: Date | null;
  source: VersionSource | null;
  isAwaited: boolean;
  factsDigest: string | null;
  seenDigest: string | null;
}

interface Version {
  contentId: string | null;
  source: VersionSource | null;
  actionId?: string | null;
}

/** Undefined if nothing has changed since the last comparison, which takes one statement to tell. */
async function changedInputs(tx: Tx, profileId: string): Promise<(Inputs & { digest: string }) | undefined> {
  const [inputs] = await tx.$queryRaw<Inputs[]>`
    SELECT a.id AS "agentId", a.name AS "agentName", a.yolo, a."reachesDataFolder", a."otherHooks",
      f."contentId", f."changedAt", f.source::text, s."factsDigest", s."seenDigest",
      p."listedAt" IS NULL OR (f."contentId" IS NOT NULL AND NOT EXISTS (SELECT FROM "Content" WHERE id = f."contentId")) AS "isAwaited"
    FROM "Profile" p JOIN "Agent" a ON a.id = p."agentId"
      LEFT JOIN "TrackedFile" f ON f."profileId" = p.id AND f.path = ${CONFIG}
      LEFT JOIN "Posture" s ON s."profileId" = p.id
    WHERE p.id = ${profileId}::uuid`;
  if (!inputs) return undefined;
  const digest = keyedHash("digest", `posture ${JSON.stringify({ ...inputs, seenDigest: undefined })}`);
  return digest === inputs.seenDigest ? undefined : { ...inputs, digest };
}

/** Gives the settings of a content id: undefined if its bytes never came, and null if they do not read. */
async function configReader(
  tx: Tx,
  ids: (string | null)[],
): Promise<(id: string | null) => Settings | null | undefined> {
  const contents = await loadContents(
    ids.filter((id) => id !== null),
    tx,
  );
  return (id) => {
    const bytes = id === null ? null : contents.get(id);
    if (bytes === undefined) return undefined;
    const read = readConfig(bytes);
    return "problem" in read ? null : read.config.settings;
  };
}

/** Goes through each version in turn, so that a change by the console hides none made before or after it. */
async function compare(
  tx: Tx,
  profileId: string,
  seen: Seen,
  current: Version,
  now: Pick<Seen, "facts" | "self">,
): Promise<{ steps: Loosened[]; last: Pick<Seen, "configId" | "isBroken">; hadFault?: boolean }> {
  const since = await tx.fileVersion.findMany({
    where: { profileId, path: CONFIG, ledgerId: null, at: { gt: new Date(seen.changedAt) } },
    orderBy: [{ at: "asc" }, { id: "asc" }],
  });
  const versions: Version[] = since.at(-1)?.contentId === current.contentId ? since : [...since, current];
  const settingsOf = await configReader(tx, [seen.configId, ...versions.map(({ contentId }) => contentId)]);
  const last = { configId: seen.configId, isBroken: seen.isBroken };
  let settings = settingsOf(seen.configId) ?? {};
  // The config is compared under the old facts, so that a change to both at once shows in one of the two.
  // But a plugin or a secret that came with a setting belongs to it.
  const facts: HostFacts = {
    ...seen.facts,
    plugin: now.facts.plugin === "installed" ? "installed" : seen.facts.plugin,
    signingVariables: now.facts.signingVariables?.concat(seen.facts.signingVariables ?? []),
  };
  const steps: Loosened[] = [];
  let hadFault = false;
  for (const { contentId, source, actionId } of now.facts.configWithheld ? [] : versions) {
    const next = settingsOf(contentId);
    if (next === undefined) continue;
    const whats = next
      ? loosenings({ settings, facts }, { settings: next, facts })
      : last.isBroken
        ? []
        : [UNREADABLE];
    steps.push({ whats, outside: source !== "console" && source !== "undo", actionId });
    last.isBroken = next === null;
    hadFault ||= !next || gateFault(next, {}) !== undefined;
    if (next) [settings, last.configId] = [next, contentId];
  }
  const onHost = loosenings({ settings, facts: seen.facts }, { settings, facts: now.facts });
  return {
    last,
    hadFault,
    steps: [...steps, { whats: [...onHost, ...reportedLoosenings(seen.self, now.self)], outside: true }],
  };
}

/** Called after each of a profile's reports, when its files' contents arrive, and when its agent reports. */
export async function observePosture(reporter: Actor, profileId: string): Promise<void> {
  if (!(await changedInputs(db(), profileId))) return;
  await transaction(async (tx) => {
    await lockProfile(tx, profileId);
    const inputs = await changedInputs(tx, profileId);
    if (!inputs) return;
    await tx.posture.createMany({ data: { profileId }, skipDuplicates: true });
    const posture = await tx.posture.findUniqueOrThrow({ where: { profileId } });
    const reported = hostFactsOf(posture);
    // Facts are about the config that they came with, so they wait for its bytes.
    if (inputs.isAwaited && !reported.configWithheld && !reported.removed) return;

    const { contentId, yolo, reachesDataFolder, otherHooks } = inputs;
    const seen = posture.sealedSeen && unsealJson<Seen>(posture.sealedSeen, profileId);
    // What is unknown for a while is then compared with what was last known.
    const now = {
      facts: { ...seen?.facts, ...(reported.switches && { backend: undefined }), ...reported },
      self: {
        yolo: yolo ?? seen?.self.yolo ?? null,
        reachesDataFolder: reachesDataFolder ?? seen?.self.reachesDataFolder ?? null,
        otherHooks: otherHooks ?? seen?.self.otherHooks ?? null,
      },
    };
    const settings = (await configReader(tx, [contentId]))(contentId);
    const { steps, last, hadFault } = seen
      ? await compare(tx, profileId, seen, inputs, now)
      : { steps: [], last: { configId: settings ? contentId : null, isBroken: settings === null } };
    await recordLoosenings(tx, reporter, { profileId, ...inputs }, steps);

    const next: Seen = { ...last, ...now, changedAt: inputs.changedAt?.getTime() ?? 0 };
    const fault = settings
      ? gateFault(settings, reported)?.cause
      : settings === null && "Hermes cannot read its config.yaml.";
    const standing = (!reported.configWithheld && !reported.removed && fault) || null;
    // A fault may also have come and gone between two reports.
    if (!standing && (posture.gateFault || hadFault)) await awaitNextCall(tx, inputs.agentId, "mended");
    else if (seen?.facts.pluginDigest && seen.facts.pluginDigest !== now.facts.pluginDigest)
      await awaitNextCall(tx, inputs.agentId, "replaced");
    await tx.posture.update({
      where: { profileId },
      data: {
        sealedSeen: sealJson(next, profileId),
        seenDigest: inputs.digest,
        gateFault: standing,
      },
    });
  });
}
