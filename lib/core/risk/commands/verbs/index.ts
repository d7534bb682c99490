import { baseName } from "../../../shell/data";
import type { Call } from "../call";
import { isPassed } from "../catalogue";
import { readCommandLine } from "./command-line";
import { type Deed, deedOf, deedOfName, reachesOut, takesAnyWords } from "./deed";
import type { ScriptText } from "./scripts";

/**
 * What a call's own words say that it does, where its record leaves that open. A script that was followed to its
 * end has been judged by what it does, so its words add nothing. If it hands its work on, its subcommand still counts,
 * though its name does not.
 */
export function deedByVerbs(call: Call, text?: ScriptText): Deed | undefined {
  const { verbs, options } = call.record;
  const name = baseName(call.step.name.value);
  if (!verbs || text === "read" || call.overruled || isPassed(call) || takesAnyWords(name)) return undefined;
  const line = readCommandLine(call.args, options?.valued);
  const deed = deedOf(line);
  if (verbs === "outward") return deed && reachesOut(deed, line) ? deed : undefined;
  const nameCounts = verbs === "and name" && text !== "delegates" && text !== "absent";
  return deed ?? (nameCounts ? deedOfName(name, line) : undefined);
}
