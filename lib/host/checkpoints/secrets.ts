// A credential file that was copied or moved is as secret under its new name.
import { holdsCredentials } from "@/lib/core/risk/paths/credential-files";
import type { Change } from "../tree/changes";
import { fromRaw } from "../tree/raw-path";
import type { Sides } from "./diff";
import { entriesIn, type Entry, isFolder } from "./listing";

/** Marks each side of a change that has the content of one of the workspace's credential files. */
export function markSecrets({ contents, folder, after }: Sides, changes: Change[]): void {
  const files = changes.flatMap(({ path, before, after }) =>
    [before, after].flatMap((state) => (state?.kind === "file" && state.size > 0 ? { path, state } : [])),
  );
  const [changed, secrets] = [new Set(files.map(({ state }) => state.content)), new Set<string>()];
  const note = (path: string, content: string): unknown =>
    holdsCredentials(fromRaw(path)) && secrets.add(content);
  function search(path: string, within: Entry | undefined): void {
    for (const entry of entriesIn(contents, within)) {
      if (isFolder(entry)) search(`${path}/${entry.name}`, entry);
      else if (changed.has(entry.content)) note(`${path}/${entry.name}`, entry.content);
    }
  }
  for (const { path, state } of files) note(path, state.content);
  if (files.length > 0) search(folder, after);
  for (const { state } of files) if (secrets.has(state.content)) state.isSecret = true;
}
