import type { ProfileReport } from "@/lib/core/api/host";
import { STAGED_LIMITS } from "@/lib/core/staged/types";
import { addVersions, type NewVersion } from "@/lib/profiles/add-version";
import { lockProfile } from "@/lib/profiles/profile";
import type { HostActor } from "@/lib/services/auth/actor";
import { contentId } from "@/lib/services/contents";
import { databaseNow, transaction, type Tx } from "@/lib/services/db/client";
import type { Profile } from "@/lib/services/db/generated/client";
import { filesOf } from "../staged/finish";
import { creditFor, writersBetween } from "./attribute";
import { copiedByHermes } from "./bundled";
import { compareAwaited } from "./compare-awaited";
import { recordChanges } from "./record-changes";
import { observeUnkept } from "./unkept";

const OWNER_MAY_RUN = 0o100;

type Listed = Map<string, { contentId: string; mode?: number; bytes?: number; bundled?: boolean }>;

/** Keeps a version of each file that differs from the last listing, with the route that it came by. */
export async function observeFiles(host: HostActor, { id }: Profile, report: ProfileReport): Promise<void> {
  const { files, unkept, unchangedSecondsAgo } = report;
  if (!files) return;
  const listed: Listed = new Map(
    files.map((file) => [file.path, { ...file, contentId: contentId(file.sha256) }]),
  );
  await transaction(async (tx) => {
    await lockProfile(tx, id);
    const now = await databaseNow(tx);
    const profile = await tx.profile.findUniqueOrThrow({ where: { id }, include: { agent: true } });
    const { listedAt } = profile;
    await compareAwaited(tx, host, profile, {
      // The host no longer has it, or has been asked twice.
      isLost: (version) =>
        listed.get(version.path)?.contentId !== version.contentId || listedAt! > version.at,
    });
    if (unkept) await observeUnkept(tx, id, unkept, now);

    const changes = await differences(tx, id, listed);
    if (changes.length > 0) {
      const lookedAt = now.getTime() - (unchangedSecondsAgo ?? Infinity) * 1000;
      const notBefore = listedAt && new Date(Math.max(listedAt.getTime(), lookedAt));
      const writers = notBefore ? await writersBetween(tx, profile, notBefore, now) : [];
      const copied = await copiedByHermes(tx, id, changes, listed);
      const versions: NewVersion[] = [];
      for (const change of changes) {
        const canCompare =
          change.before !== change.after && (listed.get(change.path)?.bytes ?? 0) <= STAGED_LIMITS.fileBytes;
        const credit = canCompare ? await creditFor(tx, id, writers, change) : undefined;
        const isFirstSeen = !listedAt || (change.before === null && copied.has(change.path));
        versions.push({
          ...change,
          ...credit,
          source: credit ? "released_call" : isFirstSeen ? "baseline" : "outside",
        });
      }
      await addVersions(tx, id, versions, now, notBefore);
      await recordChanges(tx, host, profile, versions, copied);
    }
    await noteModes(tx, id, listed);
    await tx.profile.update({ where: { id }, data: { listedAt: now } });
  });
}

/** Of the changes to a mode alone, only the one that lets a file run, or stops it, is a version. */
async function differences(tx: Tx, profileId: string, listed: Listed): Promise<Omit<NewVersion, "source">[]> {
  const tracked = new Map(
    (await tx.trackedFile.findMany({ where: { profileId } })).map((file) => [file.path, file]),
  );
  // These are mid-write, and their job's outcome will account for them.
  const applying = await tx.stagedWrite.findMany({
    where: { profileId, action: { state: { in: ["released", "unknown"] }, job: { finishedAt: null } } },
    select: { files: true },
  });
  const skipped = new Set(applying.flatMap(filesOf).map(({ path }) => path));

  return [...new Set([...tracked.keys(), ...listed.keys()])].flatMap((path) => {
    const [was, is] = [tracked.get(path), listed.get(path)];
    const [before, after] = [was?.contentId ?? null, is?.contentId ?? null];
    const changedBits = typeof was?.mode === "number" && is?.mode !== undefined ? was.mode ^ is.mode : 0;
    const isSame = before === after && (changedBits & OWNER_MAY_RUN) === 0;
    return isSame || skipped.has(path) ? [] : { path, before, after, mode: is?.mode };
  });
}

/** A version that the companion wrote, or that an older one reported, gets its mode from the next listing. */
async function noteModes(tx: Tx, profileId: string, listed: Listed): Promise<void> {
  const files = [...listed].filter(([, { mode }]) => mode !== undefined);
  await tx.$executeRaw`
    WITH noted AS (
      UPDATE "TrackedFile" f SET mode = l.mode
      FROM unnest(${files.map(([path]) => path)}::text[], ${files.map(([, file]) => file.contentId)}::text[],
        ${files.map(([, file]) => file.mode)}::int[]) l(path, content, mode)
      WHERE f."profileId" = ${profileId}::uuid AND f.path = l.path AND f."contentId" = l.content AND f.mode IS DISTINCT FROM l.mode
      RETURNING f.path, f.mode, f."changedAt")
    UPDATE "FileVersion" v SET mode = noted.mode FROM noted
    WHERE v."profileId" = ${profileId}::uuid AND v.path = noted.path AND v.at = noted."changedAt" AND v.mode IS NULL`;
}
