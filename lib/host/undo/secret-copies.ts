// Marks the changed files whose text must not leave the machine, since it may have come from a credential file.
import { holdsCredentials } from "@/lib/core/risk/paths/credential-files";
import { gainsRandomValue, quotesOneOf } from "@/lib/core/undo/secret-copies";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { orUndefined } from "../files";
import type { Contents } from "../store/contents";
import type { Change } from "../tree/changes";
import type { Digest } from "../tree/digest";
import { fromRaw } from "../tree/raw-path";
import type { State } from "../tree/tree";
import { LARGEST_TEXT_BYTES } from "./describe";

const LARGEST_SOURCE_BYTES = 256 * 1024;
/** Beyond these, no text is sent, in place of reading every file that a script changed. */
const MOST_READ = 20 * UNDO_LIMITS.listedDifferences;
const MOST_REMEMBERED = 10_000;

export interface Origins {
  /** Those of the workspace, where a checkpoint has them. */
  credentialFiles(): Digest[];
  /** The call's own words gave what is at this path, or named the file that it is a copy of. */
  isNamed(path: string): boolean;
}

export class SecretCopies {
  /** By hash, so that a later call's change to a copy shows no more than the first did. */
  readonly #marked = new Set<string>();

  constructor(private readonly contents: Contents) {}

  mark(changes: Change[], { credentialFiles, isNamed }: Origins): void {
    const filesOf = ({ before, after }: Change): State[] =>
      [before, after].flatMap((state) => (state?.kind === "file" && state.size > 0 ? state : []));
    const files = changes.filter((change) => !change.git && filesOf(change).length > 0);
    const shown = files.filter((change) => filesOf(change).some(({ size }) => size <= LARGEST_TEXT_BYTES));
    if (shown.length === 0) return;
    const changed = files.filter(({ path }) => holdsCredentials(fromRaw(path))).flatMap(filesOf);
    const sources = new Map([...credentialFiles(), ...changed].map((file) => [file.content, file]));
    const isQuoted = quotesOneOf(
      [...sources.values()].map((file) => this.#textOf(file, LARGEST_SOURCE_BYTES)),
    );

    if (this.#marked.size > MOST_REMEMBERED) this.#marked.clear();
    // A list shows the first of those that need no tick, and the first of those that do.
    const counts = { byClick: 0, byTick: 0 };
    for (const change of shown) {
      const states = filesOf(change);
      const isUnread = ++counts[change.needsTick ? "byTick" : "byClick"] > MOST_READ;
      const [before = "", after = ""] = isUnread
        ? []
        : [change.before, change.after].map((state) => (state?.kind === "file" ? this.#textOf(state) : ""));
      const isCopy =
        states.some(
          ({ content, isSecret }) => isSecret || sources.has(content) || this.#marked.has(content),
        ) ||
        [before, after].some(isQuoted) ||
        (!isNamed(change.path) && gainsRandomValue(before, after));
      for (const state of isCopy || isUnread ? states : []) state.isSecret = true;
      for (const { content } of isCopy ? states : []) this.#marked.add(content);
    }
  }

  #textOf({ content, size, text }: Digest & { text?: string }, mostBytes = LARGEST_TEXT_BYTES): string {
    const bytes =
      text === undefined && size <= mostBytes ? orUndefined(() => this.contents.read(content)) : undefined;
    return text ?? (bytes && !bytes.includes(0) ? bytes.toString() : "");
  }
}
