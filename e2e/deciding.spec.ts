import { apiClient } from "@/test/api";
import { shell, tool } from "@/test/calls";
import {
  button,
  card,
  expect,
  expectUsable,
  PHONE,
  signInWithPassword,
  test,
  testAlone,
} from "./support/fixtures";

test.use(PHONE);

const removeBuild = shell("rm -r build");

test("signs in from an action's link, approves, and sees the waiting agent go on", async ({
  page,
  agent,
  signInAs,
}) => {
  await signInAs("approver");
  await page.goto("about:blank");
  await page.context().clearCookies();
  const { id } = await agent.propose(removeBuild);
  const waiting = agent.get(`/actions/${id}?wait=55`);

  await page.goto(`/actions/${id}`);
  await signInWithPassword(page, "Approver@example.com");
  await expect(page).toHaveURL(`/actions/${id}`);
  await expect(page.getByRole("timer")).toHaveText(/^4:\d\d left$/);
  await expect(page.getByRole("article")).toContainText(/Cannot be undone[0-9A-Z]{3}-[0-9A-Z]{3}/);
  await button(page, "Approve").tap();
  await button(page, "Yes, run it").tap();

  expect((await waiting).body.state).toBe("approved");
  const shown = page.getByRole("article");
  await expect(shown).toContainText("Approved by approver@example.com. The agent has not started it yet.");
  expect((await agent.post(`/actions/${id}/claim`, removeBuild)).status).toBe(200);
  await expect(shown).toContainText("Running");
  await expect(shown).not.toContainText("Done");
  await agent.post(`/actions/${id}/outcome`, { status: "ok" });
  await expect(shown).toContainText("It was reported done.");
  await expect(page.getByRole("region", { name: "Path" }).getByRole("listitem")).toHaveText([
    /Proposed/,
    /Held/,
    /Approved/,
    /Claimed/,
    /Done/,
  ]);
});

test("a one-tap reason reaches the agent, and a repeat asks nobody until it is allowed", async ({
  page,
  agent,
  signInAs,
}) => {
  await signInAs("approver");
  const { id } = await agent.propose(removeBuild);
  await button(page, "Reject").tap();
  await button(page, "Wrong target").tap();
  expect((await agent.get(`/actions/${id}?wait=25`)).body).toMatchObject({
    state: "rejected",
    reason: "Wrong target",
  });
  expect((await agent.propose(removeBuild)).state).toBe("blocked");
  await button(page, "Clear finished").tap();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();

  await page.goto(`/actions/${id}`);
  await expect(page.getByText("The agent asked again 1 time")).toBeVisible();
  await button(page, "Let the agent ask again").tap();
  await expect(page.getByText("approver@example.com let the agent ask again")).toBeVisible();
  expect((await agent.propose(removeBuild)).state).toBe("held");
});

test("accidental-approval: Enter, a double tap and link previews decide nothing", async ({
  page,
  agent,
  signInAs,
  request,
}) => {
  await signInAs("approver");
  const { id } = await agent.propose(removeBuild);
  const link = `/actions/${id}`;
  for (const fetcher of [request, page.request])
    for (const method of ["HEAD", "GET", "GET"]) await fetcher.fetch(link, { method });
  await page.goto(link);
  await expect(button(page, "Approve")).toBeEnabled();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toHaveCount(0);

  await button(page, "Approve").focus();
  await page.keyboard.press("Enter");
  await expect(button(page, "Yes, run it")).toBeEnabled();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");

  // With time stopped, the second tap comes at once however slow this machine is.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 1000);
  await button(page, "Approve").tap();
  await button(page, "Yes, run it").tap({ force: true });
  await page.clock.resume();
  await expect(button(page, "Yes, run it")).toBeEnabled();
  expect(await agent.state(id)).toBe("held");
});

test("accidental-approval: nothing that arrives or ends moves the card under the thumb", async ({
  page,
  agent,
  signInAs,
  site,
}) => {
  await page.setViewportSize({ width: 360, height: 1400 });
  await signInAs("approver");
  const above = await agent.propose(shell("API_TOKEN=example-only-token rm -r old"));
  const mine = await agent.propose(removeBuild);
  const approve = button(card(page, "rm -r build"), "Approve");
  const place = (await approve.boundingBox())!;

  const urgent = await agent.propose(shell("terraform destroy -auto-approve", { holdSeconds: 100 }));
  await agent.post(`/approvals/${urgent.id}`, { decision: "approve", nonce: "raises an alert" });
  await apiClient(site.url, await site.token("security", "lead")).decide(
    above.id,
    "reject",
    "A long reason. ".repeat(30),
  );
  await expect(card(page, "terraform destroy")).toBeAttached();
  await expect(card(page, "rm -r old")).toContainText("Rejected by lead");
  await expect(page.getByRole("link", { name: "Alerts 1" })).toBeVisible();
  expect(await approve.boundingBox()).toEqual(place);

  await page.touchscreen.tap(place.x + place.width / 2, place.y + place.height / 2);
  await button(page, "Yes, run it").tap();
  await expect(card(page, "rm -r build")).toContainText("Approved");
  expect([await agent.state(mine.id), await agent.state(urgent.id)]).toEqual(["approved", "held"]);
});

