// What Hermes's own tools change.
import { groupBy } from "../group";
import { actionOf, operationsOf, optionalText } from "../risk/tools/arguments";
import { patchTargets, type Target } from "../risk/tools/files";
import type { Call, ToolArgs } from "../risk/types";
import { makeVisible } from "../text/escape";
import { patchEdits, skillStepEdits } from "../versions/edits";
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

/** Codex and OpenClaw move the file of the header above, and edit it on the way. */
const MOVE_TO = /^\s*\*\*\*\s*move\s+to\s*:/i;
const OTHER_AGENTS_LINE = /^\*\*\* (?:Move to:|End of File)/m;

/** Edits are compared with a file as Versions compares them, with invisible characters marked. */
function marked(args: ToolArgs): ToolArgs {
  return JSON.parse(JSON.stringify(args), (_, value: unknown) =>
    typeof value === "string" ? makeVisible(value) : value,
  ) as ToolArgs;
}

/** Hermes keeps the line ends and the byte order mark of the file that it replaces. */
function writing({ content }: ToolArgs): Effect {
  if (typeof content !== "string") return WRITES;
  const texts = [content, content.replace(/\r\n?|\n/g, "\r\n")];
  return writesOneOf(...texts, ...texts.map((text) => `\uFEFF${text}`));
}

/** Hermes expands `~`, and no variable. It writes through a link, and makes the folders above a new file. */
export function draftFileTool({ tool, args, cwd, home }: Call): Draft {
  const patched = groupBy(tool === "patch" ? patchEdits(marked(args)) : [], ({ path }) => path);
  const patch = optionalText(args, "patch") ?? "";
  const effectOn = (written: string): Effect => {
    if (tool !== "patch") return writing(args);
    const edits = patched.get(makeVisible(written))?.flatMap(({ edits }) => edits) ?? [];
    // Other agents have kinds of edit that are not foretold, such as a notebook's, which then go by their time.
    return edits.length === 0 || OTHER_AGENTS_LINE.test(patch) ? WRITES : { ...WRITES, edits };
  };
  const planned = new Set<string>();
  const absolute = (written: string): string | undefined => {
    if (!written.startsWith("~")) return absolutePath(written, cwd);
    return /^~(?:\/|$)/.test(written) ? absolutePath(written.slice(2), home) : undefined;
  };
  const draft: Draft = { places: [], gaps: [] };
  const path = optionalText(args, "path");
  const targets: Omit<Target, "argument">[] = [
    ...(path ? [{ path, access: "write" as const }] : []),
    ...patchTargets(patch),
  ];
  for (const [index, { path: written, access, range }] of targets.entries()) {
    const path = absolute(written);
    // The two ends of a move share a line.
    const source = range && targets[index - 1]?.range?.[0] === range[0] && absolute(targets[index - 1]!.path);
    const movedFrom = range && MOVE_TO.test(patch.slice(range[0], range[1])) && targets[index - 1]?.path;
    const edited = movedFrom && absolute(movedFrom);
    if (path && edited)
      draft.places.push(
        { path: edited, does: DELETES },
        { destination: path, sources: [{ path: edited }], by: "move" },
      );
    if (!path) draft.gaps.push(`The call does not say which folder ${quoted(written, "its file")} is in.`);
    else if (access === "delete" || access === "move")
      draft.places.push({ path, does: DELETES }, { path, follow: true, does: DELETES });
    else if (source) draft.places.push({ destination: path, sources: [{ path: source }], by: "move" });
    else if (!planned.has(written)) {
      planned.add(written);
      draft.places.push({ path, follow: true, shallow: true, does: effectOn(written) });
    }
  }
  return draft;
}

export function draftMemory({ args }: Call): Draft {
  const steps = operationsOf(args);
  const does = { ...WRITES, memorySteps: steps.map((step) => marked({ ...step, operations: undefined })) };
  const memories = [args, ...steps].map((step) => {
    const memory = optionalText(step, "target") || optionalText(args, "target") || "memory";
    if (memory === "memory" || memory === "user") return memory;
    throw new NotUndoable("It changes a kind of memory that is not kept in Hermes's two memory files.");
  });
  return { places: [...new Set(memories)].map((memory) => ({ memory, does })), gaps: [] };
}

export function draftSkills({ args }: Call): Draft {
  const places = operationsOf(args).map((step) => {
    const [skill, category] = ["name", "category"].map(
      (key) => (optionalText(step, key) || optionalText(args, key))?.trim() || undefined,
    );
    const action = actionOf(step);
    const file = (!WHOLE_SKILL.test(action) && optionalText(step, "file_path")) || undefined;
    const effect = SKILL_ACTIONS.get(action);
    if (!skill || !effect) {
      throw new NotUndoable("Which skill it changes, and how, is not known.");
    }
    if (
      [skill, category, file].some(
        (name = "") => name.length > 1024 || /^\/|(?:^|\/)\.\.(?:\/|$)|\0/.test(name),
      )
    ) {
      throw new NotUndoable("Its path leads out of the skill's folder.");
    }
    const does =
      effect === DELETES ? effect : { ...effect, edits: skillStepEdits(marked({ ...step, action })) };
    return { skill, ...(category && { category }), ...(file && { file }), does };
  });
  return { places, gaps: [] };
}
