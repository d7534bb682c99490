import fs from "node:fs";
import { join } from "node:path";
import { parseConfig, type Settings } from "@/lib/core/hermes/config";
import { type HostFacts, MOST_FACTS } from "@/lib/core/hermes/posture/facts";
import { webhooks } from "@/lib/core/hermes/posture/hooks";
import { isLooseSwitch } from "@/lib/core/hermes/posture/openings";
import { sha256 } from "@/lib/core/sha256";
import { writeSettings } from "@/lib/core/staged/settings";
import { STAGED_LIMITS } from "@/lib/core/staged/types";
import { entryAt, orUndefined } from "../files";
import { type HermesHome, openHome, readConfigText } from "../hermes/home";
import { codeFiles, readConnection } from "../hermes/plugin-copy";
import { readVariables } from "../hermes/variables";
import { isWritable } from "../paths";
import { externalRoots } from "../staged/read-skills";
import { fingerprint, hookFacts, type MayRead } from "./hook-facts";

function pluginFacts(home: HermesHome, mayRead: MayRead): HostFacts {
  if (entryAt(home.plugin)?.isSymbolicLink()) return { plugin: "link" };
  if (!["__init__.py", "plugin.yaml"].every((name) => entryAt(join(home.plugin, name))))
    return { plugin: "missing" };
  const connection = readConnection(home);
  if (!connection) return { plugin: "unconnected" };
  const code = codeFiles(home.plugin).map((name) => name + fingerprint(join(home.plugin, name), mayRead));
  return { plugin: "installed", pluginDigest: sha256([connection.url, ...code].join("\0")) };
}

/** Only the names of a few variables leave this function, and the backend's. */
function variableFacts(home: HermesHome, settings: Settings | undefined): HostFacts {
  const variables = readVariables(home);
  const isOwn = (name: string): boolean => /^HERMES_(?:SAFE_MODE|YOLO_MODE|ACCEPT_HOOKS)$/.test(name);
  const named = (names: string[]): string[] =>
    [...new Set(names)]
      .filter((name) => /^\w{1,128}$/.test(name))
      .sort()
      // Hermes's own switches come first, so that a flood of other names cannot push out safe mode.
      .sort((one, other) => Number(isOwn(other)) - Number(isOwn(one)))
      .slice(0, MOST_FACTS);
  const signing = settings && webhooks(settings).flatMap(({ variable }) => variable ?? []);
  return {
    switches: named(Object.keys(variables).filter((name) => isLooseSwitch(name, variables[name] ?? ""))),
    backend: /^[a-z_]{1,20}$/.exec(variables.TERMINAL_ENV ?? "")?.[0],
    signingVariables: signing && named(signing.filter((name) => variables[name] || process.env[name])),
  };
}

/** Hermes runs as the home's owner. When this process is someone else, the permission bits must answer. */
function hermesMayWrite(path: string, { owner }: HermesHome): boolean {
  if ((process.getuid?.() ?? owner.uid) === owner.uid) return isWritable(path);
  const { uid, gid, mode } = fs.statSync(path);
  return uid === owner.uid || owner.uid === 0 || (mode & (gid === owner.gid ? 0o020 : 0o002)) !== 0;
}

function writableSkillFolders(home: HermesHome, settings: Settings): string[] {
  const hasWritableSkill = (root: string): boolean =>
    fs
      .readdirSync(root, { withFileTypes: true })
      .slice(0, STAGED_LIMITS.filesPerProfile)
      .some((entry) => entry.isDirectory() && hermesMayWrite(join(root, entry.name), home));
  return externalRoots(home.path, writeSettings(settings))
    .filter(
      (root) =>
        root.length <= 1024 && (hermesMayWrite(root, home) || orUndefined(() => hasWritableSkill(root))),
    )
    .slice(0, MOST_FACTS);
}

/** Never throws: what cannot be read is unknown. A script that `mayRead` refuses is known by its size and times. */
export function readHostFacts(
  profileFolder: string,
  mayRead: MayRead = () => true,
  settingsOf = (home: HermesHome): Settings | undefined => parseConfig(readConfigText(home) ?? "").settings,
): HostFacts {
  const home = orUndefined(() => openHome(profileFolder));
  if (!home) return {};
  const configWithheld = orUndefined(() => fs.statSync(home.config).size > STAGED_LIMITS.fileBytes) ?? false;
  const settings = orUndefined(() => settingsOf(home));
  return {
    configWithheld,
    ...orUndefined(() => pluginFacts(home, mayRead)),
    ...orUndefined(() => variableFacts(home, settings)),
    hooks: settings && orUndefined(() => hookFacts(home, settings, mayRead)),
    writableSkillFolders: settings && orUndefined(() => writableSkillFolders(home, settings)),
  };
}