test("timeout: the countdown follows the server's clock, and silence goes to Missed", async ({
  page,
  agent,
  signInAs,
}) => {
  await page.clock.install({ time: Date.now() + 3_600_000 });
  await signInAs("approver");
  await agent.propose(shell("rm -r build", { holdSeconds: 10 }));
  await expect(page.getByRole("timer")).toHaveText(/^0:(0[1-9]|10) left$/);
  await button(page, "Approve").tap();
  await expect(page.getByRole("dialog")).toContainText("Nobody answered, so nothing ran.");
  await expect(button(page, "Yes, run it")).toHaveCount(0);
  await button(page, "Back").tap();
  await page.getByRole("link", { name: "Missed 1" }).tap();
  const row = page.getByRole("list", { name: "Actions" }).getByRole("listitem");
  await expect(row).toContainText("Expired");
  await expect(row).not.toContainText("decided by");
});

test("a cancelled request, and an auditor's forwarded link, offer no Approve", async ({
  page,
  agent,
  signInAs,
}) => {
  await signInAs("auditor");
  const { id } = await agent.propose(removeBuild);
  await page.goto(`/actions/${id}`);
  await expect(page.getByText("Your role cannot decide this.")).toBeVisible();
  await expect(button(page, "Approve")).toHaveCount(0);

  await signInAs("approver", `/actions/${id}`);
  await expect(button(page, "Approve")).toBeVisible();
  await agent.post(`/actions/${id}/cancel`);
  await expect(page.getByRole("article")).toContainText("The agent stopped waiting, so nothing ran.");
  await expect(button(page, "Approve")).toHaveCount(0);
});

test("unreadable-prompt: the delete at the end of a long command shows, with both buttons", async ({
  page,
  agent,
  signInAs,
}) => {
  await signInAs("approver");
  const quarters = [2025, 2026]
    .flatMap((year) => [1, 2, 3, 4].map((quarter) => `${year}/q${quarter}`))
    .join(" ");
  await agent.propose(
    shell(`cd exports && ls -la ${quarters} && du -sh 2025 2026 && wc -l 2026/q4/leads.csv && rm -r 2025`),
  );
  await expect(page.locator("mark")).toHaveText("rm -r 2025");
  for (const needed of [page.locator("mark"), button(page, "Approve"), button(page, "Reject")])
    await expect(needed).toBeInViewport({ ratio: 1 });
  await expectUsable(page, "long-command");

  await agent.propose(tool("terminal", { command: "rm -r site", workdir: "/srv/www" }, { cwd: "/srv/app" }));
  await expect(card(page, "In /srv/www: Delete site")).toContainText("terminal, called from /srv/app");
});

test("an agent's text stays text, a message shows in full, and repeats fold", async ({
  page,
  agent,
  signInAs,
}) => {
  await signInAs("approver");
  const body = `<img src=x onerror="document.title='ran'">\u202Efdp.exe\n${"A line of the offer.\n".repeat(40)}The last line.`;
  const mail = tool("mcp_mail_send", { to: "buyer@example.com", subject: "<b>Revised offer</b>", body });
  await agent.propose(mail);
  await agent.propose(mail);
  await expect(button(page, /^Asked again/)).toBeAttached();
  const shown = page.getByRole("article");
  for (const text of ["buyer@example.com", "<img src=x", "⟨U+202E⟩", "The last line.", "Cannot be undone"])
    await expect(shown).toContainText(text);
  await expect(shown.locator("img, b")).toHaveCount(0);
  await expect(button(page, "Approve")).toBeInViewport();
});

testAlone(
  "lost-on-restart: the page says when the console is away, and the hold goes on afterwards",
  async ({ page, agent, signInAs, site }) => {
    await signInAs("approver");
    const { id } = await agent.propose(removeBuild);
    await button(page, "Approve").tap();
    await site.kill();
    await button(page, "Yes, run it").tap();
    await expect(page.getByRole("dialog")).toContainText("The console did not answer");
    await expect(page.getByText("Cannot reach the console")).toBeAttached();

    await site.restart();
    await expect(page.getByText("Cannot reach the console")).toHaveCount(0);
    expect(await agent.state(id)).toBe("held");
    await button(page, "Yes, run it").tap();
    await expect(page.getByRole("article")).toContainText("Approved by");
  },
);
