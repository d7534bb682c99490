import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Remote } from "@/lib/core/mirror/remote";
import { type GitCall, runGit } from "./git-run";

export interface NewCommit {
  message: string;
  at: Date;
  /** Null content deletes. A path has no quote, backslash or control character. */
  files: AsyncIterable<{ path: string; content: Uint8Array | null }>;
}

const FETCHED = "refs/mirror/fetched";
const BUILT = "refs/mirror/built";
const IDENTITY = "Countersign <mirror@countersign.invalid>";
const IMPORT_SECONDS = 900;

function* counted(bytes: Uint8Array): Iterable<string | Uint8Array> {
  yield* [`data ${bytes.length}\n`, bytes, "\n"];
}

async function* importStream(
  parent: string | null,
  commits: NewCommit[],
): AsyncIterable<string | Uint8Array> {
  yield `reset ${BUILT}\n${parent ? `from ${parent}\n` : ""}\n`;
  for (const { message, at, files } of commits) {
    yield `commit ${BUILT}\ncommitter ${IDENTITY} ${Math.floor(at.getTime() / 1000)} +0000\n`;
    yield* counted(Buffer.from(message));
    for await (const { path, content } of files) {
      yield content ? `M 100644 inline "${path}"\n` : `D "${path}"\n`;
      if (content) yield* counted(content);
    }
  }
  yield "done\n";
}

/** A bare copy of one branch. It is only a cache, and nothing is ever checked out in it. */
export class GitCopy {
  #folder?: string;

  async #git(remote: Remote, args: string[], more?: Pick<GitCall, "input" | "seconds">): Promise<string> {
    if (!this.#folder || !fs.existsSync(join(this.#folder, "HEAD"))) {
      this.discard();
      this.#folder = fs.mkdtempSync(join(tmpdir(), "countersign-mirror-"));
      await runGit({ folder: this.#folder, remote, args: ["init", "--bare", "--quiet", "--template="] });
    }
    return runGit({ folder: this.#folder, remote, args, ...more });
  }

  discard(): void {
    if (this.#folder) fs.rmSync(this.#folder, { recursive: true, force: true });
    this.#folder = undefined;
  }

  /** The branch's newest commit on the remote, or null if there is no such branch. */
  async fetch(remote: Remote): Promise<string | null> {
    const ref = `refs/heads/${remote.branch}`;
    const listed = await this.#git(remote, ["ls-remote", "origin", ref]);
    if (!listed.split("\n").some((line) => line.endsWith(`\t${ref}`))) return null;
    await this.#git(remote, ["fetch", "--quiet", "--no-tags", "origin", `+${ref}:${FETCHED}`]);
    return this.#git(remote, ["rev-parse", FETCHED]);
  }

  async contains(remote: Remote, tip: string, commit: string): Promise<boolean> {
    if (tip === commit) return true;
    const isHere = await this.#git(remote, ["rev-list", "--ignore-missing", "--max-count=1", commit]);
    return (
      isHere !== "" && (await this.#git(remote, ["rev-list", "--max-count=1", commit, `^${tip}`])) === ""
    );
  }

  /** The values of one trailer in the commits after `since`, up to `tip`. */
  async trailers(remote: Remote, name: string, since: string | null, tip: string): Promise<string[]> {
    if (since === tip) return [];
    const format = `--format=%(trailers:key=${name},valueonly)`;
    return (await this.#git(remote, ["log", format, since ? `${since}..${tip}` : tip])).match(/\S+/g) ?? [];
  }

  /** Makes the commits on top of `parent`, and returns the last. */
  async commit(remote: Remote, parent: string | null, commits: NewCommit[]): Promise<string> {
    // `--force` is for this copy's scratch ref, which an earlier attempt may have left elsewhere.
    await this.#git(remote, ["fast-import", "--quiet", "--done", "--force"], {
      input: importStream(parent, commits),
      seconds: IMPORT_SECONDS,
    });
    return this.#git(remote, ["rev-parse", BUILT]);
  }

  /** Never forced, so it fails if the branch has moved since it was fetched. */
  async push(remote: Remote, commit: string): Promise<void> {
    await this.#git(remote, ["push", "--quiet", "origin", `${commit}:refs/heads/${remote.branch}`]);
  }
}
