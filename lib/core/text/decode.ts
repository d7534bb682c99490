/** Which UTF-16 the first two bytes announce, if either. Windows shells write it. */
export function utf16Of(start: Uint8Array): string | undefined {
  return { "255,254": "utf-16le", "254,255": "utf-16be" }[start.subarray(0, 2).join()];
}

/** Reads bytes as editors save them: UTF-8 or UTF-16, with or without a BOM, with any line ending. Throws on others. */
export function decodeTextFile(bytes: Uint8Array): string {
  const encoding = utf16Of(bytes) ?? "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
}
