import { isScript } from "../scan";
import type { FileChange } from "../staged/types";
import { makeVisible } from "../text/escape";
import { plainLine } from "../text/inert";
import { lineHunks } from "./hunks";
import { maskFile } from "./mask-file";

/** A change to one file, fit to show: masked, inert, and with what a diff cannot show said in words. */
export interface FileView extends FileChange<string> {
  script: boolean;
  masked: boolean;
  addsMaskedText: boolean;
  notes: string[];
}

const NEW_MASK = " ⟨new masked text⟩";

interface Side {
  raw: string;
  binary: boolean;
  bom: boolean;
  crlf: boolean;
}

function read(bytes: Uint8Array): Side {
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    // With mixed endings each carriage return is left to show as a mark.
    const crlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
    const raw = text.replace(/^\uFEFF/, "");
    return { raw: crlf ? raw.replaceAll("\r\n", "\n") : raw, binary: false, bom: raw !== text, crlf };
  } catch {
    return { raw: `Not text: ${bytes.length} bytes\n`, binary: true, bom: false, crlf: false };
  }
}

function unseenChanges(before: Side | null, after: Side | null): (string | false)[] {
  if (!after) return [];
  const turned = (had: boolean | undefined, has: boolean, what: string): string | false =>
    has !== (had ?? false) && `${has ? "Gains" : "Loses"} ${what}.`;
  return [
    after.binary && "It is not UTF-8 text, so its content cannot be shown.",
    turned(before?.crlf, after.crlf, "Windows line endings"),
    turned(before?.bom, after.bom, "a byte order mark"),
    before !== null && turned(before.raw.endsWith("\n"), after.raw.endsWith("\n"), "its final newline"),
  ];
}

export function shownPath(path: string): string {
  return plainLine(path, 1024);
}

/**
 * Two different secrets mask alike, and their line would drop out of the diff. So each new line that masking
 * has touched is marked, which also tells the reader that there is something they have not seen.
 */
function markNewMasks(before: Side | null, after: Side, masked: string): string {
  if (masked === after.raw) return masked;
  const lines = masked.split("\n");
  for (const { kind, text, after: number = 0 } of lineHunks(before?.raw ?? "", after.raw).flat()) {
    if (kind === "added" && lines[number - 1] !== text) lines[number - 1] += NEW_MASK;
  }
  return lines.join("\n");
}

export function viewFile({ path, ...change }: FileChange<Uint8Array>, { unmasked = false } = {}): FileView {
  const [before, after] = [change.before && read(change.before), change.after && read(change.after)];
  const [old, fresh] = [before, after].map(
    (side) => side && (unmasked ? side.raw : maskFile(path, side.raw)),
  );
  const marked = after && markNewMasks(before, after, fresh ?? "");
  const content = change.after ?? change.before;
  return {
    path: shownPath(path),
    before: before && makeVisible(old ?? ""),
    after: marked && makeVisible(marked),
    script: content !== null && isScript(path, content),
    masked: (before !== null && old !== before.raw) || (after !== null && fresh !== after.raw),
    addsMaskedText: marked !== fresh,
    notes: unseenChanges(before, after).filter((note) => note !== false),
  };
}

export function withModeNote(view: FileView, before?: number | null, after?: number | null): FileView {
  if (!before || !after || before === after) return view;
  return {
    ...view,
    notes: [...view.notes, `Its mode goes from ${before.toString(8)} to ${after.toString(8)}.`],
  };
}
