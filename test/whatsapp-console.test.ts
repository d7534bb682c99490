import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { apiClient, type ApiClient } from "./api";
import { shell } from "./calls";
import { startConsole, type TestConsole } from "./console";
import { createTestDatabase } from "./postgres";
import { signed, startMeta, tapOn, words, type Meta } from "./stand-ins/whatsapp";

const NUMBER = "15550100001";
let meta: Meta;
let site: TestConsole;
let agent: ApiClient;

const deliver = (init: RequestInit) => fetch(`${site.url}/api/v1/channels/whatsapp`, init);
const write = (message: object) => deliver(signed(meta.written(NUMBER, message)));
const arrival = (text: string) =>
  vi.waitUntil(() => meta.shownTo(NUMBER).find((shown) => shown.text.includes(text)), { timeout: 20_000 });

beforeAll(async () => {
  meta = await startMeta();
  site = await startConsole({ databaseUrl: await createTestDatabase(), env: meta.env });
  agent = apiClient(site.url, await site.token("agent", "sales"));
  const broker = apiClient(site.url, await site.token("approver", "broker"));
  await write(words((await broker.post("/me/channels/whatsapp")).body.code));
  await arrival("Linked to broker");
});
afterAll(async () => {
  await site.stop();
  meta.stop();
});

it("answers Meta's handshake, and only with the verify token", async () => {
  const ask = (token: string) =>
    fetch(
      `${site.url}/api/v1/channels/whatsapp?hub.mode=subscribe&hub.challenge=42&hub.verify_token=${token}`,
    );
  expect(await (await ask(meta.env.WHATSAPP_VERIFY_TOKEN)).text()).toBe("42");
  expect((await ask("other")).status).toBe(403);
});

it.each(["interactive", "template"])("takes a held action to its release by a tap (%s)", async (type) => {
  if (type === "template") meta.closeWindow(NUMBER);
  const call = shell(`rm -r ${type}`);
  const { id } = await agent.propose(call);
  const request = await arrival(`rm -r ${type}`);
  expect(request.type).toBe(type);

  const approval = meta.written(NUMBER, tapOn(request, "Approve"));
  expect((await deliver(signed(approval, "another secret"))).status).toBe(401);
  expect((await deliver(signed(approval))).status).toBe(200);
  const confirmation = await arrival(
    `${/Fingerprint: \S+/.exec(request.text)![0]}\n\nIt is not approved yet`,
  );
  expect(await agent.state(id)).toBe("held");
  await write(tapOn(confirmation, "Confirm"));
  expect((await agent.post(`/actions/${id}/claim`, call)).status).toBe(200);
});
