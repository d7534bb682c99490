import { applyEdits, rangeMover } from "../../text/edits";
import { withCrlf, withLf } from "../../text/python";
import { excerpt, Obstacle, quoted } from "../obstacle";
import { type Patch, PATCH_CONTEXT, type Range } from "../write";
import { MAX_CHARACTERS, tooLong } from "./operations";

type Request = Pick<Patch, "sought" | "inserted" | "everywhere">;

function exactMatches(text: string, sought: string): Range[] {
  const found: Range[] = [];
  for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + sought.length)) {
    found.push([at, at + sought.length]);
  }
  return found;
}

/** The agent reads a CRLF file with LF endings, and quotes it so. */
function matchesOf(text: string, sought: string): Range[] {
  if (!text.includes("\r") || !sought.includes("\n") || sought.includes("\r"))
    return exactMatches(text, sought);
  const endings = [...text.matchAll(/\r\n/g)].map(({ index }, earlier) => ({
    start: index - earlier,
    end: index - earlier + 1,
    text: "\r\n",
  }));
  return exactMatches(withLf(text), sought).map(rangeMover(endings));
}

/** As Hermes does, reads `\t` as a tab where the text it replaces has one, and keeps the file's line ending. */
function fitted(text: string, { sought, inserted }: Request): string {
  const tabbed = sought.includes("\t") ? inserted.replaceAll("\\t", "\t") : inserted;
  const usesCrlf = text.charAt(text.indexOf("\n") - 1) === "\r";
  return usesCrlf && !sought.includes("\r") ? withCrlf(tabbed) : tabbed;
}

function changedPart(text: string, [start, end]: Range, replacement: string): Range {
  const shortest = Math.min(end - start, replacement.length);
  let head = 0;
  while (head < shortest && text[start + head] === replacement[head]) head++;
  let tail = 0;
  while (head + tail < shortest && text[end - 1 - tail] === replacement.at(-1 - tail)) tail++;
  return [start + head, end - tail];
}

/** Replaces by exact match only: a near match is a guess, and nobody reviewed it. */
export function patchText(path: string, text: string, request: Request): { after: string; patch: Patch } {
  const { sought, inserted, everywhere } = request;
  const matched = matchesOf(text, sought);
  if (matched.length === 0) {
    const cause = `The text to replace, ${quoted(sought)}, is not in ${excerpt(path, 300)}.`;
    throw new Obstacle("stale", cause, { kind: "text", path, text: withLf(sought) });
  }
  if (matched.length > 1 && !everywhere) {
    const where = `${excerpt(path, 300)} ${matched.length} times`;
    throw new Obstacle(
      "stale",
      `The text to replace, ${quoted(sought)}, is in ${where}, so it is ambiguous.`,
    );
  }
  const replacement = fitted(text, request);
  // Refused before it is built: every match times a long replacement can be gigabytes.
  const added = matched.length * replacement.length;
  if (added > 4 * MAX_CHARACTERS) throw tooLong(path, text.length + added - matched.length * sought.length);
  const after = applyEdits(
    text,
    matched.map(([start, end]) => ({ start, end, text: replacement })),
  );
  const changed = matched.map((range) => changedPart(text, range, replacement));
  const [start, end] = matched[0]!;
  const around = (middle: string): string =>
    withLf(
      text.slice(Math.max(0, start - PATCH_CONTEXT), start) + middle + text.slice(end, end + PATCH_CONTEXT),
    );
  const scene = { before: around(sought), after: around(replacement) };
  return { after, patch: { sought, inserted, everywhere, base: text, matched, changed, scene } };
}
