import fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileOf } from "./evidence";

/** The folder that agents work in. Each call has a folder there, with one file. Null is neither. */
export class Workspace {
  constructor(readonly path: string) {
    fs.mkdirSync(path);
  }

  read(name: string): string | null {
    const file = join(this.path, fileOf(name));
    return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : null;
  }

  write(name: string, content: string | null): void {
    const file = join(this.path, fileOf(name));
    const isProject = fs.existsSync(join(this.path, name, ".git"));
    if (content === null)
      return fs.rmSync(isProject ? file : dirname(file), { recursive: true, force: true });
    this.put(fileOf(name), content);
  }

  put(path: string, content: string): void {
    const file = join(this.path, path);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }

  files(): Record<string, string> {
    const paths = fs
      .readdirSync(this.path, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !/\/\.git(\/|$)/.test(entry.parentPath))
      .map((entry) => join(entry.parentPath, entry.name));
    return Object.fromEntries(
      paths.map((path) => [relative(this.path, path), fs.readFileSync(path, "utf8")]),
    );
  }
}
