// Read whole, a large file is in memory three times: as bytes, as text of two bytes a character, and as values.
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const BOM = [0xef, 0xbb, 0xbf];
const [QUOTE, BACKSLASH, COMMA, COLON, LIST, LIST_END, RECORD, RECORD_END] = Buffer.from('"\\,:[]{}');
const SPACE = new Set(Buffer.from(" \t\r\n"));
/** A request dump's messages are the fourth level. Each level reads its bytes again. */
const LEVELS = 4;

/** Where the string that opens at `start` closes. */
function stringEnd(bytes: Uint8Array, start: number): number {
  for (let end = start; (end = bytes.indexOf(QUOTE!, end + 1)) >= 0;) {
    let before = end - 1;
    while (bytes[before] === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return bytes.length;
}

/** The stretches between those separators that are in no string, list or record. `JSON.parse` checks the rest. */
function* split(bytes: Uint8Array, separator: number): Iterable<Uint8Array> {
  let [from, depth] = [0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) at = stringEnd(bytes, at);
    else if (byte === LIST || byte === RECORD) depth++;
    else if (byte === LIST_END || byte === RECORD_END) depth--;
    else if (byte === separator && depth === 0) {
      yield bytes.subarray(from, at);
      from = at + 1;
    }
  }
  yield bytes.subarray(from);
}

function valueOf(bytes: Uint8Array, pieceBytes: number, level: number): unknown {
  const whole = (): unknown => JSON.parse(UTF8.decode(bytes));
  if (bytes.length <= pieceBytes || level === LEVELS) return whole();
  const isText = (byte: number): boolean => !SPACE.has(byte);
  const [first, last] = [bytes.findIndex(isText), bytes.findLastIndex(isText)];
  const [opener, closer] = [bytes[first], bytes[last]];
  if (opener !== LIST && opener !== RECORD) return whole();
  if (closer !== (opener === LIST ? LIST_END : RECORD_END)) throw new SyntaxError("It is not closed.");
  const inside = bytes.subarray(first + 1, last);
  if (!inside.some(isText)) return opener === LIST ? [] : {};

  const read = (piece: Uint8Array): unknown => valueOf(piece, pieceBytes, level + 1);
  if (opener === LIST) return Array.from(split(inside, COMMA!), read);
  const entries = Array.from(split(inside, COMMA!), (entry) => {
    const [key, value, surplus] = split(entry, COLON!);
    const name = read(key!);
    if (typeof name !== "string" || !value || surplus) throw new SyntaxError("A key or a value is missing.");
    return [name, read(value)] as const;
  });
  return Object.fromEntries(entries);
}

/** What `JSON.parse` gives or throws for this UTF-8, with large lists and records decoded an item at a time. */
export function parseLargeJson(bytes: Uint8Array, pieceBytes = 2 ** 20): unknown {
  const hasBom = BOM.every((byte, at) => bytes[at] === byte);
  return valueOf(bytes.subarray(hasBom ? BOM.length : 0), pieceBytes, 0);
}
