import { parseTaskSet, type TaskSet } from "@/lib/core/canary/tasks";
import { resolveTypedPath } from "../data-folder";
import { readTextFile } from "../text-file";

export function readTaskSet(file: string): TaskSet {
  return parseTaskSet(readTextFile(resolveTypedPath(file), "the task set"), file);
}
