// An SQLite database and its side files are one thing. A log that is put back beside a newer database corrupts it.
import { databaseOf } from "@/lib/core/risk/loss/file-names";
import type { Change, Conflict } from "../tree/changes";
import { statAt } from "../tree/raw-path";
import { stateOf } from "../tree/tree";

const ENDINGS = ["-wal", "-shm", "-journal"];

export const withSideFiles = (database: string): string[] => [
  database,
  ...ENDINGS.map((end) => database + end),
];

const isFileChange = ({ before, after }: Change): boolean => (before ?? after)?.kind === "file";

/** The parts of a database that an undo would not take back, and that were written after the read-back. */
export function databaseConflicts(steps: Change[], readAt: number): Conflict[] {
  const paths = new Set(steps.map(({ path }) => path));
  const databases = new Set(steps.filter(isFileChange).map(({ path }) => databaseOf(path)));
  return [...databases].flatMap(withSideFiles).flatMap((path) => {
    const stats = paths.has(path) || path.length - path.lastIndexOf("/") > 256 ? undefined : statAt(path);
    const isLater = stats?.isFile() && Math.floor(stats.ctimeMs) > readAt;
    return isLater ? { path, before: null, after: null, now: stateOf(stats!) } : [];
  });
}
