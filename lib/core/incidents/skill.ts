import { dirname } from "node:path/posix";
import { parse } from "yaml";
import { settingAt } from "../hermes/config";
import { Refusal } from "../refusal";
import { SKILL_FILE, SUPPORT_FOLDERS } from "../staged/draft";
import { makeVisible } from "../text/escape";
import { maskText } from "../text/mask";

/** The folders above a reported file, outermost first. */
export function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return ["/", ".", "skills"].includes(folder) ? [] : [...foldersAbove(folder), folder];
}

/** The skill that a file belongs to, given the SKILL.md files above it. One among a skill's references is no skill. */
export function skillFolderOf(path: string, manifests: string[]): string | undefined {
  const folders = foldersAbove(path).filter((folder) => manifests.includes(`${folder}/${SKILL_FILE}`));
  const isSupport = (folder: string): boolean =>
    SUPPORT_FOLDERS.has(path.slice(folder.length).split("/")[1]!);
  return folders.find(isSupport) ?? folders.at(-1);
}

/** A name goes into the policy and the config as it is, and is shown from there. */
export function refuseOddName(name: string): void {
  if (name.length <= 1000 && !/[\n\t\uFFFD]|^\s|\s$/.test(name) && makeVisible(maskText(name)) === name)
    return;
  throw new Refusal(
    "invalid",
    "The name holds a secret or characters that cannot be shown, so it is not written down. Roll the skill back.",
  );
}

/** Hermes disables a skill by the name in its front matter, which need not be its folder's. */
export function declaredName(manifest: Uint8Array): string | undefined {
  const front = /^---[ \t]*\r?\n([^]*?)\n---/.exec(new TextDecoder().decode(manifest))?.[1] ?? "";
  let name: unknown;
  try {
    // A pretty error searches its whole line, and one line can have an error for each character.
    name = settingAt(parse(front, { logLevel: "error", uniqueKeys: false, prettyErrors: false }), ["name"]);
  } catch {
    // As Hermes does with front matter that is not YAML.
    name = /^name:(.*)/m.exec(front)?.[1];
  }
  return typeof name === "string" && name.trim() ? name.trim() : undefined;
}
