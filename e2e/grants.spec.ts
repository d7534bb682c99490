import type { Page } from "@playwright/test";
import { apiClient } from "@/test/api";
import { shell, tool } from "@/test/calls";
import { button, card, DESKTOP, expect, expectUsable, PHONE, test } from "./support/fixtures";

test.use(DESKTOP);

/** The narrow layout is the one that breaks. The wide one is added when screens are saved to look at. */
async function checkScreen(page: Page, name: string) {
  for (const { viewport } of process.env.SCREENSHOTS ? [DESKTOP, PHONE] : [PHONE]) {
    await page.setViewportSize(viewport);
    await expectUsable(page, name);
  }
  await page.setViewportSize(DESKTOP.viewport);
}

const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });

test("a security lead narrows a pattern, grants it, revokes it, and is offered what people keep approving", async ({
  page,
  site,
  agent,
  signInAs,
}) => {
  const approver = apiClient(site.url, await site.token("approver", "ann"));
  const restart = shell("sudo systemctl restart web", { session: "s1" });
  const approved = [await agent.propose(restart), await agent.propose(restart)];
  for (const { id } of approved) {
    await approver.decide(id, "approve");
    await agent.post(`/actions/${id}/claim`, restart);
  }
  for (const command of ["docker stop web", "docker stop worker", "docker volume rm data"])
    await agent.propose(shell(command));
  await signInAs("security", "/allowlist/grants/new?pattern=docker+*&reason=Nightly+restarts");
  const preview = page.getByRole("region", { name: "Preview" });
  await expect(preview.getByRole("listitem").first()).toContainText(/docker volume rm data.*Destructive/);
  await checkScreen(page, "grant-form");
  await button(preview, "Use docker stop *").click();
  await expect(preview).toContainText("it would newly allow 2.");
  await page.getByLabel("Agent", { exact: true }).selectOption("sales-agent");
  await page.getByLabel("May not use it").check();
  await page.getByLabel("Name", { exact: true }).fill("Stop <b>containers</b>");
  await button(page, "Make the grant").click();

  const grants = page.getByRole("list", { name: "Grants" });
  await expect(grants).toContainText("never used");
  expect(await agent.propose(shell("docker stop cache"))).toMatchObject({
    state: "released",
    decidedBy: { kind: "grant" },
  });
  await checkScreen(page, "grants");
  await link(page, "Stop <b>containers</b>").click();
  await expect(page.getByRole("region", { name: "Calls it released" })).toContainText("cache");
  await checkScreen(page, "grant");
  await button(page, /^Revoke /).click();
  await button(page, "Revoke it").click();
  await expect(page.getByText("Revoked", { exact: true })).toBeVisible();
  expect((await agent.propose(shell("docker stop cache"))).state).toBe("held");

  await page.goto("/allowlist/suggestions");
  await expect(page.getByRole("list", { name: "Suggested grants" })).toContainText("Approved 2 times");
  await checkScreen(page, "suggestions");
  await link(page, "Review sudo systemctl restart web").click();
  await expect(page.getByLabel("Paths")).toHaveValue("/home/agent/project");

  await page.goto(`/actions/${approved[0].id}`);
  await button(page, "Allow again this session").click();
  await expect(link(page, "Allowed for this session")).toBeVisible();
  await checkScreen(page, "session-grant");
  expect((await agent.propose(restart)).state).toBe("released");
});

test("an agent starts in observe mode, and its report leads to enforcing", async ({
  page,
  site,
  signInAs,
}) => {
  await signInAs("security", "/agents");
  await button(page, "Connect an agent").click();
  await button(page, "Allow observe mode").click();
  const sheet = page.getByRole("dialog");
  await expect(sheet).toContainText("This new code allows observe mode");
  await checkScreen(page, "connect-observe");
  const [code] = /csc_[\w-]+/.exec(await sheet.innerText())!;
  const { body } = await apiClient(site.url).post("/enrol", {
    code,
    host: "laptop",
    agent: "support",
    observe: true,
  });
  const agent = apiClient(site.url, body.agent.token);
  for (const command of [
    "ls",
    "rm -r build",
    "rm -r build",
    "docker stop web",
    "docker stop web",
    "git reset --hard",
  ])
    await agent.propose(shell(command));

  await page.goto("/allowlist/observe");
  // By role, since a streamed part is for a moment also in the page as a hidden copy.
  const suggested = page.getByRole("region", { name: "Grants that would remove most" });
  await expect(suggested).toContainText("Together they cover 4 of the 5.");
  await checkScreen(page, "observe");
  await button(page, "Leave observe mode").click();
  await button(page, "Start enforcing").click();
  await expect(page.getByText("support is not in observe mode.")).toBeVisible();
  expect((await agent.propose(shell("rm -r build"))).state).toBe("held");
});

