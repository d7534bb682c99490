import { type Data, isKnown, type Range, setOf } from "../../shell/data";
import type { Site, Step } from "../../shell/step";
import type { CredentialUse } from "../judgement";
import { type Access, rewrites } from "../paths/access";
import { holdsCredentials } from "../paths/credential-files";

export const PATCH_HEADER = /^(?:\+\+\+|\*\*\*) /m;
const MOST_WRITES = 1000;
/** They are given a key's file without printing it. */
const NEVER_PRINT = setOf("ssh scp sftp ssh-add ls stat test [ chmod chown rm mv touch mkdir echo printf");
const LISTS_VARIABLES = setOf("env set export declare typeset");
const INHERITED_VARIABLE =
  /\$\{?(?!(?:PATH|PWD|OLDPWD|HOME|USER|SHELL|LANG|HOSTNAME|RANDOM|SECONDS|PIPESTATUS)\b)[A-Z]/;
const READS_ENVIRONMENT =
  /\b(?:environ|getenv|process\.env|ENV(?=[[{.]))\b(?!(?:\.get)?\W{1,2}(?:HOME|PATH|HERMES_HOME)\b)|%ENV\b|dotenv/;

function printsEnvironment({ program, args, launches }: Step): boolean {
  if (program === "printenv") return true;
  if (LISTS_VARIABLES.has(program))
    return !launches && args.every(({ value }) => /^-[p0]$|^-x$/.test(value) && program !== "set");
  if (program !== "echo" && program !== "printf") return false;
  return args.some(({ value, text }) => !isKnown(value) && INHERITED_VARIABLE.test(text));
}

/** A file that no rule sees the program read, as in `git show HEAD:.env`. */
function namesCredentials({ program, args }: Step): boolean {
  if (NEVER_PRINT.has(program)) return false;
  return args.some(
    ({ value }) =>
      value.length < 300 &&
      /[./]/.test(value) &&
      !/\s/.test(value) &&
      holdsCredentials(value.replace(/^.*[:=]/, "")),
  );
}

/** Notes what a script does with files of credentials and with the environment, which masking needs to know. */
export class CredentialWatch implements CredentialUse {
  private usesThem = false;
  private readonly steps: Step[] = [];
  private readonly read: string[] = [];
  readonly edits: Range[] = [];
  readonly written: CredentialUse["written"] = [];

  /** Returns whether it is a write to such a file. */
  touch(absolute: string, access: Access, { range, frame }: Site): boolean {
    if (access.startsWith("read")) this.read.push(absolute);
    if ((!rewrites(access) && access !== "append") || !holdsCredentials(absolute)) return false;
    this.usesThem = true;
    if (this.edits.length < MOST_WRITES) this.edits.push(range);
    // A patch is read file by file, elsewhere.
    if (frame.stdin && !PATCH_HEADER.test(frame.stdin.value.slice(0, 1000)))
      this.wrote(absolute, frame.stdin);
    return true;
  }

  step(step: Step): void {
    this.steps.push(step);
  }

  /** Worked out when asked, since the result of a read is never kept. */
  mayPrint(): boolean {
    return (
      this.usesThem ||
      this.steps.some((step) => printsEnvironment(step) || namesCredentials(step)) ||
      this.read.some(holdsCredentials)
    );
  }

  /** A program can put its text together far from the call that writes it. */
  code<T>({ value, range }: Data, judge: () => T): T {
    this.usesThem ||= READS_ENVIRONMENT.test(value);
    const before = this.edits.length;
    const judged = judge();
    if (range && this.edits.length > before) this.edits.push(range);
    return judged;
  }

  wrote(path: string, { value, range }: Data): void {
    if (this.written.length < MOST_WRITES && holdsCredentials(path))
      this.written.push({ path, text: value, range });
  }
}
