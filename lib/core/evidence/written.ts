// What a call leaves in files, for a machine where nothing can look at them.
import { LIMITS } from "../limits";
import type { LeftFile } from "../risk/judgement";
import { resolvePath } from "../risk/paths";
import { holdsCredentials } from "../risk/paths/credential-files";
import type { Assessment, Call } from "../risk/types";
import { sha256 } from "../sha256";
import { patchEdits } from "../versions/edits";
import { afterEdits } from "../versions/replay";
import type { Answer } from "./topics";

export type WrittenFiles = Map<string, Answer<"file">>;

const MOST_WRITES = 100;

function byFileTool({ tool, args }: Call): LeftFile[] {
  const { path, content: text } = args;
  if (tool === "write_file")
    return typeof path === "string" && typeof text === "string" ? [{ path, is: "text", text }] : [];
  return (tool === "patch" ? patchEdits(args) : []).map(({ path, edits }) => ({
    path,
    is: "edit",
    apply: (before) => afterEdits(path, before, edits) ?? undefined,
  }));
}

export function writesOf(call: Call, { leaves = [] }: Assessment): LeftFile[] {
  const { cwd, home } = call;
  const named = byFileTool(call).flatMap((write) => {
    const path = resolvePath(write.path, { cwd, home, trustedHosts: [] });
    return path && !holdsCredentials(path) ? { ...write, path } : [];
  });
  return [...named, ...leaves].slice(0, MOST_WRITES);
}

/** The paths whose earlier content these writes build on, or take away. */
export const sourcesOf = (writes: LeftFile[]): string[] =>
  writes.flatMap((write) =>
    write.is === "copy" ? write.from : write.is === "edit" || write.is === "unknown" ? write.path : [],
  );

function answerFor(text: string): Answer<"file"> {
  if (Buffer.byteLength(text) > LIMITS.scriptBytes)
    return { failed: `it is over ${LIMITS.scriptBytes / 1024} KiB` };
  return {
    known: { is: "text", text: text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"), sha256: sha256(text) },
  };
}

function after(write: LeftFile, files: WrittenFiles): Answer<"file"> | undefined {
  const before = files.get(write.path);
  switch (write.is) {
    case "text":
      return answerFor(write.text);
    case "download":
      return { known: { is: "download", host: write.host } };
    case "copy":
      return files.get(write.from) ?? before;
    case "unknown":
      return undefined;
    case "edit": {
      const known = before && "known" in before && before.known.is === "text" ? before.known.text : undefined;
      if (before && known === undefined) return before;
      try {
        const text = write.apply(known);
        return text === undefined ? undefined : answerFor(text);
      } catch {
        return { failed: "an edit of it was too much work to follow" };
      }
    }
  }
}

/** What is known of these files after these writes. */
export function afterWrites(writes: LeftFile[], before: WrittenFiles): WrittenFiles {
  const files = new Map(before);
  for (const write of writes) {
    const answer = after(write, files);
    if (answer) files.set(write.path, answer);
    else files.delete(write.path);
  }
  return files;
}
