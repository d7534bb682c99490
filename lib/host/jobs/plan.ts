import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import { SKILL_FILE } from "@/lib/core/staged/draft";
import type { Entry } from "../commit/entry";
import type { Bounds } from "../companion/bounds";
import { entryAt } from "../files";
import type { HermesHome } from "../hermes/home";
import { isWithin } from "../paths";
import type { StagedItem } from "../staged/read-previews";
import { skillRoots } from "../staged/read-skills";
import { readAttributes } from "../tree/attributes";
import type { Change } from "../tree/changes";
import { toRaw } from "../tree/raw-path";
import type { State } from "../tree/tree";

/** Hermes renames a private temporary file into place, so what it makes is its owner's alone. */
const NEW_FILE_MODE = 0o600;

/** A file at its real path, with the hash of what it holds and the bytes that it is to hold. */
export interface FileWrite {
  path: string;
  before: string | null;
  after: Uint8Array | null;
  /** Left out, a file keeps its own. */
  mode?: number;
  /** A staged record, which an undo does not bring back. */
  isRecord?: boolean;
}

function missingFolders(folder: string): string[] {
  return entryAt(folder) ? [] : [...missingFolders(dirname(folder)), folder];
}

function foldersInnermostFirst(folder: string): string[] {
  const children = fs.readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return [...children.flatMap(({ name }) => foldersInnermostFirst(join(folder, name))), folder];
}

/** Hermes removes a file's folder once it is empty, and with a whole skill its category's, but never a root. */
function foldersToTidy(profile: string, files: FileWrite[]): string[] {
  const roots = skillRoots(profile)
    .filter(fs.existsSync)
    .map((root) => fs.realpathSync.native(root));
  const folders = files
    .filter(({ path, after }) => after === null && roots.some((root) => isWithin(path, root)))
    .flatMap(({ path }) => {
      const folder = dirname(path);
      return basename(path) === SKILL_FILE ? [...foldersInnermostFirst(folder), dirname(folder)] : [folder];
    });
  return [...new Set(folders)]
    .filter((folder) => !roots.includes(folder) && roots.some((root) => isWithin(folder, root)))
    .sort((a, b) => b.length - a.length);
}

/**
 * To Hermes a folder is a skill while it has its SKILL.md, so that goes first and comes last. The record goes at the
 * very end, so a write is never both made and still waiting.
 */
function turnOf({ path, after, isRecord }: FileWrite): number {
  return isRecord ? 2 : basename(path) === SKILL_FILE ? (after === null ? -1 : 1) : 0;
}

/** Unlike an undo, a write opens no read-only folder, such as one that an incident has locked, and changes no owner. */
function changeFor(profile: HermesHome, { path, before, after, mode }: FileWrite): Change {
  if (entryAt(dirname(path))) fs.accessSync(dirname(path), fs.constants.W_OK);
  const stats = entryAt(path);
  const { uid, gid, size, mode: had } = stats ?? { ...profile.owner, size: 0, mode: NEW_FILE_MODE };
  if (after && ![0, uid].includes(process.getuid?.() ?? 0))
    throw new Refusal("forbidden", `${path} belongs to another user.`);
  const was: State = { kind: "file", uid, gid, size, mode: had & 0o7777, content: before ?? "" };
  // As the kernel does when a file is written to, new content loses setuid, setgid and capabilities.
  const { "security.capability": _lost, ...attributes } = readAttributes(Buffer.from(path));
  const content = after && sha256(after);
  const kept = content === before ? was.mode : was.mode & 0o777;
  return {
    path: toRaw(path),
    before: before === null ? null : was,
    after: after && {
      ...was,
      content: content!,
      size: after.length,
      mode: mode ?? kept,
      ...(stats && { attributes }),
    },
  };
}

export function planFiles(
  profile: HermesHome,
  files: FileWrite[],
): Pick<Entry, "swaps" | "newFolders" | "emptiedFolders"> {
  return {
    swaps: files.toSorted((a, b) => turnOf(a) - turnOf(b)).map((file) => changeFor(profile, file)),
    newFolders: [...new Set(files.flatMap(({ path }) => missingFolders(dirname(path))))],
    emptiedFolders: foldersToTidy(
      profile.path,
      files.filter(({ isRecord }) => !isRecord),
    ),
  };
}

/** The files of a staged write, and the removal of its record. */
export function planApply(bounds: Bounds, profile: string, { preview, recordPath }: StagedItem): FileWrite[] {
  const files = preview.files.map(({ path, before, after }) => ({
    path: bounds.locateContent(resolve(profile, path)),
    before: before && sha256(before),
    after,
  }));
  return [
    ...files,
    { path: bounds.locate(recordPath), before: preview.recordHash, after: null, isRecord: true },
  ];
}
