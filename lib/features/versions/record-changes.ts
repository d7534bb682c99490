import { isSettingsFile } from "@/lib/core/files/tracked";
import { oneLine } from "@/lib/core/text/escape";
import { inertLine } from "@/lib/core/text/inert";
import type { NewVersion } from "@/lib/profiles/add-version";
import { recordEvent } from "@/lib/services/audit/record";
import type { HostActor } from "@/lib/services/auth/actor";
import type { Tx } from "@/lib/services/db/client";

const MANY_FILES = 20;
const SEEDED =
  " All are new, as when Hermes installs its bundled skills. To tell those apart, the companion needs `hermes` on its PATH.";

export function namedFiles(files: { path: string }[]): string {
  return files.length === 1
    ? oneLine(inertLine(files[0]!.path), 120)
    : `${files.length} skill and memory files`;
}

/** Logs the changes, and raises an alert for those to what a skill or memory file holds that came from outside. */
export async function recordChanges(
  tx: Tx,
  host: HostActor,
  { id, agent }: { id: string; agent: { name: string } },
  versions: NewVersion[],
  copiedByHermes: ReadonlySet<string> = new Set(),
): Promise<void> {
  const outside = versions.filter(
    ({ source, path, before, after }) =>
      source === "outside" && before !== after && !isSettingsFile(path) && !copiedByHermes.has(path),
  );
  const looksSeeded = outside.length >= MANY_FILES && outside.every(({ before }) => before === null);
  await recordEvent(tx, {
    type: "files.changed",
    actor: host,
    facts: { profile: id, files: versions.length, outside: outside.length },
    content: { files: versions.map((version) => ({ ...version, path: inertLine(version.path) })) },
    alert:
      outside.length > 0
        ? {
            key: `outside ${id}`,
            message: `${namedFiles(outside)} of ${agent.name} changed outside the console.${looksSeeded ? SEEDED : ""}`,
          }
        : undefined,
  });
}
