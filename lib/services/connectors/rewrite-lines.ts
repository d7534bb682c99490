/** Rewrites a body in whole lines, as they come. No JSON text or number spans two lines. */
export function rewriteLines(response: Response, rewrite: (lines: string) => string): Response {
  const [decoder, encoder] = [new TextDecoder(), new TextEncoder()];
  let begun = "";
  const lines = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      const text = decoder.decode(chunk, { stream: true });
      const end = text.lastIndexOf("\n") + 1;
      if (end > 0) stream.enqueue(encoder.encode(rewrite(begun + text.slice(0, end))));
      begun = end > 0 ? text.slice(end) : begun + text;
    },
    flush: (stream) => stream.enqueue(encoder.encode(rewrite(begun))),
  });
  return new Response(response.body?.pipeThrough(lines), response);
}
