import fs from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { z } from "zod";
import { settingAt, type Settings } from "@/lib/core/hermes/config";
import { type HostFacts, MOST_FACTS } from "@/lib/core/hermes/posture/facts";
import { SCRIPT_NAME, shellHooks } from "@/lib/core/hermes/posture/hooks";
import { sha256 } from "@/lib/core/sha256";
import { STAGED_LIMITS } from "@/lib/core/staged/types";
import { orUndefined, readJson, readRegularFile } from "../files";
import type { HermesHome } from "../hermes/home";
import { realPathOf } from "../paths";

/** Whether the bytes at a real path may be read, in order to hash them. */
export type MayRead = (path: string) => boolean;

const MOST_WORDS = 50;
/** The system's own programs change with its updates, which is no news. */
const SYSTEM_PROGRAM = /^(?:\/usr)?\/(?:s?bin|lib\w*)\//;
const consentsSchema = z.object({ approvals: z.array(z.unknown()) });

/** Differs once the file has changed. */
export function fingerprint(path: string, mayRead: MayRead): string {
  const real = realPathOf(path);
  if (!real) return "";
  const { size, mtimeMs, ctimeMs } = fs.statSync(real);
  const bytes = orUndefined(() => mayRead(real) && readRegularFile(real, STAGED_LIMITS.fileBytes));
  // A script that this user may run but not read still has a size and times.
  return bytes ? sha256(bytes) : `${size} ${mtimeMs} ${ctimeMs}`;
}

function isScript(path: string): boolean {
  const real = realPathOf(path);
  if (!real || (SYSTEM_PROGRAM.test(real) && !SCRIPT_NAME.test(real))) return false;
  const stats = fs.statSync(real);
  return stats.isFile() && (SCRIPT_NAME.test(path) || (stats.mode & 0o111) !== 0);
}

/** Looks inside quotes too, for a hook that is wrapped in `sh -c`. A log or data file that it names is no script. */
function scriptsOf(command: string, home: HermesHome): string[] {
  const quoted = [...command.matchAll(/"([^"]+)"|'([^']+)'/g)].map((match) => match[1] ?? match[2]!);
  const words = [...command.split(/[\s'";&|<>()]+/), ...quoted].filter(Boolean).slice(0, MOST_WORDS);
  const folders = [home.path, ...(process.env.PATH ?? "").split(delimiter).filter(Boolean)];
  return words.flatMap((word) => {
    const path = word
      .replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/)/, homedir)
      .replace(/^(?:\$HERMES_HOME|\$\{HERMES_HOME\})(?=\/)/, () => home.path);
    const places = path.includes("/")
      ? [resolve(home.path, path)]
      : folders.map((folder) => join(folder, path));
    return places.find(isScript) ?? [];
  });
}

export function hookFacts(home: HermesHome, settings: Settings, mayRead: MayRead): HostFacts["hooks"] {
  const consents = readJson(join(home.path, "shell-hooks-allowlist.json"), consentsSchema)?.approvals ?? [];
  return shellHooks(settings)
    .slice(0, MOST_FACTS)
    .map(({ id, event, command }) => ({
      id,
      consented: consents.some(
        (consent) => settingAt(consent, ["event"]) === event && settingAt(consent, ["command"]) === command,
      ),
      scripts: sha256(
        scriptsOf(command, home)
          .map((script) => fingerprint(script, mayRead))
          .join(),
      ),
    }));
}
