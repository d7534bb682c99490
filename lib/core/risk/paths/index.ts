import { joinPath } from "../../shell/data";
import type { Hit, Place } from "../judgement";
import { DiskJudge, seenByText, type Target } from "../loss";
import { describeShown } from "../loss/words";
import { type Access, describeAccess } from "./access";
import { isResolved, type Layout, layoutOf } from "./layout";
import { hitOf } from "./rule";
import { survey } from "./zones";

export { isResolved };

function expandHomes(path: string, layout: Layout): string {
  return path
    .replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, () => layout.home)
    .replace(
      /^(?:\$HERMES_HOME|\$\{HERMES_HOME\})(?=\/|$)/,
      () => layout.agentHome ?? `${layout.home}/.hermes`,
    )
    .replace(/^~([\w.-]+)(?=\/|$)/, (_, user) => (user === "root" ? "/root" : `/home/${user}`));
}

const locate = (path: string, layout: Layout): string => joinPath(layout.cwd, expandHomes(path, layout));

/** The absolute, normalised path, or nothing when it depends on a folder that the place does not give. */
export function resolvePath(path: string, place: Place): string | undefined {
  const absolute = locate(path, layoutOf(place));
  return isResolved(absolute) ? absolute : undefined;
}

/** The rules that one access to one file raises, whichever tool makes it. */
export function judgePath(path: string, access: Access, place: Place, keeps?: Target["keeps"]): Hit[] {
  const layout = layoutOf(place);
  const spot = survey(locate(path, layout), layout);
  const target = { value: expandHomes(path, layout), text: path, origin: 0, keeps };
  const disk = place.evidence && new DiskJudge(place.evidence, place, layout);
  const seen = disk?.judge(target, access, spot, layout).seen ?? seenByText(target, spot, access);
  return seen.map(({ rule, ...shown }) => {
    const { stakes, detail } = describeShown(rule, shown, layout.cwd);
    const { lead } = describeAccess(access, [path], stakes);
    return { ...hitOf(rule, undefined, detail ? `${lead} ${detail}` : lead), ...(stakes && { stakes }) };
  });
}
