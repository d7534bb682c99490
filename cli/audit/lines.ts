import { createReadStream } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { RECEIPT_LIMITS } from "@/lib/core/merkle/receipt-format";
import { Refusal } from "@/lib/core/refusal";
import { utf16Of } from "@/lib/core/text/decode";
import { causeOf } from "../terminal";

export const STANDARD_INPUT = "-";
/** A receipt may be saved as one line. */
const LONGEST_LINE = RECEIPT_LIMITS.fileBytes;

type Decode = (bytes: Buffer) => string;

/** UTF-16 is what PowerShell's `>` writes. TextDecoder drops a BOM itself, but is too slow for UTF-8. */
function decoderFor(start: Buffer): Decode {
  const encoding = utf16Of(start);
  if (encoding) {
    const wide = new TextDecoder(encoding);
    return (bytes) => wide.decode(bytes, { stream: true });
  }
  const utf8 = new StringDecoder("utf8");
  return (bytes) =>
    utf8.write(bytes === start && bytes.toString("hex", 0, 3) === "efbbbf" ? bytes.subarray(3) : bytes);
}

async function* chunksOf(path: string): AsyncGenerator<Buffer> {
  try {
    yield* path === STANDARD_INPUT ? process.stdin : createReadStream(path);
  } catch (error) {
    throw new Refusal("invalid", `Cannot read ${path} (${causeOf(error)}).`);
  }
}

export interface Lines {
  lines: string[];
  /** Of the file, so far. */
  bytes: number;
}

/** A file's lines, many at a time because an await for each would cost more than checking it. */
export async function* readLines(path: string): AsyncGenerator<Lines> {
  let decode: Decode | undefined;
  let [rest, bytes, endedInCr] = ["", 0, false];
  for await (const chunk of chunksOf(path)) {
    bytes += chunk.length;
    let text = (decode ??= decoderFor(chunk))(chunk);
    if (endedInCr && text.startsWith("\n")) text = text.slice(1);
    endedInCr = text.endsWith("\r");
    const lines = text.split(text.includes("\r") ? /\r\n?|\n/ : "\n");
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    if (lines.length > 0) yield { lines, bytes };
    if (rest.length > LONGEST_LINE)
      throw new Refusal("too_large", `${path} has a line over the limit of ${LONGEST_LINE / 2 ** 20} MiB.`);
  }
  if (rest !== "") yield { lines: [rest], bytes };
}
