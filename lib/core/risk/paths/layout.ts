import { joinPath, SOME_HOME, SOME_PROJECT, UNKNOWN } from "../../shell/data";
import type { Place } from "../judgement";
import { hasWildcard, isWithin, relation } from "./glob";

const ANY_HOME = /^(?:\/(?:home|users)\/(?!shared(?:\/|$))[^/]+|\/root|\/var\/root)(?=\/|$)/;
const HOME_DATA_FOLDERS = ["/.countersign", "/.countersign-demo", "/.countersign-companion"];
const SYSTEM_DATA_FOLDERS = ["/var/lib/countersign", "/var/lib/countersign-demo"];
const ALIASED_ROOT =
  /^(?:\/proc\/[^/]+\/root|\/system\/volumes\/data|\/private(?=\/(?:etc|var|tmp)))+(?=\/|$)/;

/** Paths are compared in lower case, because macOS and Windows ignore it, and by their plainest name. */
export const comparable = (path: string): string => path.toLowerCase().replace(ALIASED_ROOT, "") || "/";

/** Whether an absolute path is free of gaps and stand-ins. */
export const isResolved = (path: string): boolean =>
  !path.includes(UNKNOWN) && !path.startsWith(SOME_HOME) && !path.includes(SOME_PROJECT);

const absolute = (path: string | undefined): string | undefined =>
  path?.startsWith("/") ? joinPath("/", path) : undefined;

/** The folders that matter at a place, with stand-ins for those the caller did not name. */
export class Layout {
  readonly home: string;
  readonly cwd: string;
  readonly agentHome: string | undefined;
  /** The working folder, or the project around it where the evidence names one. */
  readonly workspace: string;
  /** The workspace in comparable form. The root of the disk is nobody's project. */
  readonly project: string | undefined;
  private readonly ownHome: string;
  private readonly dataFolders: string[];
  /** Those of them that were named, and so are known to be in use. */
  private readonly namedFolders: string[];
  private readonly companionFolder: string | undefined;
  /** Their last names: a path without wildcards must spell one out to reach them. */
  private readonly dataNames: string[];

  constructor(place: Place) {
    this.home = absolute(place.home) ?? SOME_HOME;
    const fromHome = (path: string | undefined): string | undefined =>
      absolute(path?.replace(/^~(?=\/|$)/, () => this.home));
    this.cwd = fromHome(place.cwd) ?? joinPath(this.home, SOME_PROJECT);
    this.agentHome = fromHome(place.agentHome);
    this.ownHome = comparable(this.home);
    const workspace = absolute(place.evidence?.workspace);
    this.workspace = workspace && this.canWidenTo(workspace) ? workspace : this.cwd;
    this.project = this.workspace === "/" ? undefined : comparable(this.workspace);
    const [data, companion] = [place.dataFolder, place.companionFolder].map(fromHome);
    this.companionFolder = companion && comparable(companion);
    this.namedFolders = [data, companion].flatMap((folder) => (folder ? comparable(folder) : []));
    this.dataFolders = [...this.namedFolders, ...SYSTEM_DATA_FOLDERS];
    this.dataNames = this.namedFolders.map((folder) => folder.slice(folder.lastIndexOf("/") + 1));
  }

  private canWidenTo(workspace: string): boolean {
    const path = comparable(workspace);
    return (
      path !== "/" && isWithin(this.cwd, workspace) && this.belowHome(path) !== "" && !this.isAboveHome(path)
    );
  }

  /** What follows the home folder in a comparable path: "" for a home itself, else starting with a slash. */
  belowHome(path: string): string | undefined {
    if (this.ownHome !== "/" && isWithin(path, this.ownHome)) return path.slice(this.ownHome.length);
    const home = ANY_HOME.exec(path)?.[0];
    return home === undefined ? undefined : path.slice(home.length);
  }

  isAboveHome(path: string): boolean {
    return relation(path, this.ownHome) === "above";
  }

  /** A cheap test that lets most words skip `inDataFolder`. */
  mayNameDataFolder(word: string): boolean {
    const lower = word.toLowerCase();
    return (
      lower.includes("countersign") ||
      this.dataNames.some((name) => lower.includes(name)) ||
      hasWildcard(word) ||
      word.includes(UNKNOWN)
    );
  }

  inDataFolder(path: string): boolean {
    if (!this.mayNameDataFolder(path)) return false;
    const below = path.startsWith(UNKNOWN)
      ? path.slice(1)
      : this.belowHome(path)?.replace(`/${UNKNOWN}/.countersign`, "/.countersign");
    if (below && HOME_DATA_FOLDERS.some((folder) => relation(below, folder) === "inside")) return true;
    // `/*/*/*` reaches every third-level folder, and says nothing about this one.
    const isSweep = (folder: string): boolean =>
      /^[/*]*$/.test(path.slice(0, folder.split("/").length * 2 - 2));
    return this.dataFolders.some((folder) => relation(path, folder) === "inside" && !isSweep(folder));
  }

  /** Whether the data folder that this console really uses, or a companion's folder that was moved, lies under `path`. */
  holdsDataFolder(path: string): boolean {
    return this.namedFolders.some((folder) => relation(path, folder) === "above");
  }

  /** Of a path that is `inDataFolder`. */
  inCompanionFolder(path: string): boolean {
    if (/\/\.countersign-companion(?:\/|$)/.test(path)) return true;
    return this.companionFolder !== undefined && relation(path, this.companionFolder) === "inside";
  }
}

let latest: { key: string; layout: Layout } | undefined;

/** An agent makes call after call from one place, so the last layout is kept. */
export function layoutOf(place: Place): Layout {
  const key = `${place.cwd}\0${place.home}\0${place.agentHome}\0${place.dataFolder}\0${place.companionFolder}\0${place.evidence?.workspace}`;
  if (latest?.key !== key) latest = { key, layout: new Layout(place) };
  return latest.layout;
}
