import { relation } from "../risk/paths/glob";
import type { Assessment, Call } from "../risk/types";
import { joinPath } from "../shell/data";
import { absolutePath, type Draft, NotUndoable, ONLY_IN_WORKSPACE, quoted, TOO_MANY_PLACES } from "./draft";
import type { ChangedPlace } from "./places";
import { draftCommand } from "./shell/command";
import { draftFileTool, draftMemory, draftSkills } from "./tool-places";
import { UNDO_LIMITS, type UndoLabel } from "./types";

/** With the extent `none` there are no places. `why` may quote the call, so mask it before it is kept. */
export interface FilePlan extends UndoLabel {
  places: ChangedPlace[];
}

const UNREADABLE = "The call could not be read well enough to know what it changes.";

/** Skills and memory stay with Hermes wherever its commands and file tools run. */
const onBackend =
  (draft: (call: Call) => Draft) =>
  (call: Call): Draft => {
    if (!call.backend || call.backend === "local") return draft(call);
    throw new NotUndoable(
      `It runs in a container or on another machine (${quoted(call.backend, "not local")}), where no copy can be kept.`,
    );
  };

function draftScript({ cwd }: Call): Draft {
  const unknown = "Which files a script changes is not known until it runs";
  const checkpoint = cwd && absolutePath(cwd, undefined);
  if (!checkpoint) return { places: [], gaps: [`${unknown}.`] };
  return { places: [{ checkpoint }], gaps: [`${unknown}, ${ONLY_IN_WORKSPACE}`], runsCode: true };
}

const DRAFTERS = new Map([
  ["execute_code", onBackend(draftScript)],
  ["terminal", onBackend(draftCommand)],
  ["write_file", onBackend(draftFileTool)],
  ["patch", onBackend(draftFileTool)],
  ["memory", draftMemory],
  ["skill_manage", draftSkills],
]);

const OTHER_TOOLS = new Map([
  ["process", "It acts on a program that is already running, whose effects are not known."],
]);

function without(draft: Draft, paths: string[] = []): Draft {
  if (paths.length === 0) return draft;
  const places = draft.places.flatMap((place): ChangedPlace[] => {
    if (!("path" in place)) return [place];
    const path = joinPath("/", place.path);
    if (paths.includes(path)) return [];
    const except = paths.filter((each) => relation(path, each) === "above");
    return [except.length > 0 && place.does?.kinds.join() === "delete" ? { ...place, except } : place];
  });
  const gap = "Dependencies and caches can be made again, so no copy of them is kept.";
  return draft.places.some((place, at) => place !== places[at])
    ? { ...draft, places, gaps: [...draft.gaps, gap] }
    : draft;
}

const none = (why: string): FilePlan => ({ extent: "none", why, places: [] });

/** What of a call that changes something a snapshot could take back, judged from the call alone. Never throws. */
export function planFileUndo(call: Call, { irreversible, failed, notToKeep }: Assessment): FilePlan {
  const draft = DRAFTERS.get(call.tool);
  if (!draft) {
    return none(
      irreversible ?? OTHER_TOOLS.get(call.tool) ?? "No way is known to take back what this tool does.",
    );
  }
  if (failed) return none(irreversible ?? UNREADABLE);
  try {
    const drafted = without(draft(call), notToKeep);
    const why = irreversible ?? drafted.gaps[0];
    const places = [...new Map(drafted.places.map((place) => [JSON.stringify(place), place])).values()];
    // A checkpoint must not make a deleted cluster look partly undoable.
    const isBesideThePoint = (place: ChangedPlace): boolean =>
      "entered" in place || Boolean(irreversible && !drafted.runsCode && "checkpoint" in place && !place.git);
    if (places.every(isBesideThePoint)) return none(why ?? "It changes no file that could be put back.");
    if (places.length > UNDO_LIMITS.places) return none(TOO_MANY_PLACES);
    return why ? { extent: "partial", why, places } : { extent: "full", places };
  } catch (error) {
    return none(error instanceof NotUndoable ? error.message : (irreversible ?? UNREADABLE));
  }
}
