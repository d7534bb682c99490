import { unifiedLines } from "../files/hunks";
import { maskFile } from "../files/mask-file";
import type { Finding } from "../risk/types";
import { isScript, scanChanges } from "../scan";
import { makeVisible, oneLine } from "../text/escape";
import { maskText } from "../text/mask";
import { countOf } from "../text/words";
import type { FileChange, Preview } from "./types";

export interface ReportedFile extends FileChange<string> {
  /** It is, or was, a script. */
  code: boolean;
}

/** A preview for showing: its secrets are masked, and its findings are beside it. */
export interface ReportedItem extends Omit<Preview, "files"> {
  profile: string;
  files: ReportedFile[];
  findings: Finding[];
}

const shown = new WeakMap<Uint8Array, string>();

function describeBinary(content: Uint8Array): string {
  return `(binary, ${countOf(content.length, "byte")})`;
}

function maskedText(path: string, content: Uint8Array): string {
  const known = shown.get(content);
  if (known !== undefined) return known;
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(content);
  if (text.includes("\0") && text.includes("\uFFFD")) return describeBinary(content);
  const masked = maskFile(path, text);
  shown.set(content, masked);
  return masked;
}

function relationNotes({ dependsOn, conflictsWith }: Preview): Finding[] {
  const note = (rule: string, ids: string[], lead: string): Finding[] =>
    ids.length > 0 ? [{ rule, severity: "medium", reason: oneLine(`${lead} ${ids.join(", ")}.`, 500) }] : [];
  return [
    ...note("conflict", conflictsWith, "Conflicts with"),
    ...note("dependency", dependsOn, "Can be applied only after"),
  ];
}

export function isGrave({ severity }: Finding): boolean {
  return severity === "critical" || severity === "high";
}

export function reportItem(preview: Preview, profile: string): ReportedItem {
  const scanned = scanChanges(preview.files).map((finding) => ({
    ...finding,
    path: finding.path && maskText(finding.path),
  }));
  return {
    ...preview,
    profile,
    files: preview.files.map(({ path, before, after }) => ({
      path: maskText(path),
      before: before && maskedText(path, before),
      after: after && maskedText(path, after),
      code: isScript(path, after ?? before),
    })),
    findings: [
      ...scanned.filter(isGrave),
      ...relationNotes(preview),
      ...scanned.filter((each) => !isGrave(each)),
    ],
  };
}

function usesCrlf(text: string | null): boolean {
  return text === null || !/(?<!\r)\n/.test(text);
}

function fileLines({ path, before, after, code }: ReportedFile): string[] {
  // Line endings are shown only where they change.
  const isCrlf = usesCrlf(before) && usesCrlf(after);
  const plain = (text: string | null): string =>
    isCrlf ? (text ?? "").replaceAll("\r\n", "\n") : (text ?? "");
  const notes = [before === null && "new", after === null && "deleted", code && "code"].filter(Boolean);
  const lines = unifiedLines(plain(before), plain(after));
  const nothing =
    before === null || after === null
      ? "(empty)"
      : "(only masked or binary content, or the final newline, differs)";
  return [
    `${path}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}`,
    ...(lines.length > 0 ? lines : [nothing]),
  ];
}

/** One item for a terminal. Only its first line starts at the margin, so no content can pass for another item. */
export function itemLines(item: ReportedItem): string[] {
  const { id, status, headline, cause, origin, stagedAt, files, findings } = item;
  const details = [
    `${item.profile}, ${origin === "unknown" ? "origin unknown" : `from a ${origin.replace("_", " ")}`}, staged ${stagedAt}`,
    ...(cause ? [cause] : []),
    ...(status === "ready" && files.length === 0 ? ["Approving it would change nothing."] : []),
    ...findings.map(({ severity, rule, reason, path, line }) => {
      const place = path ? ` ${path}${line ? `:${line}` : ""}` : "";
      return `${severity} ${rule}${place}: ${reason}`;
    }),
    ...files.flatMap((file) => fileLines(file).map((line, index) => (index === 0 ? line : `  ${line}`))),
  ];
  const lines = [`${id}  ${status.replace("_", " ")}  ${headline}`, ...details.map((line) => `  ${line}`)];
  return lines.map((line) => makeVisible(line).replaceAll("\n", "⟨U+000A⟩"));
}
