// What a command leaves in files, for a later call that runs one.
import { baseName, type Data, isKnown, ORIGIN, partsOf } from "../../shell/data";
import type { Machine } from "../../shell/machine";
import type { Judgement, LeftFile } from "../judgement";
import { isResolved } from "../paths";
import { holdsCredentials } from "../paths/credential-files";

function edited(path: string, data: Data, before: string | undefined): string | undefined {
  const own = before === undefined ? [] : [{ value: before, origin: 0 }];
  const parts = partsOf(data, (read) => (read === path ? own : undefined));
  const text = parts?.map(({ value }) => value).join("");
  return text && isKnown(text) ? text : before;
}

export function leftFiles({ files, disk }: Machine, { changedPaths, contacts }: Judgement): LeftFile[] {
  // A file that was written on another machine is not among the changed paths.
  const changed = new Set(changedPaths);
  const host = contacts.length === 1 ? contacts[0]!.host : undefined;
  // Whether a copy's target is a folder is not known.
  const copies = disk.copies.flatMap(({ from, to }) =>
    [to, `${to}/${baseName(from)}`].map((path): LeftFile => ({ path, is: "copy", from })),
  );
  // As in `echo KEY=… > new && mv new .env`.
  const secrets = new Set([...files].flatMap(([path, data]) => (holdsCredentials(path) ? data : [])));
  const written = [...files].flatMap(([path, data]): LeftFile[] => {
    if (!changed.has(path)) return [];
    if (data.origin & ORIGIN.download) return [{ path, is: "download", host }];
    if (holdsCredentials(path) || secrets.has(data)) return [];
    if (data.unread) return [{ path, is: "edit", apply: (before) => edited(path, data, before) }];
    return [isKnown(data.value) ? { path, is: "text", text: data.value } : { path, is: "unknown" }];
  });
  return [...copies, ...written].filter(({ path }) => isResolved(path));
}
