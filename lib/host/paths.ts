import fs from "node:fs";
import { sep } from "node:path";
import { orUndefined, succeeds } from "./files";

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export const realPathOf = (path: string): string | undefined => orUndefined(() => fs.realpathSync(path));

// These two follow links.
export const isFolder = (path: string): boolean => fs.existsSync(path) && fs.statSync(path).isDirectory();
export const isFile = (path: string): boolean => fs.existsSync(path) && fs.statSync(path).isFile();

export const isWritable = (path: string | Buffer): boolean =>
  succeeds(() => fs.accessSync(path, fs.constants.W_OK));
