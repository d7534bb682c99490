import { once } from "node:events";
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { withNewLogs, writeEvents } from "@/test/audit-log";
import { listAlerts } from "../alerts/list";
import { sealEverything } from "./seal";
import { FAILURES_BEFORE_ALERT, tellWitness, witnessStates } from "./witness";

withNewLogs();
beforeEach(() => void vi.spyOn(process.stderr, "write").mockReturnValue(true));

const KEY = Buffer.alloc(32, 7);

function isSigned(body: string, headers: Record<string, string>) {
  try {
    return Boolean(new Webhook(KEY.toString("base64")).verify(body, headers));
  } catch {
    return false;
  }
}

async function receiver(answer: (response: ServerResponse) => void) {
  const received: { id: unknown; signed: boolean; checkpoint: string }[] = [];
  const server = createServer(async (request, response) => {
    const [body, headers] = [await text(request), request.headers as Record<string, string>];
    const signed = isSigned(body, headers);
    received.push({ id: headers["webhook-id"], signed, checkpoint: JSON.parse(body).data.checkpoint });
    answer(response.setHeader("connection", "close"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const place = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  process.env.COUNTERSIGN_WITNESS_URL = `${place}/hooks/private-path`;
  process.env.COUNTERSIGN_WITNESS_SECRET = `whsec_${KEY.toString("base64")}`;
  return { received, place, server };
}

it("appends each new checkpoint to a file once, and goes on after a missing folder and a cut line", async () => {
  const path = (process.env.COUNTERSIGN_WITNESS_FILE = join(
    process.env.COUNTERSIGN_DATA!,
    "mount/witness.jsonl",
  ));
  const first = await sealEverything();
  await tellWitness("file");
  expect(witnessStates()).toMatchObject([
    { sent: null, failing: { cause: expect.stringContaining("ENOENT") } },
  ]);
  mkdirSync(dirname(path));
  await tellWitness("file");
  await tellWitness("file");
  appendFileSync(path, '{"at":"20');
  await writeEvents(1);
  const second = await sealEverything();
  await tellWitness("file");
  const lines = readFileSync(path, "utf8").trimEnd().split("\n").toSpliced(1, 1);
  expect(lines.map((line) => JSON.parse(line).checkpoint)).toEqual([first.note, second.note]);
  expect(witnessStates()).toMatchObject([{ sent: { size: second.size }, failing: null }]);
});

it("signs the webhook, retries under the same id, and alerts when it keeps failing", async () => {
  let status = 503;
  const { received, place } = await receiver((response) => response.writeHead(status).end());
  const { note, size } = await sealEverything();
  for (let tries = 0; tries < FAILURES_BEFORE_ALERT; tries++) await tellWitness("webhook");
  expect(witnessStates()).toMatchObject([{ place, failing: { cause: "It answered 503." } }]);
  expect((await listAlerts(OPERATOR)).map(({ message }) => message)).toEqual([
    `The audit log's witness ${place} is not taking checkpoints: It answered 503.`,
  ]);
  status = 204;
  await tellWitness("webhook");
  expect(witnessStates()).toMatchObject([{ sent: { size }, failing: null }]);
  expect(received.at(-1)).toEqual({ id: received[0]!.id, signed: true, checkpoint: note });
});

it("seals while a witness hangs, and names each cause", async () => {
  const waiting: ServerResponse[] = [];
  const { server } = await receiver((response) => waiting.push(response));
  const { size } = await sealEverything();
  const telling = tellWitness("webhook");
  await vi.waitUntil(() => waiting.length > 0, 10_000);
  await writeEvents(1);
  expect((await sealEverything()).size).toBe(size + 1);
  waiting[0]!.writeHead(302, { location: "/elsewhere" }).end();
  await telling;
  const cause = () => witnessStates()[0]!.failing?.cause;
  expect(cause()).toBe("It answered 302.");

  await new Promise((resolve) => server.close(resolve));
  const faults = [
    [{}, "ECONNREFUSED"],
    [{ COUNTERSIGN_WITNESS_SECRET: "" }, "COUNTERSIGN_WITNESS_SECRET must be"],
    [{ COUNTERSIGN_WITNESS_URL: "no address" }, "COUNTERSIGN_WITNESS_URL must be"],
  ] as const;
  for (const [settings, expected] of faults) {
    Object.assign(process.env, settings);
    await tellWitness("webhook");
    expect(cause()).toContain(expected);
  }
});
