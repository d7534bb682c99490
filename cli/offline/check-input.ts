import { LIMITS } from "@/lib/core/limits";
import { Refusal } from "@/lib/core/refusal";
import { utf16Of } from "@/lib/core/text/decode";

async function* asUtf8(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let decoder: TextDecoder | null | undefined;
  for await (const chunk of input) {
    if (decoder === undefined) {
      const encoding = utf16Of(chunk);
      decoder = encoding ? new TextDecoder(encoding) : null;
    }
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
  }
}

/** The lines that each chunk completes. Of a line over the limit, only enough is kept to show that it is. */
export async function* lineBatches(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  // Latin-1 keeps each byte as it is, so a character that straddles two chunks stays whole.
  let pending = "";
  let afterReturn = false;
  for await (const chunk of asUtf8(input)) {
    const text = chunk.toString("latin1");
    const [first = "", ...rest] = text.slice(afterReturn && text.startsWith("\n") ? 1 : 0).split(/\r\n?|\n/);
    afterReturn = text.endsWith("\r");
    if (pending.length <= LIMITS.requestBytes) pending += first;
    const lines = [pending, ...rest];
    pending = lines.pop() ?? "";
    yield lines.map((line) => Buffer.from(line, "latin1"));
  }
  yield [Buffer.from(pending, "latin1")];
}

const UTF8 = new TextDecoder("utf-8", { fatal: true });

export function decodeLine(line: Buffer): string {
  if (line.length > LIMITS.requestBytes)
    throw new Refusal("too_large", "It is longer than the limit of 2 MiB.");
  try {
    return UTF8.decode(line).trim();
  } catch {
    throw new Refusal("invalid", "It is not UTF-8 text.");
  }
}
