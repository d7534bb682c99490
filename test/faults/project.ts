// A call's folder as a git project, in which a person works while the call runs and while it is undone.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { type Call, PROJECT_FILE, type ProjectState, SHARED_MODE } from "./evidence";

export class Project {
  readonly #folder: string;

  constructor(
    workspace: string,
    private readonly call: Call,
  ) {
    this.#folder = join(workspace, call.name);
  }

  begin(): void {
    this.#git("init", "--quiet", "--template=");
    this.#commit({ [PROJECT_FILE]: "First\n", "draft-0.md": "First\n" });
    fs.chmodSync(join(this.#folder, PROJECT_FILE), SHARED_MODE);
  }

  /** The person edits a file, adds one, deletes one and commits. */
  work(): void {
    const turn = this.call.work.commits.length;
    const text = `Turn ${turn}\n`;
    this.#commit({ [PROJECT_FILE]: text, [`draft-${turn}.md`]: text, [`draft-${turn - 1}.md`]: null });
  }

  /** What `chmod -R go-w` would do. */
  protect(): void {
    for (const name of fs.readdirSync(this.#folder, { recursive: true, encoding: "utf8" })) {
      const { mode } = fs.statSync(join(this.#folder, name));
      if (mode & 0o022) fs.chmodSync(join(this.#folder, name), mode & 0o7755);
    }
  }

  state(): ProjectState {
    const mode =
      (fs.statSync(join(this.#folder, PROJECT_FILE), { throwIfNoEntry: false })?.mode ?? 0) & 0o777;
    try {
      // With --stat, git reads every tree and file of each commit.
      const commits = this.#git("log", "--stat", "--format=%H").match(/^[0-9a-f]{40}$/gm) ?? [];
      return { mode, commits, reflog: this.#git("reflog", "--format=%H").split("\n") };
    } catch {
      return { mode, commits: [], reflog: [] };
    }
  }

  #commit(files: Record<string, string | null>): void {
    const { name: folder, work } = this.call;
    for (const [name, content] of Object.entries(files)) {
      if (content === null) fs.rmSync(join(this.#folder, name), { force: true });
      else fs.writeFileSync(join(this.#folder, name), content);
      work.files[`${folder}/${name}`] = content;
    }
    this.#git("add", "--", ...Object.keys(files));
    this.#git("commit", "--quiet", "--message", `Commit ${work.commits.length}`);
    work.commits.push(this.#git("rev-parse", "HEAD"));
  }

  #git(...args: string[]): string {
    const settings = ["user.name=Dana", "user.email=dana@example.com", "maintenance.auto=false", "gc.auto=0"];
    return execFileSync("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: this.#folder,
      encoding: "utf8",
      stdio: "pipe",
      env: { PATH: process.env.PATH, NODE_ENV: "test", GIT_DIR: ".git", GIT_CONFIG_NOSYSTEM: "1" },
    }).trim();
  }
}
