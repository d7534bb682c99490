import { inWords } from "../../text/words";

/**
 * What is done to a path. `use` is all that is known of an unfamiliar program's argument.
 * An `edit` builds on what is there, where a `write` replaces it.
 */
export type Access =
  | "list"
  | "use"
  | "read"
  | "read_tree"
  | "create"
  | "append"
  | "edit"
  | "write"
  | "permissions"
  | "move"
  | "delete"
  | "delete_tree";

export const isChange = (access: Access): boolean => !["list", "use", "read", "read_tree"].includes(access);

const WORDING: Record<Access, [imperative: string, present: string]> = {
  list: ["Look at", "Looks at"],
  use: ["Use", "Uses"],
  read: ["Read", "Reads"],
  read_tree: ["Read", "Reads"],
  create: ["Create", "Creates"],
  append: ["Add to", "Adds to"],
  edit: ["Write", "Writes"],
  write: ["Write", "Writes"],
  permissions: ["Change the permissions of", "Changes the permissions of"],
  move: ["Move", "Moves"],
  delete: ["Delete", "Deletes"],
  delete_tree: ["Delete", "Deletes"],
};

/** The access in words: as a headline, and as the sentence that leads a reason. */
export function describeAccess(
  access: Access,
  names: string[],
  stakes?: string,
): { headline: string; lead: string } {
  const list = inWords(names.map((name) => (name.length > 200 ? "a very long path" : name)));
  const isFolder = access === "delete_tree" && !/[*…]|^what |^(?:the|extra) files/.test(list);
  const object = isFolder ? `${list} and all ${names.length > 1 ? "they hold" : "it holds"}` : list;
  const [imperative, present] = WORDING[access];
  if (!stakes) return { headline: `${imperative} ${object}`, lead: `${present} ${list}.` };
  const rest = `${access === "write" ? "over " : ""}${list}: ${stakes}`;
  return { headline: `${imperative} ${rest}`, lead: `${present} ${rest}.` };
}

export const removes = (access: Access): boolean => access === "delete" || access === "move";

export const rewrites = (access: Access): boolean => access === "write" || access === "edit";
