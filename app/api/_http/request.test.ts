import { PassThrough } from "node:stream";
import { expect, it } from "vitest";
import { LIMITS } from "@/lib/core/limits";
import { jsonBody } from "./request";

function chunked(send: (incoming: PassThrough) => unknown) {
  const incoming = new PassThrough();
  const request = new Request("http://localhost/", { headers: { "transfer-encoding": "chunked" } });
  const body = jsonBody(request, {}, incoming);
  send(incoming);
  return body;
}

it("reads a body that comes in chunks", async () => {
  expect(await chunked((incoming) => (incoming.write('{"a":'), incoming.end("1}")))).toEqual({ a: 1 });
});

it("refuses one that is too large, without waiting for its end", async () => {
  const body = chunked((incoming) => incoming.write(Buffer.alloc(LIMITS.requestBytes + 1)));
  await expect(body).rejects.toMatchObject({ code: "too_large" });
});

it("refuses one that is cut short, although its start is JSON", async () => {
  const body = chunked((incoming) => incoming.write("{}", () => incoming.destroy()));
  await expect(body).rejects.toMatchObject({ code: "invalid" });
});
