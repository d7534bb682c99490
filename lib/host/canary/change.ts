// The skills of a canary before and after each kind of change.
import { basename, dirname, join, relative, resolve } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { SKILL_FILE } from "@/lib/core/staged/draft";
import type { Preview } from "@/lib/core/staged/types";
import { isFolder, isWithin } from "../paths";
import type { Clone } from "./clone";
import { readTree, type Tree, type TreeFile, under } from "./tree";

export interface Change {
  before: Tree;
  after: Tree;
}

function skillFolders(tree: Tree): string[] {
  return [...tree.keys()].filter((path) => basename(path) === SKILL_FILE).map(dirname);
}

function isSame(first?: TreeFile, second?: TreeFile): boolean {
  if (!first || !second || Boolean(first.executable) !== Boolean(second.executable)) return false;
  return first === second || Buffer.from(first.content).equals(Buffer.from(second.content));
}

/** The names of the skills in which any file differs. */
export function changedSkills({ before, after }: Change): string[] {
  const folders = new Set([...skillFolders(before), ...skillFolders(after)]);
  const names = new Set<string>();
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    if (isSame(before.get(path), after.get(path))) continue;
    let folder = dirname(path);
    while (folder !== "." && !folders.has(folder)) folder = dirname(folder);
    if (folder !== ".") names.add(basename(folder));
  }
  return [...names].sort();
}

function snippetsIn(file?: TreeFile): string[] {
  return (
    Buffer.from(file?.content ?? "")
      .toString()
      .match(/!`[^`\n]+`/g) ?? []
  );
}

/** The path of a skill that gains a command which Hermes, with `skills.inline_shell`, runs as the skill loads. */
export function withNewSnippet({ before, after }: Change): string | undefined {
  return [...after.keys()].find((path) => {
    if (basename(path) !== SKILL_FILE) return false;
    const known = new Set(snippetsIn(before.get(path)));
    return snippetsIn(after.get(path)).some((snippet) => !known.has(snippet));
  });
}

async function readGiven(folder: string): Promise<Tree> {
  if (!isFolder(folder)) throw new Refusal("not_found", `There is no folder at ${folder}.`);
  const { tree, leftOut } = await readTree(folder);
  if (leftOut[0] === undefined) return tree;
  // Leaving it out would pass a skill that was never tried.
  throw new Refusal(
    "invalid",
    `${join(folder, leftOut[0])} is neither a regular file nor a link to one inside ${folder}. Put a copy in its place.`,
  );
}

/** Hermes finds a skill by its folder's name, so the profile's skills of those names give way. */
function without(skills: Tree, given: Tree[]): Tree {
  const names = new Set(given.flatMap(skillFolders).map((folder) => basename(folder)));
  const replaced = skillFolders(skills).filter((folder) => names.has(basename(folder)));
  return new Map([...skills].filter(([path]) => !replaced.some((folder) => isWithin(path, folder))));
}

/** `folder` is one skill or a folder of them. Before the change stands `base`, or else the profile as it is. */
export async function folderChange({ skills }: Clone, folder: string, base?: string): Promise<Change> {
  const name = basename(resolve(folder));
  const home = skillFolders(skills).find((each) => basename(each) === name) ?? join("skills", name);
  const placed = (tree: Tree): Tree => under(tree.has(SKILL_FILE) ? home : "skills", tree);
  const proposed = placed(await readGiven(folder));
  const earlier = base === undefined ? undefined : placed(await readGiven(base));
  const others = without(skills, earlier ? [proposed, earlier] : [proposed]);
  const after = new Map([...others, ...proposed]);
  if (earlier) return { before: new Map([...others, ...earlier]), after };

  if (skillFolders(proposed).length === 0) throw new Refusal("invalid", `${folder} holds no ${SKILL_FILE}.`);
  if (changedSkills({ before: skills, after }).length > 0) return { before: skills, after };
  throw new Refusal(
    "invalid",
    `The profile already has exactly what is in ${folder}. Name an earlier version with --base, or an empty folder to compare with its absence.`,
  );
}

/** Both sides take the preview's own bytes, so that what is tried is what was reviewed. */
export function stagedChange({ profile, skills, roots }: Clone, preview: Preview): Change {
  if (preview.status !== "ready")
    throw new Refusal("conflict", `The record ${preview.id} cannot be applied. ${preview.cause ?? ""}`);
  const change = { before: new Map(skills), after: new Map(skills) };
  for (const file of preview.files) {
    const real = resolve(profile.path, file.path);
    const root = roots.find((each) => isWithin(real, each.real));
    if (!root) throw new Refusal("invalid", `${file.path} is in none of the profile's folders of skills.`);
    const path = join(root.copy, relative(root.real, real));
    for (const side of ["before", "after"] as const) {
      const content = file[side];
      if (content) change[side].set(path, { ...skills.get(path), content });
      else change[side].delete(path);
    }
  }
  return change;
}
