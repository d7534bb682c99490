import { basename } from "node:path/posix";
import type { Finding } from "../risk/types";
import { countOf } from "../text/words";
import { isScript, scriptLanguage } from "./languages";

/** One side of a change. */
export interface Version {
  /** With LF for CRLF, and no BOM. Empty for what is not text at all. */
  text: string;
  isBinary: boolean;
  isProgram: boolean;
}

const PROGRAM_MARKS = ["7f454c46", "4d5a", "cffaedfe", "cefaedfe", "cafebabe", "0061736d"];
const UTF16_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };
const LARGE_DELETION = { lines: 100, share: 0.5, linesAtThatShare: 5 };

export function versionOf(content: Uint8Array): Version {
  const head = [...content.subarray(0, 4)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const text = new TextDecoder(UTF16_MARKS[head.slice(0, 4)] ?? "utf-8")
    .decode(content)
    .replaceAll("\r\n", "\n");
  const odd = text.length - text.replace(/[\0\uFFFD]/g, "").length;
  // A few odd bytes must not be a way to keep the rest of a text from the scan.
  const isNoise = text.includes("\uFFFD") && odd > text.length / 10;
  const isBinary = isNoise || text.includes("\0");
  return {
    text: isNoise ? "" : text,
    isBinary,
    isProgram: isBinary && PROGRAM_MARKS.some((mark) => head.startsWith(mark)),
  };
}

function deletionOf(path: string, before: Version, after: Version | undefined): string | undefined {
  if (!after && basename(path) === "SKILL.md") return "Deletes the skill.";
  const lines = before.text.split("\n").filter((line) => line.trim() !== "" && line !== "§");
  const kept = new Set(after?.text.split("\n"));
  const gone = lines.filter((line) => !kept.has(line)).length;
  const isMost = gone >= LARGE_DELETION.linesAtThatShare && gone >= lines.length * LARGE_DELETION.share;
  if (!isMost && gone < LARGE_DELETION.lines) return undefined;
  return after
    ? `Removes or rewrites ${gone} of its ${countOf(lines.length, "line")}.`
    : `Deletes a file of ${countOf(gone, "line")}.`;
}

/** What is true of a change as a whole, and has no line of its own. */
export function* wholeFileFindings(
  path: string,
  before: Version | undefined,
  after: Version | undefined,
): Iterable<Finding> {
  const deletion = before && deletionOf(path, before, after);
  if (deletion) yield { rule: "large_deletion", severity: "medium", reason: deletion, path };
  if (!after) return;
  const where = { path, line: 1 };
  if (after.isBinary) {
    const reason = `Holds ${after.isProgram ? "a compiled program" : "binary content"}, which a diff cannot show.`;
    yield { rule: "binary_content", severity: after.isProgram ? "high" : "medium", reason, ...where };
  }
  if (!isScript(path, after.text)) return;
  const isNew = !before || !isScript(path, before.text);
  const unread = scriptLanguage(path, after.text) ? "" : " The risk engine does not read its language.";
  const reason = `${isNew ? "Adds" : "Changes"} a script, which is code that the agent can run.${unread}`;
  yield {
    rule: isNew ? "new_script" : "changed_script",
    severity: isNew || unread ? "medium" : "low",
    reason,
    ...where,
  };
}
