// Words for the places that findings cite. The browser uses them too.
import type { Finding } from "./types";

export function relativeTo(cwd: string | undefined, path: string): string {
  const folder = cwd?.replace(/\/*$/, "/");
  return folder && folder !== "/" && path.startsWith(folder) ? path.slice(folder.length) : path;
}

/** As in "tidy.sh, line 7". */
export function placeInWords({ path = "", line }: Pick<Finding, "path" | "line">, cwd?: string): string {
  return relativeTo(cwd, path) + (line ? `, line ${line}` : "");
}

/** As in "Makefile, line 4 → run.sh, line 2". Empty for a script that the call itself runs. */
export function routeInWords({ via = [] }: Finding, cwd?: string): string {
  return via.map((place) => placeInWords(place, cwd)).join(" → ");
}

/** Each quoted statement on one line, the worst first. */
export function citedLines(findings: Finding[], cwd?: string): { place: string; text: string }[] {
  return findings.flatMap((finding) => {
    const text = finding.excerpt?.cited.map((line) => line.replace(/\\$/, "").trim()).join(" ");
    return text === undefined ? [] : { place: placeInWords(finding, cwd), text };
  });
}

/** The excerpt's lines with their numbers. */
export function numberedLines({
  excerpt,
  line = 1,
}: Finding): { number: number; text: string; isCited: boolean }[] {
  if (!excerpt) return [];
  const { before, cited, after } = excerpt;
  const lines = [...before, ...cited, ...after].map((text, index) => {
    const number = line - before.length + index;
    return { number, text, isCited: number >= line && number < line + cited.length };
  });
  const says = ({ text, isCited }: (typeof lines)[number]): boolean => isCited || text.trim() !== "";
  return lines.slice(lines.findIndex(says), lines.findLastIndex(says) + 1);
}
