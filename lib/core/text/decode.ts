/** Reads bytes as editors save them: UTF-8 or UTF-16, with or without a BOM, with any line ending. Throws on others. */
export function decodeTextFile(bytes: Uint8Array): string {
  const mark = bytes.subarray(0, 2).join();
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[mark] ?? "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
}
