// The projects that an agent's calls have run in, as its adapter announced them. Undo covers these by default.
import fs from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { z } from "zod";
import { GUARDED } from "@/lib/core/agents/all";
import { USER_SECRET } from "@/lib/core/risk/paths/credential-files";
import { orUndefined, readJson, writeWhole } from "../files";
import type { HermesHome } from "../hermes/home";
import { isFolder, isWithin, realPathOf } from "../paths";
import { type CompanionFolder, homeOf } from "./folder";
import { registeredAgents } from "./registry";
import { makeStateFolder, PROJECTS, stateFolder } from "./state";

const DAY_MS = 86_400_000;
const KEPT_DAYS = 30;
const MOST_PROJECTS = 200;

// All of these are matched against a path in lower case.
const SYSTEM =
  /^\/(?:bin|boot|dev|etc|lib\w*|proc|root|run|sbin|snap|sys|usr|var|nix|system|library|applications|opt\/homebrew|mnt\/[a-z]\/(?:windows|program files[^/]*|programdata))(?:\/|$)/;
const WORK_IN_SYSTEM =
  /^\/(?:usr\/(?:local\/)?src|var\/(?:www|tmp|home\/[^/]+|folders\/[^/]+\/[^/]+\/t)|dev\/shm|run\/media\/[^/]+)\/./;
/** These hold many people's or programs' folders, or are someone's home. */
const SHARED =
  /^\/(?:tmp|opt|srv|mnt|media|volumes|private|(?:home|users)(?:\/[^/]+)?|mnt\/[a-z](?:\/users(?:\/[^/]+)?)?)?$/;
/** Below a home: the folders that hold credential stores, and the stores that the rules know only by their files. */
const HOLDS_CREDENTIALS =
  /^(?:\.config|\.local(?:\/share)?|\.cache(?:\/huggingface)?|\.(?:cargo|gem|m2|gradle|bundle|terraform\.d))$|^(?:\.(?:aws|kube|docker|mozilla|thunderbird|pki)|\.config\/(?:google-chrome|chromium|bravesoftware|microsoft-edge)[^/]*|library(?!\/(?:mobile documents|cloudstorage)\/.))(?:\/|$)/;
const OURS = /^\.countersign(?:-demo|-companion)?(?:\/|$)/;
const AGENT_FOLDER = new RegExp(
  `^\\.(?:hermes|${GUARDED.map(({ folders }) => folders).join("|")})(?:/(.*))?$`,
);
/** Below an agent's folder: OpenClaw's workspace, and the checkouts that Codex and Cursor make. */
const WORK_IN_AGENT_FOLDER = /^(?:workspace(?:-[^/]+)?(?:\/|$)|worktrees\/.)/;

export interface Surroundings {
  /** The OS user's. */
  home: string;
  agentFolders: string[];
  /** The companion's folder, and the consoles' data. */
  ownFolders: string[];
}

export function surroundingsOf(companion: CompanionFolder): Surroundings {
  const agents = registeredAgents(companion);
  const real = (path: string): string => realPathOf(path) ?? path;
  return {
    home: real(homeOf(companion.owner)),
    agentFolders: agents.map(({ path }) => path),
    ownFolders: [companion.path, ...agents.flatMap(({ dataFolder }) => (dataFolder ? real(dataFolder) : []))],
  };
}

function upFrom(folder: string): string[] {
  return folder === dirname(folder) ? [] : [folder, ...upFrom(dirname(folder))];
}

const isConsoleData = (folder: string): boolean =>
  ["countersign.json", "secret"].every((name) => fs.existsSync(join(folder, name)));

export function canBeProject(folder: string, { home, agentFolders, ownFolders }: Surroundings): boolean {
  if (isWithin(home, folder) || ownFolders.some((own) => isWithin(folder, own))) return false;
  const below = (outer: string): string | undefined =>
    isWithin(folder, outer) ? relative(outer, folder).toLowerCase() : undefined;
  const path = folder.toLowerCase().replace(/^\/private(?=\/)/, "");
  const inOwnHome = home === "/" ? undefined : below(home);
  if (inOwnHome === undefined && (SHARED.test(path) || (SYSTEM.test(path) && !WORK_IN_SYSTEM.test(path))))
    return false;
  const inHome = below(home) ?? /^\/(?:home|users)\/[^/]+\/(.*)/.exec(path)?.[1] ?? "";
  if (USER_SECRET.test(path) || HOLDS_CREDENTIALS.test(inHome) || OURS.test(inHome)) return false;
  const usual = AGENT_FOLDER.exec(inHome);
  const inAgents = [...agentFolders.map(below), usual ? (usual[1] ?? "") : undefined];
  if (inAgents.some((rest) => rest !== undefined && !WORK_IN_AGENT_FOLDER.test(rest))) return false;
  return !upFrom(folder).some(isConsoleData);
}

/** The git top level, or else the folder itself. It runs no git, which would read the project's config. */
export function projectAt(cwd: string, surroundings: Surroundings): string | undefined {
  const folder = cwd.startsWith("/") ? orUndefined(() => fs.realpathSync.native(cwd)) : undefined;
  if (!folder || !isFolder(folder) || !canBeProject(folder, surroundings)) return undefined;
  const top = upFrom(folder).find((each) => fs.existsSync(join(each, ".git")));
  return top && canBeProject(top, surroundings) ? top : folder;
}

/** `projectAt` by the name that `cwd` has for it, which may pass through a link. */
export function projectAsCalled(cwd: string, surroundings: Surroundings): string | undefined {
  const project = projectAt(cwd, surroundings);
  return project && upFrom(resolve(cwd)).find((folder) => realPathOf(folder) === project);
}

/** Each with when it was last announced, to the day. The latest comes first. */
function announced(home: HermesHome): [string, number][] {
  const schema = z.array(z.tuple([z.string().startsWith("/"), z.number()]));
  const all = readJson(join(stateFolder(home), PROJECTS), schema) ?? [];
  return all.filter(([, at]) => at > Date.now() - KEPT_DAYS * DAY_MS);
}

export const readProjects = (home: HermesHome): string[] => announced(home).map(([path]) => path);

/** On disk, so that an undo still works after a restart. */
export function noteProject(home: HermesHome, project: string): void {
  const earlier = announced(home);
  if (earlier.some(([path, at]) => path === project && at > Date.now() - DAY_MS)) return;
  const all = [[project, Date.now()], ...earlier.filter(([path]) => path !== project)];
  const text = JSON.stringify(all.slice(0, MOST_PROJECTS));
  writeWhole(join(makeStateFolder(home), PROJECTS), text, { ...home.owner, mode: 0o600 });
}
