import fs from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseConfig } from "@/lib/core/hermes/config";
import { SKILL_FILE, SKIPPED_FOLDERS, SUPPORT_FOLDERS } from "@/lib/core/staged/draft";
import { type WriteSettings, writeSettings } from "@/lib/core/staged/settings";
import { orUndefined } from "../files";
import { openHome, readConfigText } from "../hermes/home";
import { isFolder, realPathOf } from "../paths";

/** Throws if config.yaml is there and does not read. */
export function readWriteSettings(profileHome: string): WriteSettings {
  return writeSettings(parseConfig(readConfigText(openHome(profileHome)) ?? "").settings);
}

function expand(entry: string, profileHome: string): string {
  const variables: NodeJS.ProcessEnv = { ...process.env, HERMES_HOME: profileHome };
  return entry
    .replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare?: string, braced?: string) => {
      const name = bare ?? braced ?? "";
      return Object.hasOwn(variables, name) ? (variables[name] ?? whole) : whole;
    })
    .replace(/^~(?=\/|$)/, homedir);
}

/** The real paths of those `skills.external_dirs` that exist, in the order that Hermes searches them. */
export function externalRoots(profileHome: string, { externalFolders }: WriteSettings): string[] {
  const own = realPathOf(join(profileHome, "skills"));
  const real = externalFolders.flatMap(
    (entry) => realPathOf(resolve(profileHome, expand(entry, profileHome))) ?? [],
  );
  return [...new Set(real)].filter((folder) => folder !== own && isFolder(folder));
}

/** The profile's own skills folder, which may not exist yet, then the external ones if the config reads. */
export function skillRoots(profileHome: string): string[] {
  const external = orUndefined(() => externalRoots(profileHome, readWriteSettings(profileHome)));
  return [resolve(profileHome, "skills"), ...(external ?? [])];
}

/**
 * The folders of the skills under a root, by name. No link is followed, but one that may be a skill is listed,
 * so that a write to it is refused as a link and not taken for a write to nothing.
 */
export function findSkills(root: string): Map<string, string[]> {
  const skills = new Map<string, string[]>();
  const links = new Map<string, string[]>();
  const folders = [{ path: root, name: "" }];
  for (const { path, name } of folders) {
    // Hermes, too, finds nothing in a folder that it cannot list.
    const entries = orUndefined(() => fs.readdirSync(path, { withFileTypes: true })) ?? [];
    const isSkill = entries.some((entry) => entry.name === SKILL_FILE);
    if (isSkill && name) skills.set(name, [...(skills.get(name) ?? []), path].sort());
    for (const entry of entries) {
      if (SKIPPED_FOLDERS.has(entry.name) || (isSkill && SUPPORT_FOLDERS.has(entry.name))) continue;
      if (entry.isDirectory()) folders.push({ path: join(path, entry.name), name: entry.name });
      else if (entry.isSymbolicLink() && !isSkill) links.set(entry.name, [join(path, entry.name)]);
    }
  }
  return new Map([...links, ...skills]);
}
