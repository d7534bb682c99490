// Which files a delete or an overwrite reaches. All paths are raw, but for those of the question.
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { LossQuestion } from "@/lib/core/evidence/loss";
import type { Answer } from "@/lib/core/evidence/topics";
import { lineDigests, namesDatabase } from "@/lib/core/risk/loss/file-names";
import { holdsCredentials } from "@/lib/core/risk/paths/credential-files";
import { hasWildcard } from "@/lib/core/risk/paths/glob";
import { findReach, type FoundEntry } from "@/lib/core/undo/find-test";
import { orUndefined, readRegularFile } from "../../files";
import { bytesOf, fromRaw, resolveRaw, statAt, toRaw } from "../../tree/raw-path";
import type { Occasion } from "../disk";
import { type Folder, Survey } from "./survey";

const LARGEST_COMPARED = 64 * 1024;
/** A held call may run this much later. */
const WAIT_MINUTES = 6;

/** Brackets in a name that is there, as in `app/[id]`, were most likely quoted. */
function isPattern(path: string): boolean {
  return /[*?]/.test(path) || (hasWildcard(path) && !statAt(toRaw(path)));
}

/** A closing slash leads through a link. */
function realPaths({ look }: Survey, path: string, follows = false): string[] {
  return look.expand(path, isPattern(path)).map((each) => (look.tick(), resolveRaw(each, follows)));
}

function kindOf(entry: fs.Dirent | fs.Stats): FoundEntry["kind"] {
  return entry.isDirectory()
    ? "folder"
    : entry.isFile()
      ? "file"
      : entry.isSymbolicLink()
        ? "link"
        : "special";
}

function search(survey: Survey, root: string, stats: fs.Stats, { find, tree }: LossQuestion): void {
  const reach = findReach(find!.words);
  const seeksEmpty = /(?:^| )-(?:empty|size 0c?)(?: |$)/.test(find!.words.join(" "));
  function visit(path: string, kind: FoundEntry["kind"], depth: number, above: Folder): void {
    if (survey.spares(path)) return;
    const { start } = find!;
    const below = fromRaw(path.slice(root.length));
    const { deletes, descends } = reach({
      path: start && (depth === 0 ? start : start.replace(/\/$/, "") + below),
      name: depth === 0 && start ? basename(start) : fromRaw(basename(path)),
      depth,
      kind,
      // Most tests need none of these, which take a look at the file.
      get size(): number {
        return statAt(path)?.size ?? 0;
      },
      get isEmpty(): boolean | undefined {
        if (kind !== "folder" || !tree) return undefined;
        const [anyEntry] = survey.look.entriesIn(path);
        return !anyEntry;
      },
      get ageMinutes(): [number, number] {
        const age = (Date.now() - (statAt(path)?.mtimeMs ?? 0)) / 60_000;
        return [age, age + WAIT_MINUTES];
      },
    });
    if (kind === "file" && deletes && !(seeksEmpty && statAt(path)?.size === 0)) survey.addFile(path, above);
    if (kind !== "folder" || !(descends || (deletes && tree))) return;
    const folder = survey.enter(path, above);
    if (deletes && tree) return survey.addTree(folder);
    for (const entry of survey.entriesIn(folder))
      visit(join(path, entry.name), kindOf(entry), depth + 1, folder);
  }
  visit(root, kindOf(stats), 0, survey.folderAt(dirname(root)));
}

/** What is at `target` under a name that `source` has too. */
function writeOver(survey: Survey, target: string, source: string): void {
  const [there, coming] = [statAt(target), orUndefined(() => statAt(source))];
  if (!there || survey.spares(target)) return;
  if (there.isFile()) return survey.addFile(target, survey.folderAt(dirname(target)), true);
  if (!there.isDirectory() || !coming?.isDirectory() || survey.folderAt(target).maker) return;
  for (const { name } of survey.look.entriesIn(source))
    writeOver(survey, join(target, name), join(source, name));
}

function copyOnto(survey: Survey, target: string, from: string): void {
  if (!statAt(target)?.isDirectory()) return writeOver(survey, target, toRaw(from));
  for (const source of survey.look.expand(from, isPattern(from)))
    writeOver(survey, join(target, basename(source)), resolveRaw(source, true));
}

function keepsEveryLine(file: string, keeps: string[]): boolean {
  const text = orUndefined(() => readRegularFile(bytesOf(file), LARGEST_COMPARED))?.toString();
  return text !== undefined && lineDigests(text).every((line) => keeps.includes(line));
}

function weigh(survey: Survey, question: LossQuestion): void {
  const { path, tree, isRewrite, follows, find, except = [], from, mirrors, keeps } = question;
  const roots = realPaths(survey, path, follows).flatMap((real) => {
    const stats = statAt(real);
    if (!stats) survey.look.noteAbsent(real);
    return stats ? { real, stats } : [];
  });
  const [first] = roots;
  const isOne = !find && !isPattern(path) && !first?.stats.isDirectory();
  survey.loss.is = !first ? "absent" : !isOne ? "many" : first.stats.isSymbolicLink() ? "link" : "file";

  survey.isRewrite = isRewrite ?? false;
  const gone = new Set(except.flatMap((each) => realPaths(survey, each)));
  const original = mirrors && resolveRaw(toRaw(mirrors), true);
  for (const { real, stats } of roots) {
    survey.look.tick();
    const isMirrored = (each: string): boolean =>
      Boolean(original && orUndefined(() => statAt(original + each.slice(real.length)))?.isFile()) &&
      !namesDatabase(each) &&
      !holdsCredentials(fromRaw(each));
    survey.spares = (each) => gone.has(each) || isMirrored(each);
    if (isWithinAny(real, gone)) continue;
    if (find) search(survey, real, stats, question);
    else if (from) copyOnto(survey, real, from);
    else if (stats.isDirectory() && tree) survey.addTree(survey.folderAt(real));
    else survey.addFile(real, survey.folderAt(dirname(real)), isOne);
  }
  if (keeps && roots.every(({ real }) => keepsEveryLine(real, keeps))) survey.loss.kinds = {};
}

function isWithinAny(path: string, folders: Set<string>): boolean {
  return folders.size > 0 && (folders.has(path) || (path !== "/" && isWithinAny(dirname(path), folders)));
}

export function findLoss(about: string, occasion: Occasion): Answer<"loss"> {
  return Survey.answer(occasion, (survey) => weigh(survey, JSON.parse(about) as LossQuestion));
}
