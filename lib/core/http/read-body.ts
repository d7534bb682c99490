import { Refusal } from "../refusal";

type Body = ReadableStream<Uint8Array> | null;

const UTF8 = new TextDecoder("utf-8", { fatal: true });

export function tooLarge(limitBytes: number): Refusal {
  return new Refusal("too_large", `The body is over the limit of ${limitBytes / 1024 / 1024} MiB.`);
}

/** Stops at the first byte over the limit. */
async function readBytes(body: Body, limitBytes: number): Promise<Buffer> {
  const reader = body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    size += read.value.length;
    if (size > limitBytes) throw tooLarge(limitBytes);
    chunks.push(read.value);
  }
  return Buffer.concat(chunks);
}

export function decodeBody(bytes: Uint8Array): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    throw new Refusal("invalid", "The body is not valid UTF-8.");
  }
}

export async function readText(body: Body, limitBytes: number): Promise<string> {
  return decodeBody(await readBytes(body, limitBytes));
}

/** The bytes as they were sent, which a signature is over. One that says it is over the limit is refused unread. */
export async function readRequest(request: Request, limitBytes: number): Promise<Buffer> {
  const length = request.headers.get("content-length");
  if (length === null) return readBytes(request.body, limitBytes);
  if (Number(length) > limitBytes) throw tooLarge(limitBytes);
  // The server reads no further than that length, and this spares it a stream.
  return Buffer.from(await request.arrayBuffer());
}
