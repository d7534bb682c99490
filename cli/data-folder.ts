import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { flushSync } from "@/lib/services/flush";

/** How to call the console that runs on a data folder. The token is good for that run only. */
export interface Operator {
  url: string;
  token: string;
}

export const OPERATOR_FILE = "operator.json";
export const CHECKPOINT_FILE = "audit-checkpoint.json";
/** In a new folder, from the start of a restore until its database is filled. */
export const RESTORING_FILE = "restoring";

export function defaultDataFolder(demo = false): string {
  const folder = process.getuid?.() === 0 ? "/var/lib/countersign" : join(homedir(), ".countersign");
  return demo ? `${folder}-demo` : folder;
}

/** Makes a typed path absolute. A shell leaves the `~` of `--data=~/x` alone. */
export function resolveTypedPath(path: string): string {
  if (path.trim() === "") throw new Refusal("invalid", "An empty path was given. Is a variable unset?");
  return resolve(path.replace(/^~(?=\/|$)/, () => homedir()));
}

export function diskFull(folder: string): Refusal {
  return new Refusal("unavailable", `The disk that holds ${folder} is full. Make room on it, and try again.`);
}

/** The file appears whole or not at all, readable by its owner alone, and is on the disk on return. */
export function writePrivateFile(path: string, text: string): void {
  const staged = `${path}.new`;
  rmSync(staged, { force: true });
  try {
    writeFileSync(staged, text, { mode: 0o600, flag: "wx", flush: true });
  } catch (error) {
    if (!["ENOSPC", "EDQUOT"].includes(codeOf(error) ?? "")) throw error;
    rmSync(staged, { force: true });
    throw diskFull(dirname(path));
  }
  renameSync(staged, path);
  flushSync(dirname(path));
}

export function readOperator(data: string): Operator | undefined {
  try {
    const { url, token } = JSON.parse(readFileSync(join(data, OPERATOR_FILE), "utf8")) as Partial<Operator>;
    return typeof url === "string" && typeof token === "string" ? { url, token } : undefined;
  } catch (error) {
    if (codeOf(error) !== "EACCES") return undefined;
    throw new Refusal(
      "forbidden",
      `This user may not read ${data}. Run this as the user who started the console, or give --url and --token.`,
    );
  }
}
