// The lane against consoles that the real one cannot play. e2e/trial.spec.ts has the real one.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { afterAll, expect, it, onTestFinished, vi } from "vitest";
import { Bounds } from "@/lib/host/companion/bounds";
import { openHome } from "@/lib/host/hermes/home";
import { until } from "@/test/companion";
import { standInHermes } from "../canary/stand-in.test-helper";
import { ConsoleClient } from "../console-client";
import { trialLane } from "./trial-lane";

const hermes = standInHermes();
afterAll(() => fs.rmSync(hermes.folder, { recursive: true }));

async function laneAgainst(answer: (path: string) => [status: number, body: object]) {
  for (const [name, value] of Object.entries(hermes.env)) vi.stubEnv(name, value);
  const received: unknown[] = [];
  const server = createServer(async (request, response) => {
    received.push(await json(request));
    const [status, body] = answer(request.url!);
    response.writeHead(status).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = new ConsoleClient(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const [log, ended, stop] = [vi.fn(), vi.fn(), new AbortController()];
  const setting = { bounds: new Bounds(hermes.folder), home: openHome(hermes.folder), log };
  trialLane(setting, { canaryTasks: "examples/canary/tasks.yaml" })({ client, signal: stop.signal }).then(
    ended,
    ended,
  );
  onTestFinished(() => {
    stop.abort();
    server.close();
    vi.unstubAllEnvs();
  });
  return { received, log, ended };
}

it("keeps the connection to a console that has no trials", async () => {
  const { log, ended } = await laneAgainst(() => [404, { detail: "There is no such route." }]);
  await until(() => log.mock.calls.length > 0);
  expect(log).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("offers no trials"));
  expect(ended).not.toHaveBeenCalled();
});

it("tries nothing but the reviewed change, in its own home", async () => {
  const payload = { action: "create", name: "a", content: "---\nname: a\ndescription: A.\n---\nHello.\n" };
  fs.mkdirSync(`${hermes.folder}/pending/skills`, { recursive: true });
  fs.writeFileSync(`${hermes.folder}/pending/skills/aa01.json`, JSON.stringify({ payload }));
  const trial = {
    id: crypto.randomUUID(),
    recordId: "aa01",
    changeDigest: "another",
    agent: "a",
    policy: "",
  };
  const queue = [hermes.folder, `${hermes.folder}/bin`].map((home) => ({ ...trial, home }));
  const { received } = await laneAgainst((path) => [
    200,
    { items: path.endsWith("take") ? queue.splice(0, 1) : [] },
  ]);
  await until(() => received.length >= 4);
  expect([received[1], received[3]]).toEqual([
    { status: "stopped", reason: expect.stringContaining("no longer as they were shown") },
    { status: "stopped", reason: expect.stringContaining("is not a profile") },
  ]);
});