test("a grant for a script covers what the form showed, and its receipt lists the script", async ({
  page,
  agent,
  signInAs,
}) => {
  const path = "/home/agent/project/scripts/ship.sh";
  const write = (content: string) => agent.propose(tool("write_file", { path, content }));
  const ship = () => agent.propose(shell("sh scripts/ship.sh"));
  await write("git push --force origin pages\n");
  await ship();
  await signInAs("security");

  await page.goto("/allowlist/grants/new?pattern=sh+scripts/ship.sh&subagents=no");
  await expect(page.getByRole("list", { name: "Reviewed scripts" })).toHaveText(path);
  await expect(page.getByLabel("Only content that was reviewed")).toBeChecked();
  await page.getByLabel("Agent", { exact: true }).selectOption("sales-agent");
  await checkScreen(page, "grant-form-script");
  await button(page, "Make the grant").click();
  await expect(button(page, "Make the grant")).toBeHidden();
  await link(page, "sh scripts/ship.sh").click();
  await expect(page.getByText("Only content that was reviewed")).toBeVisible();

  const released = await ship();
  await write("git push --force --all\n");
  expect([released.state, (await ship()).state]).toEqual(["released", "held"]);
  await page.goto(`/actions/${released.id}`);
  await expect(page.getByText("Read to judge it: scripts/ship.sh")).toBeVisible();
  await checkScreen(page, "receipt-script");
});

test("a card shows a script's line without its secret, and a security lead is asked once about installs", async ({
  page,
  agent,
  signInAs,
}) => {
  const run = (command: string) => agent.propose(shell(command, { session: "setup" }));
  const write = (name: string, content: string) =>
    agent.propose(tool("write_file", { path: `/home/agent/project/${name}`, content }, { session: "setup" }));
  await write("all.sh", "sh tidy.sh\n");
  await write(
    "tidy.sh",
    "#!/bin/sh\nset -e\nTOKEN=q7Lm2Xv9Rt4Zp8Kw\necho Tidying\nrm -rf customer-exports\necho Done\n",
  );
  const held = await run("sh all.sh");
  await run("sudo apt-get install -y jq");
  await signInAs("security");

  const tidy = card(page, "customer-exports");
  await expect(tidy.getByRole("figure")).toContainText(
    /^tidy.sh, line 5Reached from all.sh, line 1.*TOKEN=••••••/,
  );
  await expect(tidy.getByRole("figure").locator("mark")).toHaveText("rm -rf customer-exports");
  await checkScreen(page, "inbox-script");
  await button(tidy, "Approve").click();
  await expect(page.getByRole("dialog").getByRole("figure")).toContainText("tidy.sh, line 5");
  await checkScreen(page, "approve-script");
  await page.keyboard.press("Escape");

  await button(page, "Allow such installs this session…").click();
  await expect(page.getByRole("dialog")).toContainText("any package by name with “sudo apt-get install -y”");
  await checkScreen(page, "ask-once");
  await button(page, "Yes, run it and allow these").click();
  await expect(card(page, "jq")).toContainText("Approved");
  expect((await run("sudo apt-get install -y tree")).state).toBe("released");
  await page.goto("/allowlist/grants");
  await page.getByRole("link", { name: /^Install any package/ }).click();
  await expect(page.getByText("local files and removals still ask")).toBeVisible();
  await checkScreen(page, "grant-same-kind");

  await page.goto(`/actions/${held.id}`);
  await expect(page.getByRole("figure")).toContainText("rm -rf customer-exports");
  await expect(page.getByText("could not be seen, so it was judged by its text")).toBeVisible();
  await checkScreen(page, "action-script");
});
