import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";

const FILES_IN_FOLDER = 20;
const FOLDERS_IN_PACKAGE = 25;

export function git(cwd: string, ...args: string[]): void {
  const settings = ["user.name=Dana", "user.email=dana@example.com", "gc.auto=0"].flatMap((each) => [
    "-c",
    each,
  ]);
  execFileSync("git", [...settings, ...args], {
    cwd,
    env: { PATH: process.env.PATH, NODE_ENV: "production" },
  });
}

export function sourceFile(number: number, top = "src"): string {
  const folder = Math.floor(number / FILES_IN_FOLDER);
  return `${top}/package-${Math.floor(folder / FOLDERS_IN_PACKAGE)}/part-${folder}/file-${number}.ts`;
}

/** A git project as a clone leaves it, with one pack. No two files are alike. */
export function makeProject(folder: string, files: number, dependencies: number): void {
  const write = (name: string, text: string): void => {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text);
  };
  write(".gitignore", "node_modules\n.env\n");
  write(".env", "MODE=development\n");
  for (let number = 0; number < files; number++)
    write(sourceFile(number), `export const value = ${number};\n`.repeat(40));
  for (let number = 0; number < dependencies; number++)
    write(sourceFile(number, "node_modules"), `// ${number}\n`);
  git(folder, "init", "-q");
  // This writes the objects straight into a pack.
  git(folder, "-c", "core.bigFileThreshold=1", "add", ".");
  git(folder, "commit", "-qm", "First");
  git(folder, "repack", "-dq");
}
