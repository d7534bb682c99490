import { joinPath, SOME_HOME, SOME_PROJECT, UNKNOWN } from "../../shell/data";
import type { Hit, Place } from "../judgement";
import { describeAccess } from "./access";
import { type Layout, layoutOf } from "./layout";
import { hitOf } from "./rule";
import { pathRulesFor } from "./rules";
import { survey } from "./zones";

function locate(path: string, layout: Layout): string {
  const expanded = path
    .replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, () => layout.home)
    .replace(
      /^(?:\$HERMES_HOME|\$\{HERMES_HOME\})(?=\/|$)/,
      () => layout.agentHome ?? `${layout.home}/.hermes`,
    )
    .replace(/^~([\w.-]+)(?=\/|$)/, (_, user) => (user === "root" ? "/root" : `/home/${user}`));
  return joinPath(layout.cwd, expanded);
}

/** Whether an absolute path is free of gaps and stand-ins. */
export const isResolved = (path: string): boolean =>
  !path.includes(UNKNOWN) && !path.startsWith(SOME_HOME) && !path.includes(SOME_PROJECT);

/** The absolute, normalised path, or nothing when it depends on a folder that the place does not give. */
export function resolvePath(path: string, place: Place): string | undefined {
  const absolute = locate(path, layoutOf(place));
  return isResolved(absolute) ? absolute : undefined;
}

/** The rules that one access to one file raises, whichever tool makes it. */
export function judgePath(
  path: string,
  access: "read" | "read_tree" | "write" | "delete",
  place: Place,
): Hit[] {
  const layout = layoutOf(place);
  const rules = pathRulesFor(survey(locate(path, layout), layout), access);
  return rules.map((rule) => hitOf(rule, undefined, describeAccess(access, [path]).lead));
}
