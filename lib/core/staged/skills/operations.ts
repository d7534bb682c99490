import { Buffer } from "node:buffer";
import type { Settings } from "../../hermes/config";
import { codePoints, isLongerThan, isTruthy, strip } from "../../text/python";
import { groupDigits } from "../../text/words";
import { SKILL_FILE, SUPPORT_FOLDERS } from "../draft";
import { excerpt, invalid, Obstacle, quoted } from "../obstacle";
import { inTurn, missing, operationsOf, textAt } from "../payload";
import { checkFrontMatter } from "./front-matter";

export const MAX_CHARACTERS = 100_000;
const MAX_OPERATIONS = 20;
const MAX_NAME_BYTES = 255;
const NAME_RULE =
  "up to 64 lower-case letters, digits, dots, hyphens and underscores, a letter or digit first";

/** `file` is relative to the skill's folder. */
export type SkillOperation = { name: string } & (
  | { action: "create"; category: string; content: string }
  | { action: "edit"; content: string }
  | { action: "patch"; file: string | undefined; sought: string; inserted: string; everywhere: boolean }
  | { action: "write_file"; file: string; content: string }
  | { action: "remove_file"; file: string }
  | { action: "delete"; absorbedInto: string }
);

export function checkName(name: string, what = "a skill's name"): void {
  if (/^[a-z0-9][a-z0-9._-]{0,63}$/.test(name)) return;
  throw invalid(`${quoted(name)} cannot be ${what}: Hermes allows ${NAME_RULE}.`);
}

export function tooLong(file: string, characters: number): Obstacle {
  const sizes = `${groupDigits(characters)} characters, over Hermes's limit of ${groupDigits(MAX_CHARACTERS)}`;
  return new Obstacle("too_large", `${excerpt(file)} would have ${sizes}.`);
}

export function checkSize(file: string, content: string): string {
  if (isLongerThan(content, MAX_CHARACTERS)) throw tooLong(file, codePoints(content));
  return content;
}

function required(fields: Settings, name: string, { mayBeEmpty = false } = {}): string {
  const text = textAt(fields, name);
  if (text === undefined || (!text && !mayBeEmpty)) throw missing(name);
  return text;
}

function fileOf(path: string): string {
  const parts = path.split("/").filter((part) => part && part !== ".");
  if (path.startsWith("/") || parts.includes("..")) {
    throw invalid(`The path ${quoted(path)} leaves the skill's folder.`);
  }
  if (/[\\\p{Cc}]/u.test(path))
    throw invalid(`The path ${quoted(path)} has a backslash or a control character.`);
  if (parts.some((part) => Buffer.byteLength(part) > MAX_NAME_BYTES)) {
    throw invalid(`The path ${quoted(path)} has a name over the limit of ${MAX_NAME_BYTES} bytes.`);
  }
  const isMain = parts.length <= 2 && parts.at(-1) === SKILL_FILE;
  if (isMain || (parts.length >= 2 && SUPPORT_FOLDERS.has(parts[0]!))) return parts.join("/");
  throw invalid(`The path ${quoted(path)} is not a file under references, templates, scripts or assets.`);
}

function skillText(fields: Settings, isNew: boolean): string {
  const content = checkSize(SKILL_FILE, required(fields, "content"));
  checkFrontMatter(content, { isNew });
  return content;
}

function parsePatch(name: string, fields: Settings): SkillOperation {
  const path = textAt(fields, "file_path");
  const file = path ? fileOf(path) : undefined;
  if (textAt(fields, "content") && !textAt(fields, "old_string")) {
    if (file && file !== SKILL_FILE) throw invalid("A patch with content can rewrite only SKILL.md.");
    return { action: "edit", name, content: skillText(fields, false) };
  }
  const sought = required(fields, "old_string");
  if (!strip(sought)) throw invalid("The text to replace is only white space, which Hermes refuses.");
  const inserted = required(fields, "new_string", { mayBeEmpty: true });
  return { action: "patch", name, file, sought, inserted, everywhere: isTruthy(fields.replace_all) };
}

function parseOperation(fields: Settings, sharedName: string | undefined): SkillOperation {
  const action = required(fields, "action");
  const name = textAt(fields, "name") || sharedName;
  if (!name) throw missing("skill name");
  // A skill that a person made may have any folder name, so the full rule waits until none is found.
  if (action === "create" || /[/\\\p{Cc}]|^\.\.?$/u.test(name)) checkName(name);
  switch (action) {
    case "create": {
      const category = textAt(fields, "category") ?? "";
      if (category) checkName(category, "a category");
      return { action, name, category, content: skillText(fields, true) };
    }
    case "edit":
      return { action, name, content: skillText(fields, false) };
    case "patch":
      return parsePatch(name, fields);
    case "write_file": {
      const file = fileOf(required(fields, "file_path"));
      const content = checkSize(file, required(fields, "file_content", { mayBeEmpty: true }));
      return { action, name, file, content };
    }
    case "remove_file":
      return { action, name, file: fileOf(required(fields, "file_path")) };
    case "delete": {
      const absorbedInto = typeof fields.absorbed_into === "string" ? strip(fields.absorbed_into) : "";
      if (absorbedInto === name) throw invalid("A skill cannot be absorbed into itself.");
      return { action, name, absorbedInto };
    }
    default:
      throw invalid(`${quoted(action)} is not something that Hermes does to a skill.`);
  }
}

export function parseSkillOperations(payload: Settings): SkillOperation[] {
  const sharedName = textAt(payload, "name");
  const operations = inTurn(operationsOf(payload, MAX_OPERATIONS), (each) =>
    parseOperation(each, sharedName),
  );
  if (operations.length > 1 && operations.some(({ action }) => action === "delete")) {
    throw invalid("A delete must be the only operation of its batch.");
  }
  return operations;
}
