// Follows planted secrets to every place that a call's text can reach. The commands are only classified.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { exportLog } from "@/lib/features/audit/export";
import { exportReceipt } from "@/lib/features/audit/receipt";
import { subscribeBrowser } from "@/lib/features/channels/push/subscriptions";
import { vapidPublicKey } from "@/lib/features/channels/push/vapid";
import { registerWebhooks } from "@/lib/features/channels/webhook/settings";
import { createLinkCode } from "@/lib/features/channels/chat/link";
import { receiveWebhook } from "@/lib/features/channels/whatsapp/receive";
import { whatsappChannel } from "@/lib/features/channels/whatsapp/send";
import { claimAction } from "@/lib/features/gate/claim";
import { proposeAction } from "@/lib/features/gate/propose";
import { revealArguments } from "@/lib/features/gate/reveal";
import { settleAction } from "@/lib/features/gate/settle";
import { catchUp } from "@/lib/features/history/catch-up";
import { exportHistory } from "@/lib/features/history/export";
import { readFullReceipt } from "@/lib/features/history/receipt";
import { OPERATOR } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { takeSingleton } from "@/lib/services/singleton";
import { logObserver } from "@/lib/services/telemetry/log-observer";
import { observers } from "@/lib/services/telemetry/observers";
import { withNewLogs } from "./audit-log";
import { shell, tool } from "./calls";
import { decide, everythingStored, newActor } from "./gate";
import { flushOutbox } from "./outbox";
import { startPushService } from "./stand-ins/push-service";
import { signed, startMeta, words } from "./stand-ins/whatsapp";

withNewLogs();

const PHONE = "15550100001";
/** Every case's secret starts so. The search index keeps words in lower case. */
const PLANTED = /zq7lm\w*/gi;
const keyLine = (secret: string) => `MIIEvQ${secret}`.padEnd(64, "Ab3");
const pem = (secret: string) => ["-----BEGIN PRIVATE KEY-----", keyLine(secret), "-----END PRIVATE KEY-----"];

const CASES: ((secret: string) => [call: object, output?: string])[] = [
  (s) => [tool("write_file", { path: "~/.netrc", content: `machine a.example.com login ann password ${s}` })],
  (s) => [tool("write_file", { path: "~/.pgpass", content: `db.example.com:5432:crm:app:${s}\n` })],
  (s) => [tool("write_file", { path: "wp-config.php", content: `define('DB_PASSWORD', '${s}');` })],
  (s) => [tool("patch", { path: ".env", old_string: "PORT=1", new_string: "PORT=2" }), ` mailgun=${s}`],
  (s) => [tool("patch", { mode: "patch", patch: `*** Add File: .env\n+MAILGUN=${s}` })],
  (s) => [shell(`cat >> ~/.aws/credentials <<EOF\nsession = ${s}\nEOF`)],
  (s) => [shell("cat .env"), `MAILGUN=${s}`],
  (s) => [shell("printenv MAILGUN; make"), s],
  (s) => [shell("git diff; make"), `--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-mailgun=${s}`],
  (s) => [
    shell("./show"),
    pem(s)
      .map((line) => `-${line}`)
      .join("\n"),
  ],
  (s) => [
    shell("./show"),
    pem(s)
      .map((line, n) => `     ${n + 1}\t${line}`)
      .join("\n"),
  ],
  (s) => [shell("./show"), `-ghp_${s.padEnd(36, "x")}\npostgres://app:a&${s}@db\nDB_PASSWORD=b&${s}`],
  (s) => [shell(`export DB_PASSWORD=${s}; ./migrate ${s}`), `Using ${s}`],
  (s) => [shell(`export DB_PASSWORD=${s}; psql -v p=${s} -c 'DROP TABLE leads'`), `Using ${s}`],
  (s) => [tool("mcp__crm__delete_user", { id: 7, password: s, reason: `Ann gave me ${s}` }), s],
];

const hooks: string[] = [];
const logged: string[] = [];
const receiver = createServer(async (request, response) => {
  hooks.push(await text(request));
  response.writeHead(204).end();
});
const [meta, push] = await Promise.all([startMeta(), startPushService()]);

beforeAll(async () => {
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  Object.assign(process.env, meta.env, {
    COUNTERSIGN_WEBHOOK_URL: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`,
    COUNTERSIGN_WEBHOOK_SECRET: `whsec_${Buffer.alloc(32, 7).toString("base64")}`,
    COUNTERSIGN_PUSH_ORIGINS: push.origin,
    COUNTERSIGN_LOG_LEVEL: "debug",
  });
  takeSingleton("log");
  observers().push(logObserver);
  vi.spyOn(process.stderr, "write").mockImplementation((line) => logged.push(String(line)) > 0);
});
afterAll(() => Promise.all([meta.stop(), push.stop(), receiver.close()]));

it("lets no planted secret reach a table, an export, a channel or the log", async () => {
  const person = await newActor("approver");
  await registerWebhooks();
  await subscribeBrowser(person, push.subscribe(vapidPublicKey()), "Firefox/140");
  const linking = signed(meta.written(PHONE, words((await createLinkCode(person, whatsappChannel)).code), 0));
  await (
    await receiveWebhook(new Request("http://127.0.0.1/", linking))
  ).replied;

  const receipts: unknown[] = [];
  const revealed: unknown[] = [];
  for (const [index, make] of CASES.entries()) {
    const [call, output = "ok"] = make(`Zq7Lm2Xv9R${index}`);
    const agent = await newActor("agent");
    const { id, state } = await proposeAction(agent, call);
    if (state === "held") {
      await flushOutbox(60);
      if (JSON.stringify(call).match(PLANTED)) revealed.push(await revealArguments(person, id).catch(String));
      await decide(person, id, "approve");
      await claimAction(agent, id, call);
    }
    await settleAction(agent, id, { status: "ok", result: JSON.stringify({ output, exit_code: 0 }) });
    await flushOutbox(60);
    receipts.push(await readFullReceipt(person, id), await exportReceipt(OPERATOR, id));
  }
  await catchUp();

  const history = async (of: string, format: string) =>
    text((await exportHistory(OPERATOR, { of, format })).chunks);
  const places = {
    auditExport: await text((await exportLog(OPERATOR)).text),
    actionsCsv: await history("actions", "csv"),
    actionsJson: await history("actions", "jsonl"),
    events: await history("events", "jsonl"),
    receipts: JSON.stringify(receipts),
    searchIndex: JSON.stringify(await db().actionIndex.findMany()),
    webhooks: hooks.join("\n"),
    push: JSON.stringify(push.received),
    whatsApp: JSON.stringify(meta.shownTo(PHONE)),
    tables: await everythingStored(),
  };
  for (const [place, held] of Object.entries(places)) {
    expect.soft(held, `${place} has the calls`).toContain("netrc");
    expect.soft([...new Set(held.match(PLANTED))], place).toEqual([]);
  }
  expect(logged.join("")).toContain("Changed state");
  expect(logged.join("").match(PLANTED)).toBeNull();
  expect(places.whatsApp).toContain("login ann");
  expect(revealed.map((each) => JSON.stringify(each).match(PLANTED) !== null)).toEqual(Array(6).fill(true));
}, 60_000);
