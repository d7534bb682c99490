// Where Hermes itself is installed. Finding it runs nothing.
import fs from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { isFile, isFolder } from "../paths";
import type { HermesHome } from "./home";

const LAUNCHER_BYTES = 64 * 1024;

function foldersIn(variable: string): string[] {
  return (process.env[variable] ?? "").split(delimiter).filter((folder) => folder.startsWith("/"));
}

/** The first program of this name, if there is one. A service's PATH lacks the installer's folder. */
export function onPath(name: string): string[] {
  return [...foldersIn("PATH"), join(homedir(), ".local/bin")]
    .map((folder) => join(folder, name))
    .filter(isFile)
    .slice(0, 1);
}

/** The paths that a `hermes` launcher leads to. It is a Python script, or a shell script that runs one. */
function followLauncher(launcher: string, depth = 0): string[] {
  if (depth > 3 || !isFile(launcher) || fs.statSync(launcher).size > LAUNCHER_BYTES) return [];
  const real = fs.realpathSync(launcher);
  const words = fs
    .readFileSync(real, "utf8")
    .matchAll(/"(\/[^"\n]+)"|'(\/[^'\n]+)'|(?<=[\s!=])(\/[^\s"';:]+)/g);
  const named = [...words].map((word) => word[1] ?? word[2] ?? word[3] ?? "");
  const further = named
    .filter((path) => path.endsWith("/hermes"))
    .flatMap((path) => followLauncher(path, depth + 1));
  // In a checkout the launcher is at its top, in `venv/bin` or in `.hermes/bin`.
  return [...named, ...further, dirname(real), join(dirname(real), "python"), join(real, "../../..")];
}

export function launchedPaths(): string[] {
  return onPath("hermes").flatMap((launcher) => followLauncher(launcher));
}

/** Folders that hold Hermes's source, the likeliest first. */
export function checkouts(home: HermesHome, launched = launchedPaths()): string[] {
  const usual = [join(home.root, "hermes-agent"), "/usr/local/lib/hermes-agent", "/opt/hermes"];
  return [...launched, ...foldersIn("PYTHONPATH"), ...usual].filter((folder) =>
    isFolder(join(folder, "hermes_cli")),
  );
}

/** The skills that Hermes copies into each profile when it starts. */
export function bundledSkillsFolder(home: HermesHome): string | undefined {
  const [checkout] = checkouts(home);
  return [...foldersIn("HERMES_BUNDLED_SKILLS"), ...(checkout ? [join(checkout, "skills")] : [])].find(
    isFolder,
  );
}
