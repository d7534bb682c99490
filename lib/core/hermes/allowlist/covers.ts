import { strip } from "../../text/python";
import { classesNamedBy, classesOf } from "./rule-keys";
import type { Homes } from "./spellings";
import { compoundCause, textMatcher } from "./text-match";

/** Whether an entry lets a command through Hermes, for asking of many commands. */
export function coverageOf(entry: string, homes?: Homes): (command: string) => boolean {
  const matches = textMatcher(entry);
  const named = classesNamedBy(entry);
  // Trying the entry's own classes first spares nearly every command the full list.
  const isInClass = (command: string): boolean =>
    named.length > 0 &&
    classesOf(command, homes, named).length > 0 &&
    named.includes(classesOf(command, homes)[0]!);
  return (command) => (matches(strip(command)) && !compoundCause(strip(command))) || isInClass(command);
}
