// What a person is told when the system refuses the companion something.
import { getSystemErrorMap } from "node:util";
import { codeOf, messageOf } from "@/lib/core/errors";

/** A commit builds its copy beside the file, under a name that would tell nobody anything. */
const IN_WORKING_COPY = /\/\.countersign-[0-9a-f-]{36}-\d+\.(?:new|old)(?:\/.*)?$/s;

/** `path` is what was being worked on, if the caller knows that better than the error does. */
export function sentenceOf(error: unknown, path?: string): string {
  const [code = "", message] = [codeOf(error), messageOf(error)];
  if (code === "ENOSPC" || code === "EDQUOT") return "The disk of the agent's machine is full.";
  const cause = [...getSystemErrorMap().values()].find(([name]) => name === code)?.[1];
  if (!cause) return message;
  const what = path ?? /'(\/[^']*)'$/.exec(message)?.[1]?.replace(IN_WORKING_COPY, "") ?? "one of the files";
  if (code === "EPERM" || code === "EACCES")
    return `The companion has no permission for ${what}, which may be another user's, or locked against changes.`;
  return `The system reports a fault with ${what}: ${cause}.`;
}
