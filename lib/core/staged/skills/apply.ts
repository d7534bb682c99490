import type { Settings } from "../../hermes/config";
import { withLf } from "../../text/python";
import { type Draft, SKILL_FILE } from "../draft";
import { excerpt, invalid, Obstacle } from "../obstacle";
import { inTurn } from "../payload";
import { STAGED_LIMITS } from "../types";
import type { Claim, Write } from "../write";
import { checkFrontMatter } from "./front-matter";
import { checkName, checkSize, parseSkillOperations, type SkillOperation } from "./operations";
import { patchText } from "./patch";

const SHARED_SKILLS = "skills/_org/";

function folderOf(draft: Draft, name: string): string {
  const [folder, other] = draft.skillFolders(name);
  if (!folder) {
    checkName(name);
    throw new Obstacle("stale", `There is no skill named ${name}.`, { kind: "skill", name });
  }
  if (other) {
    const both = `${excerpt(folder, 300)} and ${excerpt(other, 300)}`;
    throw invalid(`Both ${both} have this name, and Hermes could pick either. Rename one.`);
  }
  return folder;
}

function absent(path: string): Obstacle {
  return new Obstacle("stale", `There is no file ${excerpt(path, 300)}.`, { kind: "file", path });
}

function overwrite(draft: Draft, path: string, content: string): Claim {
  // Hermes keeps the old text for a rollback, and stops if it does not read.
  draft.readText(path);
  draft.write(path, content);
  return { kind: "file", on: path, content };
}

function create(draft: Draft, name: string, category: string, content: string): Claim[] {
  const [existing] = draft.skillFolders(name);
  if (existing) {
    const cause = `A skill named ${name} already exists, at ${excerpt(existing, 300)}.`;
    throw new Obstacle("stale", cause, { kind: "vacancy", name });
  }
  const path = ["skills", category, name, SKILL_FILE].filter(Boolean).join("/");
  return [{ kind: "skill", on: name, does: "creates" }, overwrite(draft, path, content)];
}

function remove(draft: Draft, path: string): Claim {
  if (!draft.read(path)) throw absent(path);
  draft.write(path, null);
  return { kind: "file", on: path, content: null };
}

function deleteSkill(draft: Draft, name: string, absorbedInto: string): Claim[] {
  const folder = folderOf(draft, name);
  if (folder.startsWith(SHARED_SKILLS)) {
    throw invalid("An organisation shares this skill, so Hermes refuses to delete it.");
  }
  if (draft.isPinned(name)) {
    throw invalid(
      `The skill is pinned, so Hermes refuses to delete it. \`hermes curator unpin\` lifts that.`,
    );
  }
  const claims: Claim[] = [{ kind: "skill", on: name, does: "deletes" }];
  if (absorbedInto) {
    if (draft.skillFolders(absorbedInto).length === 0) {
      const cause = `The record says that ${excerpt(absorbedInto)} took this skill over, and no skill has that name.`;
      throw new Obstacle("stale", cause, { kind: "skill", name: absorbedInto });
    }
    claims.push({ kind: "skill", on: absorbedInto, does: "needs" });
  }
  const paths = draft.list(folder);
  if (paths.length > STAGED_LIMITS.filesPerRecord) {
    const cause = `The skill has more than the ${STAGED_LIMITS.filesPerRecord} files that one review can show.`;
    throw new Obstacle("too_large", cause);
  }
  return [...claims, ...paths.map((path) => remove(draft, path))];
}

function changeFile(
  draft: Draft,
  operation: Exclude<SkillOperation, { action: "create" | "delete" }>,
): Claim {
  const file = operation.action === "edit" ? undefined : operation.file;
  const path = `${folderOf(draft, operation.name)}/${file ?? SKILL_FILE}`;
  if (operation.action === "remove_file") return remove(draft, path);
  if (operation.action !== "patch") return overwrite(draft, path, operation.content);

  const before = draft.readText(path);
  if (before === null) throw absent(path);
  const { after, patch } = patchText(path, before, operation);
  const asHermesReads = checkSize(file ?? SKILL_FILE, withLf(after));
  if (!file) checkFrontMatter(asHermesReads);
  draft.write(path, after);
  return { kind: "patch", on: path, ...patch };
}

function applyOperation(draft: Draft, operation: SkillOperation): Claim[] {
  const { action, name } = operation;
  if (action === "create") return create(draft, name, operation.category, operation.content);
  if (action === "delete") return deleteSkill(draft, name, operation.absorbedInto);
  return [{ kind: "skill", on: name, does: "needs" }, changeFile(draft, operation)];
}

export function skillWrite(payload: Settings): Write {
  const operations = parseSkillOperations(payload);
  return { apply: (draft) => inTurn(operations, (each) => applyOperation(draft, each)).flat() };
}
