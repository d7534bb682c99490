import { isSettings, type Settings } from "../hermes/config";
import { countOf } from "../text/words";
import { memoryFileOf } from "./memory/apply";
import { excerpt } from "./obstacle";
import { isBatch } from "./payload";
import type { Preview, Subsystem } from "./types";

type Description = Pick<Preview, "target" | "headline">;

const MAX_NAMES = 20;

function wordsAt(fields: Settings, name: string, max = 80): string {
  const value = fields[name];
  return typeof value === "string" ? excerpt(value, max) : "";
}

function skillHeadline(fields: Settings, name: string): string {
  const skill = name ? `the skill ${name}` : "a skill";
  const file = wordsAt(fields, "file_path", 200);
  switch (fields.action) {
    case "create":
      return `Create ${skill}`;
    case "edit":
      return `Rewrite ${skill}`;
    case "patch":
      if (fields.content && !fields.old_string) return `Rewrite ${skill}`;
      return file ? `Patch ${file} in ${skill}` : `Patch ${skill}`;
    case "write_file":
      return `Write ${file || "a file"} in ${skill}`;
    case "remove_file":
      return `Remove ${file || "a file"} from ${skill}`;
    case "delete":
      return `Delete ${skill}`;
    default:
      return `Change ${skill}`;
  }
}

function describeSkills(payload: Settings, operations: Settings[]): Description {
  const nameOf = (fields: Settings): string => wordsAt(fields, "name", 64) || wordsAt(payload, "name", 64);
  const names = [...new Set(operations.slice(0, MAX_NAMES).map(nameOf))].filter(Boolean);
  const target = names.toSorted().join(", ").slice(0, 1500).toWellFormed();
  const [first = payload] = operations;
  const more = operations.length > 1 ? `, with ${countOf(operations.length - 1, "more change")}` : "";
  return { target, headline: skillHeadline(first, nameOf(first)) + more };
}

function describeMemory(payload: Settings, operations: Settings[]): Description {
  const target = memoryFileOf(payload) ?? "";
  const file = target || "memory";
  const [first = payload] = operations;
  if (operations.length > 1) return { target, headline: `Make ${operations.length} changes to ${file}` };
  const added = wordsAt(first, "content") || wordsAt(first, "new_text");
  const sought = wordsAt(first, "matched_entry") || wordsAt(first, "old_text");
  const entry = sought ? `the entry with "${sought}"` : "an entry";
  const headlines = new Map<unknown, string>([
    ["add", `Add ${added ? `"${added}"` : "an entry"} to ${file}`],
    ["replace", `Replace ${entry} in ${file}`],
    ["remove", `Remove ${entry} from ${file}`],
  ]);
  return { target, headline: headlines.get(first.action) ?? `Change ${file}` };
}

/** Says what any payload asks for, even one that is invalid. */
export function describePayload(subsystem: Subsystem, payload: Settings): Description {
  const listed = Array.isArray(payload.operations) ? payload.operations.filter(isSettings) : [];
  const operations = isBatch(payload) ? listed : [payload];
  return (subsystem === "skills" ? describeSkills : describeMemory)(payload, operations);
}
