// Against a console that asks for what the real one would not. e2e/canary.spec.ts has the real one.
import { expect, it, vi } from "vitest";
import { scratchHome, skillText } from "@/test/scratch-home";
import { Bounds } from "../companion/bounds";
import { Connection } from "../companion/connection";
import { CanaryJobs } from "./jobs";

it("tries nothing but the reviewed change, in its own home", async () => {
  const home = scratchHome({ "config.yaml": "model: {default: m, provider: custom}\n" });
  home.stage("skills", "aa01", { action: "create", name: "a", content: skillText("a") });
  const request = vi.fn(async (_method: string, _path: string, _body: unknown) => ({
    agent: "a",
    policy: "",
  }));
  const connection = new Connection({ url: "", request }, new AbortController().signal);
  const replay = vi.fn();
  const canary = new CanaryJobs(new Bounds(home.path), () => {}, 1, replay);
  const body = {
    kind: "canary",
    subsystem: "skills",
    id: "aa01",
    recordHash: "",
    changeDigest: "another",
  } as const;
  await Promise.all(
    [home.path, home.at("bin")].map((path) => canary.run(connection, { id: "1", home: path, body })),
  );

  expect(request.mock.calls.map(([, path, sent]) => [path.split("/").at(-1), sent])).toEqual([
    ["claim", {}],
    ["answer", { status: "stopped", reason: expect.stringContaining("no longer as they were shown") }],
    ["claim", {}],
    ["answer", { status: "stopped", reason: expect.stringContaining("is not a profile") }],
  ]);
  expect(replay).not.toHaveBeenCalled();
});
