import { isScript } from "../scan";
import type { FileChange } from "../staged/types";
import { makeVisible, oneLine } from "../text/escape";
import { maskText } from "../text/mask";
import { maskFile } from "./mask-file";

/** A change to one file, fit to show: masked, inert, and with what a diff cannot show said in words. */
export interface FileView extends FileChange<string> {
  script: boolean;
  masked: boolean;
  notes: string[];
}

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
  return oneLine(maskText(path), 1024);
}

export function viewFile({ path, ...change }: FileChange<Uint8Array>, { unmasked = false } = {}): FileView {
  const [before, after] = [change.before && read(change.before), change.after && read(change.after)];
  const show = (side: Side | null): string | null =>
    side && makeVisible(unmasked ? side.raw : maskFile(path, side.raw));
  const shown = { before: show(before), after: show(after) };
  const hides = (side: Side | null, text: string | null): boolean =>
    side !== null && text !== makeVisible(side.raw);
  const onlySecrets = shown.before === shown.after && before?.raw !== after?.raw;
  const content = change.after ?? change.before;
  return {
    path: shownPath(path),
    ...shown,
    script: content !== null && isScript(path, content),
    masked: hides(before, shown.before) || hides(after, shown.after),
    notes: [...unseenChanges(before, after), onlySecrets && "Only masked text changes."].filter(
      (note) => note !== false,
    ),
  };
}
