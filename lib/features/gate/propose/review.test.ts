import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { z } from "zod";
import { shell, tool } from "@/test/calls";
import { newActor, withGate } from "@/test/gate";
import { proposeAction } from ".";

withGate();

const chatRequest = z.object({
  model: z.literal("small-reviewer"),
  messages: z.array(z.object({ role: z.enum(["system", "user", "assistant"]), content: z.string() })).min(1),
});
const says = (content: unknown) => (response: ServerResponse) =>
  response.end(
    JSON.stringify({
      choices: [{ index: 0, finish_reason: "stop", message: { role: "assistant", content } }],
    }),
  );
const answers = (answer: string) => says(JSON.stringify({ answer, reason: "A build folder." }));

let reply: (response: ServerResponse) => unknown;
let asked: string[];

// Stands in for a chat completions endpoint, with its rules for the path, the key and the body.
const server = createServer(async (request, response) => {
  const body = chatRequest.safeParse(await json(request));
  if (request.method !== "POST" || request.url !== "/v1/chat/completions")
    return response.writeHead(404).end();
  if (request.headers.authorization !== "Bearer example-key") return response.writeHead(401).end();
  if (!body.success) return response.writeHead(400).end();
  asked.push(JSON.stringify(body.data));
  reply(response);
});

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  Object.assign(process.env, {
    COUNTERSIGN_REVIEWER_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1/`,
    COUNTERSIGN_REVIEWER_MODEL: "small-reviewer",
    COUNTERSIGN_REVIEWER_API_KEY: "example-key",
    COUNTERSIGN_REVIEWER_TIMEOUT: "3",
  });
});
afterAll(() => void server.close().closeAllConnections());
beforeEach(() => {
  asked = [];
});

const propose = async (call: object = shell("rm -r build")) => proposeAction(await newActor("agent"), call);

it.each([
  ["release", "released", { kind: "model", name: "small-reviewer" }],
  ["refuse", "blocked", { kind: "model", name: "small-reviewer" }],
  ["ask", "held", null],
])("“%s” leaves it %s, and a model is recorded as a model", async (answer, state, decidedBy) => {
  reply = answers(answer);
  expect(await propose()).toMatchObject({ state, decidedBy });
  expect(asked).toHaveLength(1);
});

it.each<[string, typeof reply]>([
  ["an error", (response) => response.writeHead(500).end()],
  ["a redirect", (response) => response.writeHead(307, { location: "/v1/chat/completions" }).end()],
  ["a dropped connection", (response) => response.destroy()],
  ["silence", () => undefined],
  ["prose", says('Sure! {"answer": "release"}')],
  ["an unknown answer", answers("yes")],
  ["no content", says(null)],
])("%s passes it to a person", async (_fault, faulty) => {
  reply = faulty;
  const { state, findings } = await propose();
  expect([state, findings[0]?.rule]).toEqual(["held", "model_review"]);
});

it("is never asked about a business tool, a self-change or a high score, and sees no secret", async () => {
  reply = answers("release");
  const notItsBusiness = [
    tool("mcp_mail_send", { to: "buyer@example.com" }),
    shell("echo step >> ~/.hermes/skills/deploy/SKILL.md"),
    shell("terraform destroy -auto-approve"),
  ];
  for (const call of notItsBusiness) expect((await propose(call)).state).toBe("held");
  expect(asked).toEqual([]);
  await propose(shell("API_TOKEN=example-only-token rm -r build"));
  expect(asked).toEqual([expect.not.stringContaining("example-only-token")]);
});
