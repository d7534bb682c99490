// What Hermes's own tools change.
import { actionOf, operationsOf, optionalText } from "../risk/tools/arguments";
import { patchTargets } from "../risk/tools/files";
import type { Call, ToolArgs } from "../risk/types";
import { absolutePath, type Draft, NotUndoable, quoted } from "./draft";
import { DELETES, EDITS, WRITES, writesOneOf } from "./effects";
import type { Effect } from "./places";

const SKILL_ACTIONS = new Map([
  ["create", WRITES],
  ["edit", WRITES],
  ["patch", EDITS],
  ["write_file", WRITES],
  ["remove_file", DELETES],
  ["delete", DELETES],
]);

/** These take no `file_path`. */
const WHOLE_SKILL = /^(?:create|edit|delete)$/;

/** Hermes keeps the line ends and the byte order mark of the file that it replaces. */
function writing({ content }: ToolArgs): Effect {
  if (typeof content !== "string") return WRITES;
  const texts = [content, content.replace(/\r\n?|\n/g, "\r\n")];
  return writesOneOf(...texts, ...texts.map((text) => `\uFEFF${text}`));
}

/** Hermes expands `~`, and no variable. It writes through a link, and makes the folders above a new file. */
export function draftFileTool({ tool, args, cwd, home }: Call): Draft {
  const does = tool === "write_file" ? writing(args) : WRITES;
  const draft: Draft = { places: [], gaps: [] };
  const path = optionalText(args, "path");
  const targets = [
    ...(path ? [{ path, access: "write" }] : []),
    ...patchTargets(optionalText(args, "patch") ?? ""),
  ];
  for (const { path: written, access } of targets) {
    const fromHome = /^~(?:\/|$)/.test(written) ? absolutePath(written.slice(2), home) : undefined;
    const path = written.startsWith("~") ? fromHome : absolutePath(written, cwd);
    if (!path) draft.gaps.push(`The call does not say which folder ${quoted(written, "its file")} is in.`);
    else if (access === "delete")
      draft.places.push({ path, does: DELETES }, { path, follow: true, does: DELETES });
    else draft.places.push({ path, follow: true, shallow: true, does });
  }
  return draft;
}

export function draftMemory({ args }: Call): Draft {
  const places = [args, ...operationsOf(args)].map((step) => {
    const memory = optionalText(step, "target") || optionalText(args, "target") || "memory";
    if (memory === "memory" || memory === "user") return { memory } as const;
    throw new NotUndoable("It changes a kind of memory that is not kept in Hermes's two memory files.");
  });
  return { places, gaps: [] };
}

export function draftSkills({ args }: Call): Draft {
  const places = operationsOf(args).map((step) => {
    const [skill, category] = ["name", "category"].map(
      (key) => (optionalText(step, key) || optionalText(args, key))?.trim() || undefined,
    );
    const action = actionOf(step);
    const file = (!WHOLE_SKILL.test(action) && optionalText(step, "file_path")) || undefined;
    const does = SKILL_ACTIONS.get(action);
    if (!skill || !does) {
      throw new NotUndoable("Which skill it changes, and how, is not known.");
    }
    if (
      [skill, category, file].some(
        (name = "") => name.length > 1024 || /^\/|(?:^|\/)\.\.(?:\/|$)|\0/.test(name),
      )
    ) {
      throw new NotUndoable("Its path leads out of the skill's folder.");
    }
    return { skill, ...(category && { category }), ...(file && { file }), does };
  });
  return { places, gaps: [] };
}
