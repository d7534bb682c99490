import { finished, type Readable } from "node:stream";
import { decodeBody, readRequest, tooLarge } from "@/lib/core/http/read-body";
import { parseJson, type ParseOptions } from "@/lib/core/json/parse";
import { LIMITS } from "@/lib/core/limits";
import { Refusal } from "@/lib/core/refusal";

/** The API takes bearer tokens and never cookies, so another site cannot call it in a person's name. */
export function bearerToken(request: Request): string {
  const token = /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  if (!token) throw new Refusal("unauthenticated", "Send a token in the header “Authorization: Bearer …”.");
  return token;
}

/** The Hermes plugin sends its head before it knows the length, and a web stream would cost more than that gains. */
function readChunked(incoming: Readable): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    incoming.on("data", function take(chunk: Buffer) {
      if ((size += chunk.length) <= LIMITS.requestBytes) return void chunks.push(chunk);
      incoming.off("data", take).pause();
      reject(tooLarge(LIMITS.requestBytes));
    });
    finished(incoming, (error) =>
      error ? reject(new Refusal("invalid", "The body was cut short.")) : resolve(Buffer.concat(chunks)),
    );
  });
}

export async function jsonBody(
  request: Request,
  options: ParseOptions & { optional?: boolean } = {},
  incoming?: Readable,
): Promise<unknown> {
  const isChunked = incoming && request.headers.has("transfer-encoding");
  const text = decodeBody(
    await (isChunked ? readChunked(incoming) : readRequest(request, LIMITS.requestBytes)),
  );
  if (text.trim() !== "") return parseJson(text, options);
  if (options.optional) return {};
  throw new Refusal("invalid", "This request needs a JSON body.");
}

export function idempotencyKey(request: Request): string | null {
  const key = request.headers.get("idempotency-key");
  if (key !== null && !/^[ -~]{1,255}$/.test(key)) {
    throw new Refusal("invalid", "Idempotency-Key must be 1 to 255 printable ASCII characters.");
  }
  return key;
}

export function queryParameter(request: Request, name: string): string | null {
  return new URL(request.url).searchParams.get(name);
}

export function waitParameter(request: Request): { seconds: number; signal: AbortSignal } {
  const seconds = Number(queryParameter(request, "wait") ?? 0);
  if (!(seconds >= 0)) throw new Refusal("invalid", "wait must be a number of seconds.");
  return { seconds, signal: request.signal };
}
