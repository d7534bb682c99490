import { Refusal } from "../refusal";

export function tooLarge(limitBytes: number): Refusal {
  return new Refusal("too_large", `The body is over the limit of ${limitBytes / 1024 / 1024} MiB.`);
}

/** Reads UTF-8, and stops at the first byte over the limit. */
export async function readText(body: ReadableStream<Uint8Array> | null, limitBytes: number): Promise<string> {
  if (!body) return "";
  const reader = body.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    size += read.value.length;
    if (size > limitBytes) throw tooLarge(limitBytes);
    chunks.push(read.value);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new Refusal("invalid", "The body is not valid UTF-8.");
  }
}
