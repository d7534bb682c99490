import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf } from "@/lib/core/errors";
import { isSettings } from "@/lib/core/hermes/config";
import { SKILL_FILE } from "@/lib/core/staged/draft";
import type { Bounds } from "../companion/bounds";
import type { HermesHome } from "../hermes/home";
import { withLocks } from "./locks";

const SNAPSHOT = ".skills_prompt_snapshot.json";
const USAGE = "skills/.usage.json";
const LOCK_SECONDS = 2;

/** A new skill must not inherit an old namesake's record, by which Hermes's curator might archive it. */
async function forgetUsage(bounds: Bounds, profile: HermesHome, names: string[]): Promise<void> {
  const file = bounds.locateContent(join(profile.path, USAGE));
  if (names.length === 0 || basename(file) !== basename(USAGE) || !fs.existsSync(file)) return;
  const forget = (): void => {
    const usage: unknown = JSON.parse(bounds.read(file, 16 * 2 ** 20)?.toString() ?? "{}");
    if (!isSettings(usage) || !names.some((name) => Object.hasOwn(usage, name))) return;
    const kept = Object.fromEntries(Object.entries(usage).filter(([name]) => !names.includes(name)));
    bounds.write(file, JSON.stringify(kept, null, 2));
  };
  await withLocks(bounds, profile, [`${file}.lock`], forget, LOCK_SECONDS);
}

/**
 * What Hermes drops after it has written a skill: its index of skills, and the usage of one that came or went. The
 * write has been made whether or not this works.
 */
export async function refreshSkillCaches(
  bounds: Bounds,
  profile: HermesHome,
  changes: { path: string; before: unknown; after: unknown }[],
  log: (line: string) => void,
): Promise<void> {
  const manifests = changes.filter(({ path }) => basename(path) === SKILL_FILE);
  if (manifests.length === 0) return;
  const cameOrWent = manifests.filter(({ before, after }) => before === null || after === null);
  try {
    bounds.inFolder(profile.path, (named) => fs.rmSync(named(SNAPSHOT), { force: true }));
    await forgetUsage(
      bounds,
      profile,
      cameOrWent.map(({ path }) => basename(dirname(path))),
    );
  } catch (error) {
    log(`Hermes's notes on its skills were not refreshed. ${messageOf(error)}`);
  }
}
