// Finds secrets by the file that a text is, or is a part of.
import { findSecrets, inOrder, type Dialect, type Secret } from "../text/mask";
import { CredentialLines, findCredentials } from "../text/secrets/credential-lines";
import { type Budget, newBudget, showingCommands } from "./hidden-commands";
import { holdsCredentials } from "./paths/credential-files";
import { CODE_FILE } from "./tools/files";

const SETTINGS_FILE = /(?:^|\/)\.env(?:\.\w+)?$|\.(?:env|ini|cfg|ya?ml|toml|properties)$/i;
/** With no ending, or only a leading dot, it may be a Makefile, a Dockerfile or a shell's startup file. */
const MAY_BE_RUN = /(?:^|\/)\.?[^./]*$|\.(?:\w{0,2}sh|command|mk|ps1|bat|cmd|service)$/i;
const LOADED_BY_A_SHELL = /env[^/]*$|\.sh$|_history$|(?:^|\/)(?:scripts|bin)\/[^/.]*$/i;

/** An agent obeys a skill's sentences as a shell does commands. */
const OBEYED = /(?:^|\/)skills\//;

const isLoaded = (path: string): boolean => LOADED_BY_A_SHELL.test(path.slice(-256)) || OBEYED.test(path);

/** In source code `token = next_token` holds no secret; in a settings file a password runs to the end of its line. */
function dialectOf(path: string, text: string): Dialect {
  const end = path.slice(-256);
  if (CODE_FILE.test(end)) return "code";
  if (SETTINGS_FILE.test(end)) return "settings";
  return MAY_BE_RUN.test(end) || text.startsWith("#!") ? "script" : "text";
}

/** Only what the file's kind gives away. */
export function credentialsIn(path: string, text: string, budget: Budget): Secret[] {
  if (!holdsCredentials(path)) return [];
  const mayRun = isLoaded(path) || text.startsWith("#!");
  return showingCommands(text, findCredentials(text, mayRun), mayRun, budget);
}

const DATA_BLOCK = /^( {0,40})(?:data|stringData):\r?\n((?:\1 .*(?:\r?\n|$))+)/gm;

/** A Kubernetes Secret says what it is in its text, whatever its file is called. */
export function inClusterSecrets(text: string): Secret[] {
  if (!text.includes("kind: Secret")) return [];
  const lines = new CredentialLines(false);
  let start = 0;
  for (const document of text.split(/(?=^---$)/m)) {
    const blocks = /kind: Secret\s/.test(document) ? document.matchAll(DATA_BLOCK) : [];
    for (const { 0: all, 2: block = "", index } of blocks)
      lines.readAll(block, start + index + all.length - block.length);
    start += document.length;
  }
  return lines.found;
}

/** Every secret in a file's text, or in a piece of it, in order. */
export function secretsInFile(
  path: string,
  text: string,
  { dialect = dialectOf(path, text), budget = newBudget() }: { dialect?: Dialect; budget?: Budget } = {},
): Secret[] {
  const found = findSecrets(text, dialect);
  const labelled = holdsCredentials(path) ? showingCommands(text, found, isLoaded(path), budget) : found;
  return inOrder([...labelled, ...credentialsIn(path, text, budget), ...inClusterSecrets(text)]);
}

const FILE_HEADER =
  /^(?:\s{0,8}\*\*\* ?(?:(?:update|add) file|move to) ?: *(.+)|(?:---|\+\+\+) "?([^\t"]+)|diff --git \S+ "?([^"]+)|==> (.+) <==$)/i;
const DIFF_LINE = /^(?:@@(?: -[\d, +]+@@)?|[ +\\-]|$)/;
const NUMBERED_LINE = /^\d{1,7}[:-]/;
const GREP_LINE = /^(?:[\da-f]{7,40}:|HEAD:)?([^\s:]{1,300}?)(?::\d+:|-\d+-|:)/;

/** The secrets in those parts of a patch, a diff or a search's output that come from a file of credentials. */
export function credentialsInListing(text: string, { isOutput = false } = {}): Secret[] {
  const readers = [new CredentialLines(false), new CredentialLines(true)] as const;
  const readerFor = (path: string): CredentialLines | undefined =>
    holdsCredentials(path) ? readers[Number(isLoaded(path))] : undefined;
  let previous = "";
  let reader: CredentialLines | undefined;
  let gutters: RegExp | undefined = DIFF_LINE;
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    const header = FILE_HEADER.exec(line);
    if (header && (isOutput || !header[4])) {
      const named = readerFor(header.slice(1).find(Boolean)!.trim());
      // A deleted or renamed file has the telling name in only the first of its two headers.
      reader = /^\+\+\+|move to/i.test(line) ? (named ?? reader) : named;
      gutters = header[4] ? undefined : DIFF_LINE;
      continue;
    }
    // ripgrep names a file once, above its numbered lines.
    if (isOutput && NUMBERED_LINE.test(line) && /^\S{1,300}$/.test(previous) && !NUMBERED_LINE.test(previous))
      [reader, gutters] = [readerFor(previous), NUMBERED_LINE];
    previous = line;
    const gutter = gutters ? gutters.exec(line)?.[0] : "";
    if (gutter === undefined) reader = undefined;
    else if (gutter !== "\\") reader?.read(line.slice(gutter.length), index + gutter.length);
    const [prefix = "", path = ""] = (isOutput && !reader && GREP_LINE.exec(line)) || [];
    // With no dot or slash it is a label, such as `token:`.
    if (/[./]/.test(path)) readerFor(path)?.read(line.slice(prefix.length), index + prefix.length);
  }
  return readers.flatMap(({ found }) => found);
}

/** Every secret in a patch, in order. `paths` are the files that it names. */
export function secretsInPatch(paths: string[], patch: string, budget: Budget = newBudget()): Secret[] {
  const dialects = new Set(paths.map((path) => dialectOf(path, "")));
  const [only = "text"] = dialects.size === 1 ? dialects : [dialects.has("script") ? "script" : "text"];
  const found = [...findSecrets(patch, only as Dialect), ...credentialsInListing(patch)];
  const files = paths.filter(holdsCredentials);
  return inOrder(files.length > 0 ? showingCommands(patch, found, files.some(isLoaded), budget) : found);
}
