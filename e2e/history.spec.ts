import { createHmac, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { apiClient } from "@/test/api";
import { startBrokerage, type Brokerage } from "@/test/brokerage";
import { shell, tool } from "@/test/calls";
import { button, DESKTOP, expect, expectUsable, PHONE, test as base } from "./support/fixtures";

const test = base.extend<{ crm: Brokerage }>({
  async crm({ playwright: _ }, use) {
    const crm = await startBrokerage();
    await use(crm);
    await crm.stop();
  },
  ownConsole: ({ crm: { policy, connectors } }, use) => use({ policy, connectors }),
});

test.use(DESKTOP);

test("an auditor follows a rollback both ways, exports a filtered list, and can change nothing", async ({
  page,
  site,
  crm,
  agent,
  signInAs,
}) => {
  test.slow();
  const link = (name: string | RegExp) => page.getByRole("link", { name });
  const tab = (name: string) =>
    page.getByRole("navigation", { name: "History" }).getByRole("link", { name }).click();
  const rows = (name: string) => page.getByRole("list", { name, exact: true }).getByRole("listitem");
  /** Axe takes a second a look, so both widths are checked only when screenshots are wanted. */
  async function look(name: string) {
    if (process.env.SCREENSHOTS) await expectUsable(page, name);
    await page.setViewportSize(PHONE.viewport);
    await expectUsable(page, name);
    await page.setViewportSize(DESKTOP.viewport);
  }

  const broker = apiClient(site.url, await site.token("approver", "broker"));
  const setPrice = (price: number) => crm.request("PATCH", "/listings/L-204", { price });
  async function cutPrice(price: number) {
    const call = tool("mcp__crm__set_price", { listing: "L-204", price }, { session: "pricing" });
    const { id } = await agent.propose(call);
    await broker.decide(id, "approve");
    await agent.post(`/actions/${id}/claim`, call);
    await setPrice(price);
    await agent.post(`/actions/${id}/outcome`, { status: "ok" });
    return id;
  }
  async function undo(id: string, reason: string, endsAs: string) {
    expect((await broker.post(`/actions/${id}/undo`, { reason })).status).toBe(202);
    await expect.poll(() => broker.state(id)).toBe(endsAs);
  }
  for (let index = 0; index < 55; index++)
    await agent.propose(tool("read_file", { path: `=lead-${index}.txt` }));
  const cut = await cutPrice(430_000);
  await agent.propose(shell("ls listings", { session: "research", parentSession: "pricing" }));
  await setPrice(440_000);
  await undo(cut, "Wrong listing", "settled");
  await setPrice(430_000);
  await undo(cut, "The seller had not agreed", "undone");
  const undoable = await cutPrice(445_000);
  const held = await agent.propose(shell("rm -r build"));
  const event = { delivery_id: randomUUID(), session_id: "pricing", hook_event_name: "post_tool_call" };
  await agent.post("/agent/events", {
    ...event,
    tool_name: "terminal",
    tool_input: { command: "rm -r photos" },
  });

  await signInAs("auditor", "/history/rollbacks");
  await expect(rows("Rollbacks")).toHaveText([/had not agreed.*Undone/, /Wrong listing.*Stopped/]);
  await look("history-rollbacks");
  await rows("Rollbacks").last().getByRole("link").click();
  await expect(rows("Before and after")).toContainText("Before450,000After430,000Now440,000");
  await look("history-rollback");
  await page.getByRole("region", { name: "The action" }).getByRole("link").click();
  await expect(page).toHaveURL(`/actions/${cut}`);
  await expect(page.getByRole("region", { name: "Path" })).toContainText(
    /Approved by broker.*was stopped.*Undone/,
  );
  await look("history-receipt");
  await page
    .getByRole("region", { name: "Rollbacks" })
    .getByRole("link", { name: /had not agreed/ })
    .click();
  await expect(page.getByRole("main")).toContainText("WhobrokerWhy“The seller had not agreed”");

  await page.goto(`/actions/${cut}`);
  await page.getByRole("region", { name: "Details" }).getByRole("link", { name: "pricing" }).click();
  await expect(rows("Subagent research")).toHaveCount(1);
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  await look("history-session");

  await page.goto("/history?from=yesterday");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("from: must be a day such as");
  await link("Clear").click();
  await expect(rows("Actions")).toHaveCount(50);
  await expect(button(page, "Undo")).toHaveCount(0);
  await page.getByLabel("Tool").fill("read_file");
  await page.getByLabel("Decided by").selectOption("A rule");
  await button(page, "Apply").click();
  await expect(page).toHaveURL("/history?tool=read_file&decider=rule");
  const download = page.waitForEvent("download");
  await link("Export as CSV").click();
  const csv = readFileSync(await (await download).path(), "utf8");
  expect(csv.match(/,read_file,/g)).toHaveLength(55);
  expect(csv).not.toContain("L-204");
  const headers = { authorization: `Bearer ${await site.token("auditor", "auditor@example.com")}` };
  const byToken = await fetch(`${site.url}/api/v1/history/export?tool=read_file&decider=rule`, { headers });
  expect(`\uFEFF${await byToken.text()}`).toBe(csv);
  await page.goto("/history?q=L-204");
  await expect(rows("Actions")).toHaveCount(2);
  await look("history-search");

  await tab("No person");
  await expect(rows("Authorities")).toHaveText([/The policy, for its low score.*56 actions/i]);
  await look("history-unattended");
  await tab("Gaps");
  await expect(rows("Gaps")).toHaveText([/photos.*the agent’s own report/]);
  await rows("Gaps").locator("summary").click();
  await expect(button(page, /^Set up/)).toHaveCount(0);
  await look("history-gaps");
  await tab("Workload");
  await expect(page.getByText("1 of 2 undoable calls")).toBeVisible();
  await look("history-workload");

  for (const id of [held.id, undoable]) {
    await page.goto(`/actions/${id}`);
    await expect(page.getByRole("region", { name: "Path" })).toBeVisible();
    await expect(button(page, /^(Approve|Reject|Undo|Freeze)$/)).toHaveCount(0);
  }
  const auditor = apiClient(site.url, headers.authorization.slice("Bearer ".length));
  const attempts = [
    auditor.post(`/approvals/${held.id}`, { decision: "approve", nonce: await broker.nonce(held.id) }),
    auditor.post(`/actions/${undoable}/undo`, {}),
    auditor.post("/freeze", {}),
    auditor.post("/tokens", { role: "admin", name: "auditor@example.com" }),
  ];
  for (const { status } of await Promise.all(attempts)) expect(status).toBe(403);
  expect([await broker.state(held.id), await crm.price("L-204")]).toEqual(["held", 445_000]);
  await page.goto("/history/events?person=auditor@example.com");
  await expect(page.getByRole("main")).toContainText(
    /attempt to decide.*was refused.*exported actions as csv/,
  );
  if (process.env.SCREENSHOTS) await look("history-events");

  await signInAs("security", "/history/gaps");
  await button(page, /^Set up/).click();
  await button(page, "Show the secret").click();
  const sheet = page.getByRole("dialog");
  const [, secret] = /=(\S+)/.exec(await sheet.getByText(/SECRET=/).innerText())!;
  const [, url] = /url: (\S+)/.exec(await sheet.getByText(/outbound/).innerText())!;
  if (process.env.SCREENSHOTS) await look("history-webhook");
  const body = JSON.stringify({ ...event, hook_event_name: "on_session_start", delivery_id: randomUUID() });
  const signature = `sha256=${createHmac("sha256", secret!).update(body).digest("hex")}`;
  const delivered = await fetch(url!, {
    method: "POST",
    body,
    headers: { "x-hermes-signature-256": signature },
  });
  expect(await delivered.json()).toEqual({ duplicate: false });
});
