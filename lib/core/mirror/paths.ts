import { sha256 } from "../sha256";
import { maskText } from "../text/mask";

/** Under the 255 bytes that file systems allow a name, with room for a suffix. */
const LONGEST_NAME = 240;
/** A leading dot covers `..` and `.git*`. Other systems read `git~1`, a backslash or an ignorable character as those. */
const ACTS = /^\.|[. ]$|[%~\\:*?"<>|\p{C}\p{Zl}\p{Zp}\p{DI}]/gu;

export function percentEncoded(text: string): string {
  return Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&");
}

function inertName(name: string): string {
  const escaped = name.replace(ACTS, percentEncoded) || "%";
  const bytes = Buffer.from(escaped);
  if (bytes.length <= LONGEST_NAME && maskText(escaped) === escaped) return escaped;
  // The suffix keeps apart two names that were cut or masked alike.
  const start = Buffer.from(maskText(escaped)).subarray(0, LONGEST_NAME).toString();
  return `${start.replace(/\uFFFD$/, "")}~${sha256(name).slice(0, 8)}`;
}

/** Where a profile's file goes below its folder. An absolute path is a skill kept outside the profile. */
export function mirroredPath(path: string): string {
  return path.replace(/^\//, "_external/").split("/").map(inertName).join("/");
}

/** A name that every file system keeps apart from the others. */
export function folderName(agent: string, number: number): string {
  const words = maskText(agent)
    .toLowerCase()
    .slice(0, 60)
    .match(/[\p{L}\p{N}_]+/gu) ?? ["profile"];
  return [...words, ...(number > 1 ? [number] : [])].join("-");
}
