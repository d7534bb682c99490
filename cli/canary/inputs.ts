import { parseTaskSet, refuseFile, type TaskSet } from "@/lib/core/canary/tasks";
import { parsePolicy, type Policy } from "@/lib/core/policy";
import { resolveTypedPath } from "../data-folder";
import { readTextFile } from "../launcher/text-file";

export function readTaskSet(file: string): TaskSet {
  return parseTaskSet(readTextFile(resolveTypedPath(file), "the task set"), file);
}

export function policyFrom(text: string, what: string): Policy {
  const parsed = parsePolicy(text);
  if (parsed.ok) return parsed.policy;
  throw refuseFile(what, parsed);
}
