import type { FileChange } from "../staged/types";
import { plainLine } from "../text/inert";
import { countOf } from "../text/words";
import { percentEncoded } from "./paths";

/** Names the queued change, so that the branch itself tells what has been pushed. */
export const ID_TRAILER = "Mirror-Id";

export interface Attribution {
  id: string;
  profile: string;
  route: string;
  session?: string | null;
  tool?: string;
  approval?: string;
  action?: string;
  undoes?: string;
}

/** One word, so that it can start no trailer, and say nothing to a code host such as `[skip ci]` or `fixes #1`. */
function word(text: string): string {
  return plainLine(text, 200).replace(/[^\p{L}\p{N}_./:•…-]/gu, percentEncoded);
}

function subjectOf(files: FileChange<string>[], route: string): string {
  const verbs = new Set(files.map(({ before, after }) => (!after ? "Delete" : before ? "Change" : "Add")));
  const verb = route === "baseline" ? "Record" : verbs.size === 1 ? [...verbs][0] : "Change";
  return `${verb} ${files.length === 1 ? word(files[0]!.path) : countOf(files.length, "file")}`;
}

/** What is not known has no trailer. */
export function commitMessage(files: FileChange<string>[], by: Attribution): string {
  const trailers = {
    Profile: by.profile,
    Route: by.route,
    Session: by.session && word(by.session),
    Tool: by.tool && word(by.tool),
    Approval: by.approval?.split(" ").map(word).join(" "),
    Action: by.action,
    Undoes: by.undoes,
    [ID_TRAILER]: by.id,
  };
  const lines = Object.entries(trailers).flatMap(([name, value]) => (value ? `${name}: ${value}\n` : []));
  return `${subjectOf(files, by.route)} in ${by.profile}\n\n${lines.join("")}`;
}
