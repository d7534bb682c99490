// What a call leaves in files, for a machine where nothing can look at them.
import { LIMITS } from "../limits";
import { resolvePath } from "../risk/paths";
import { holdsCredentials } from "../risk/paths/credential-files";
import type { Assessment, Call } from "../risk/types";
import { sha256 } from "../sha256";
import { patchEdits } from "../versions/edits";
import type { FileEdit } from "../versions/file-edit";
import { afterEdits } from "../versions/replay";
import type { Answer } from "./topics";

export type WrittenFiles = Map<string, Answer<"file">>;

/** Edits of a file's text, or its download. */
export type Write = { path: string } & ({ edits: FileEdit[] } | { download: { host?: string } });

const MOST_WRITES = 50;

const put = (path: string, text: string): Write => ({ path, edits: [{ kind: "put", text }] });

function byFileTool({ tool, args }: Call): Write[] {
  const { path, content } = args;
  if (tool === "patch") return patchEdits(args);
  return tool === "write_file" && typeof path === "string" && typeof content === "string"
    ? [put(path, content)]
    : [];
}

export function writesOf(call: Call, { leaves = [] }: Assessment): Write[] {
  const { cwd, home } = call;
  const named = byFileTool(call).flatMap((write) => {
    const path = resolvePath(write.path, { cwd, home, trustedHosts: [] });
    return path && !holdsCredentials(path) ? { ...write, path } : [];
  });
  const left = leaves.map((file): Write =>
    file.is === "text" ? put(file.path, file.text) : { path: file.path, download: { host: file.host } },
  );
  return [...named, ...left].slice(0, MOST_WRITES);
}

/** The paths whose earlier text these writes build on. */
export const editedBy = (writes: Write[]): string[] =>
  writes.flatMap((write) => ("edits" in write && write.edits[0]?.kind !== "put" ? write.path : []));

function answerFor(text: string | null): Answer<"file"> {
  if (text === null) return { known: { is: "absent" } };
  if (Buffer.byteLength(text) > LIMITS.scriptBytes)
    return { failed: `it is over ${LIMITS.scriptBytes / 1024} KiB` };
  return {
    known: { is: "text", text: text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"), sha256: sha256(text) },
  };
}

/** The files that these writes change. An edit of a file whose text is not known leaves it unknown. */
export function afterWrites(writes: Write[], before: WrittenFiles): WrittenFiles {
  const after: WrittenFiles = new Map();
  for (const { path, ...write } of writes) {
    if ("download" in write) {
      after.set(path, { known: { is: "download", ...write.download } });
      continue;
    }
    const was = after.get(path) ?? before.get(path);
    const text = afterEdits(
      path,
      was && "known" in was && was.known.is === "text" ? was.known.text : undefined,
      write.edits,
    );
    if (text !== undefined) after.set(path, answerFor(text));
  }
  return after;
}
