import type { ProfileReport } from "@/lib/core/api/host";
import { isSettingsFile } from "@/lib/core/files/writers";
import type { FileChange } from "@/lib/core/staged/types";
import { oneLine } from "@/lib/core/text/escape";
import { inertLine } from "@/lib/core/text/inert";
import { secondsAfter } from "@/lib/core/time";
import { recordEvent } from "@/lib/services/audit/record";
import type { HostActor } from "@/lib/services/auth/actor";
import { contentId } from "@/lib/services/contents";
import { databaseNow, transaction, type Tx } from "@/lib/services/db/client";
import type { Profile } from "@/lib/services/db/generated/client";
import { lockProfile } from "../hosts/profile";
import { filesOf } from "../staged/finish";
import { addVersions, type NewVersion } from "./add";
import { callFinder } from "./attribute";

const MANY_FILES = 20;
// The manifest that would prove it is one more file that the agent can write, so the alert stands.
const SEEDED = " All are new, as when Hermes installs its bundled skills on a first run or an update.";

type Listing = NonNullable<ProfileReport["files"]>;

/** Keeps a version of each file that differs from the last listing, with the route that it came by. */
export function observeFiles(host: HostActor, { id }: Profile, listing: Listing): Promise<void> {
  return transaction(async (tx) => {
    await lockProfile(tx, id);
    const now = await databaseNow(tx);
    const profile = await tx.profile.findUniqueOrThrow({ where: { id }, include: { agent: true } });
    await tx.profile.update({ where: { id }, data: { listedAt: now } });
    const changes = await differences(tx, id, listing);
    if (changes.length === 0) return;

    const findCall = profile.listedAt && (await callFinder(tx, profile, profile.listedAt));
    const versions = changes.map(({ ageSeconds, ...change }): NewVersion => {
      if (!findCall) return { ...change, source: "baseline" };
      const actionId = findCall(
        change.path,
        ageSeconds === undefined ? undefined : secondsAfter(now, -ageSeconds),
      );
      return { ...change, actionId, source: actionId ? "released_call" : "outside" };
    });
    await addVersions(tx, id, versions, now);

    const outside = versions.filter(({ source, path }) => source === "outside" && !isSettingsFile(path));
    const looksSeeded = outside.length >= MANY_FILES && outside.every(({ before }) => before === null);
    const named =
      outside.length === 1
        ? oneLine(inertLine(outside[0]!.path), 120)
        : `${outside.length} skill and memory files`;
    await recordEvent(tx, {
      type: "files.changed",
      actor: host,
      facts: { profile: id, files: versions.length, outside: outside.length },
      content: { files: versions.map((version) => ({ ...version, path: inertLine(version.path) })) },
      alert:
        outside.length > 0
          ? {
              key: `outside ${id}`,
              message: `${named} of ${profile.agent.name} changed outside the console.${looksSeeded ? SEEDED : ""}`,
            }
          : undefined,
    });
  });
}

async function differences(
  tx: Tx,
  profileId: string,
  listing: Listing,
): Promise<(FileChange<string> & { ageSeconds?: number })[]> {
  const tracked = new Map(
    (await tx.trackedFile.findMany({ where: { profileId } })).map((file) => [file.path, file.contentId]),
  );
  const listed = new Map(listing.map((file) => [file.path, file]));
  // These are mid-write, and their job's outcome will account for them.
  const applying = await tx.stagedWrite.findMany({
    where: { profileId, action: { state: { in: ["released", "unknown"] }, job: { finishedAt: null } } },
    select: { files: true },
  });
  const skipped = new Set(applying.flatMap(filesOf).map(({ path }) => path));

  return [...new Set([...tracked.keys(), ...listed.keys()])]
    .map((path) => {
      const file = listed.get(path);
      return {
        path,
        before: tracked.get(path) ?? null,
        after: file ? contentId(file.sha256) : null,
        ageSeconds: file?.ageSeconds,
      };
    })
    .filter(({ path, before, after }) => before !== after && !skipped.has(path));
}
