import { structuredPatch } from "diff";
import { maskText } from "../text/mask";

function asLines(text: string): string {
  return text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/(?<=[^\n])$/, "\n");
}

/** A unified diff for a terminal. The lines round a change may hold a key, so they are masked. */
export function configDiff(before: string, after: string): string[] {
  const { hunks } = structuredPatch("", "", asLines(before), asLines(after), "", "", { context: 2 });
  return hunks.flatMap(({ newStart, lines }) => [
    `@@ line ${newStart}`,
    ...lines.map((line) => `${line[0]} ${maskText(line.slice(1))}`),
  ]);
}
