/** Reads the next part only when the last has been taken. A fault breaks the connection, so no part looks whole. */
export function download(
  fileName: string,
  headers: Record<string, string>,
  nextPart: () => Promise<IteratorResult<string>>,
): Response {
  const body = new ReadableStream<Uint8Array>({
    async pull(stream) {
      const { done, value } = await nextPart();
      if (done) stream.close();
      else stream.enqueue(Buffer.from(value));
    },
  });
  const disposition = `attachment; filename="${fileName}"`;
  return new Response(body, {
    headers: { ...headers, "content-disposition": disposition, "cache-control": "no-store" },
  });
}
