import { Buffer } from "node:buffer";
import { basename, dirname } from "node:path/posix";
import { wordSet } from "../text/words";
import { excerpt, invalid } from "./obstacle";
import type { WriteSettings } from "./settings";
import type { FileChange } from "./types";

export const SKILL_FILE = "SKILL.md";
export const SUPPORT_FOLDERS = wordSet("references templates scripts assets");
/** Hermes looks for no skill in these. */
export const SKIPPED_FOLDERS = wordSet(`.git .github .hub .archive .venv venv node_modules site-packages
  __pycache__ .tox .nox .pytest_cache .mypy_cache .ruff_cache`);

/** A profile's files, by the paths of `FileChange`. Each method throws an `Obstacle` for what it may not read. */
export interface ProfileFiles {
  /** The same object each time. Null is absent. */
  read(path: string): Uint8Array | null;
  /** Every file under a folder, at any depth. */
  list(folder: string): string[];
  /** The folders that hold a skill of this name, in the first skills root that has any. */
  skillFolders(name: string): string[];
  isPinned(name: string): boolean;
  settings(): WriteSettings;
}

const texts = new WeakMap<Uint8Array, string>();
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function isSame(a: Uint8Array | null, b: Uint8Array | null): boolean {
  return a === b || (a !== null && b !== null && a.length === b.length && Buffer.compare(a, b) === 0);
}

/** A profile with some writes laid over it. Nothing reaches the disk. */
export class Draft implements ProfileFiles {
  private readonly written: Map<string, Uint8Array | null>;

  constructor(
    private readonly base: ProfileFiles,
    written: Iterable<[string, Uint8Array | null]> = [],
  ) {
    this.written = new Map(written);
  }

  copy(): Draft {
    return new Draft(this.base, this.written);
  }

  read(path: string): Uint8Array | null {
    const content = this.written.get(path);
    return content === undefined ? this.base.read(path) : content;
  }

  /** The exact text, BOM and line endings included. */
  readText(path: string): string | null {
    const content = this.read(path);
    if (!content) return null;
    try {
      const text = texts.get(content) ?? UTF8.decode(content);
      texts.set(content, text);
      return text;
    } catch {
      throw invalid(`${excerpt(path, 300)} is not UTF-8 text, so Hermes will not change it.`);
    }
  }

  write(path: string, text: string | null): void {
    if (text !== null && !this.read(path)) {
      const clash = this.present().find((each) => each.startsWith(`${path}/`) || path.startsWith(`${each}/`));
      if (clash) throw invalid(`${excerpt(path, 300)} would need one name to be both a file and a folder.`);
    }
    this.written.set(path, text === null ? null : Buffer.from(text));
  }

  list(folder: string): string[] {
    const added = this.present().filter((path) => path.startsWith(`${folder}/`));
    const kept = this.base.list(folder).filter((path) => !this.written.has(path));
    return [...kept, ...added].sort();
  }

  skillFolders(name: string): string[] {
    const kept = this.base
      .skillFolders(name)
      .filter((folder) => this.written.get(`${folder}/${SKILL_FILE}`) !== null);
    if (kept.length > 0) return kept;
    return this.present()
      .filter((path) => path.endsWith(`/${name}/${SKILL_FILE}`))
      .map((path) => dirname(path))
      .filter((folder) => this.isSearched(folder));
  }

  isPinned(name: string): boolean {
    return this.base.isPinned(name);
  }

  settings(): WriteSettings {
    return this.base.settings();
  }

  /** What was written since `earlier`, of which this is a copy. */
  changesSince(earlier: Draft): FileChange<Uint8Array>[] {
    return [...this.written]
      .map(([path, after]) => ({ path, before: earlier.read(path), after }))
      .filter(({ before, after }) => !isSame(before, after))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  private present(): string[] {
    return [...this.written].flatMap(([path, content]) => (content ? path : []));
  }

  private isSearched(folder: string): boolean {
    for (let at = folder; dirname(at) !== at; at = dirname(at)) {
      if (SKIPPED_FOLDERS.has(basename(at))) return false;
      if (SUPPORT_FOLDERS.has(basename(at)) && this.read(`${dirname(at)}/${SKILL_FILE}`)) return false;
    }
    return true;
  }
}
