// A call's arguments are stored masked and with their invisible characters marked. This compares a file with them.
import { maskFile } from "../files/mask-file";
import { makeVisible } from "../text/escape";
import { MASK } from "../text/mask";
import { withLf } from "../text/python";

/** `partly` when something could not be compared: a masked secret, spacing, or what Hermes fills in. */
export type Match = "same" | "partly";

const MASKED_WORDS = new RegExp(`${MASK}(?: ${MASK})+`, "g");
const UTF8 = new TextDecoder("utf-8", { fatal: true });

/** Hermes keeps or drops a BOM and CRLF by its own rules, so neither counts. Undefined for what is not text. */
export function fileText(bytes: Uint8Array): string | undefined {
  try {
    return makeVisible(withLf(UTF8.decode(bytes)));
  } catch {
    return undefined;
  }
}

export function argumentText(value: unknown): string | undefined {
  return typeof value === "string"
    ? value.replace(/^⟨U\+FEFF⟩/, "").replace(/⟨U\+000D⟩\n?/g, "\n")
    : undefined;
}

/** Each mask stands for one word, so that it cannot cover for an added sentence. */
function fillsMasks(text: string, masked: string): boolean {
  const [first, ...rest] = masked.split(MASK);
  if (!text.startsWith(first!)) return false;
  let at = first!.length;
  return rest.every((piece, index) => {
    const next = index < rest.length - 1 ? text.indexOf(piece, at + 1) : text.length - piece.length;
    const fits = next > at && text.startsWith(piece, next) && !/\s/.test(text.slice(at, next));
    at = next + piece.length;
    return fits;
  });
}

/** A secret of several words fits only if it is masked here as well, by its form or by the file at `path`. */
export function matchOf(text: string, asked: string, path = ""): Match | undefined {
  if (text === asked) return "same";
  if (!asked.includes(MASK)) return undefined;
  // Such a value is one mask, or a mask for each word, depending on the tool that wrote it.
  const masked = (each: string): string => maskFile(path, each).replace(MASKED_WORDS, MASK);
  return fillsMasks(text, asked) || masked(text) === masked(asked) ? "partly" : undefined;
}
