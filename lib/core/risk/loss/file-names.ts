// What a file's name says of how much its loss would matter.
import { baseName } from "../../shell/data";
import { sha256 } from "../../sha256";

const SIDE_FILE = /(?<=[^/])-(?:wal|shm|journal)$/;
const DATABASE =
  /(?<!\/thumbs)\.(?:db3?|s3db|sqlite[23]?|duckdb(?:\.wal)?|mdb|accdb|rdb|aof|realm|ibd|[ml]df|fdb)$/i;
const BACKUP = /(?:[._-](?:bak|backup|old|orig|te?mp|new|save)(?:[._-].*)?|~)$/i;
const TEXT = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|php|cs|c|cc|cpp|h|sh|md|rst|html|s?css|log|sql)$/i;

/** The name or path of the SQLite database that this would be a side file of, or else itself. */
export const databaseOf = (path: string): string => path.replace(SIDE_FILE, "");

export const namesDatabase = (path: string): boolean => DATABASE.test(databaseOf(path.slice(-64)));

/** Such a copy is there to be written over. */
export const namesBackup = (path: string): boolean => BACKUP.test(baseName(path).slice(-64));

/** Source code and prose, which are neither a database nor a file of secrets. */
export const namesText = (path: string): boolean => TEXT.test(path.slice(-8));

/** One for each line that says something, so that two texts can be compared where only one of them is at hand. */
export function lineDigests(text: string): string[] {
  const lines = text.split("\n").map((line) => line.trim());
  return lines.filter((line) => /^[^#]/.test(line)).map((line) => sha256(line).slice(0, 16));
}
