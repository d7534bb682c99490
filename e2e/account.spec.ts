import { join } from "node:path";
import type { OneTimeLink } from "@/lib/core/api/access";
import { apiClient } from "@/test/api";
import { shell } from "@/test/calls";
import { runCli } from "@/test/cli";
import { createEmptyDatabase } from "@/test/postgres";
import {
  button,
  DESKTOP,
  expect,
  expectUsable,
  PASSWORD,
  PHONE,
  signInWithPassword,
  test,
  testAlone,
} from "./support/fixtures";
import type { Page } from "@playwright/test";

test.use(DESKTOP);

async function expectUsableAtBothWidths(page: Page, name: string) {
  for (const { viewport } of [PHONE, DESKTOP]) {
    await page.setViewportSize(viewport);
    await expectUsable(page, name);
  }
}

test("an auditor sets a password by link, ends their other session, and changes the password", async ({
  page,
  browser,
  site,
}) => {
  const login = "auditor@example.com";
  await site.token("auditor", login);
  await page.goto((await site.operator().request<OneTimeLink>("POST", "/password-resets", { login })).url);
  await page.getByLabel("New password").fill(PASSWORD);
  await button(page, "Set the password").click();
  await expect(page.getByRole("heading", { name: "Inbox" })).toBeVisible();
  const other = await (await browser.newContext()).newPage();
  await other.goto("/sign-in");
  await signInWithPassword(other, "auditor@example.com");
  await expect(other.getByRole("heading", { name: "Inbox" })).toBeVisible();

  await page.goto("/settings");
  await expect(page.getByText("You have 1 other session.")).toBeVisible();
  await expectUsableAtBothWidths(page, "account");
  await button(page, "End other sessions").click();
  await expect(page.getByText("You are signed in only here.")).toBeVisible();
  await expect(other.getByRole("heading", { name: "Sign in" })).toBeVisible();

  await button(page, "Change password").click();
  await page.getByLabel("Current password").fill("not the password");
  await page.getByLabel("New password").fill("a whole new password");
  await button(page, "Change it").click();
  await expect(page.getByText("not your current password")).toBeVisible();
  await expectUsableAtBothWidths(page, "change-password");
  await page.getByLabel("Current password").fill(PASSWORD);
  await button(page, "Change it").click();
  await expect(page.getByText("Your password is changed.")).toBeVisible();
  expect((await page.request.get("/api/ui/status")).status()).toBe(200);
  await signInWithPassword(other, "auditor@example.com", "a whole new password");
  await expect(other.getByRole("heading", { name: "Inbox" })).toBeVisible();
});

testAlone(
  "after a restore, a security lead waits until an admin has confirmed who has access",
  async ({ page, browser, site, agent, databaseUrl, signInAs }) => {
    test.slow();
    const cli = async (args: string[], DATABASE_URL?: string) => {
      const { code, stdout, stderr } = await runCli([...args, "--data", site.data], {
        env: { DATABASE_URL },
      });
      expect(code, stderr).toBe(0);
      return stdout;
    };
    const lead = await (await browser.newContext()).newPage();
    await signInAs("security", lead);
    await signInAs("admin");
    const leaver = apiClient(site.url, await site.token("security", "Leaver"));
    await site.token("agent", "retired-agent");
    for (const each of [page, lead]) await each.goto("about:blank");
    const [file, restored] = [join(site.data, "copy.backup"), await createEmptyDatabase()];
    await cli(["backup", file], databaseUrl);
    await site.kill("SIGTERM");
    expect(await cli(["restore", file], restored)).toContain("countersign access list");
    await site.restart({ databaseUrl: restored });

    expect((await agent.propose(shell("ls"))).verdict).toBe("block");
    expect((await leaver.call("DELETE", "/freeze")).status).toBe(403);
    await lead.goto("/policy");
    await signInWithPassword(lead, "security@example.com");
    await expect(lead.getByRole("heading", { name: "Waiting for an admin" })).toBeVisible();
    expect((await lead.request.get("/api/ui/policy")).status()).toBe(403);
    await expectUsableAtBothWidths(lead, "restored-waiting");

    const listed = await cli(["access", "list"]);
    expect(listed).toMatch(/access confirm [\da-f]{16}/);
    await cli(["access", "revoke", /(\S+) +token +retired-agent/.exec(listed)![1]!]);

    await page.goto("/");
    await signInWithPassword(page, "admin@example.com");
    await page.getByRole("link", { name: "confirm who has access" }).click();
    await expect(page.getByRole("heading", { name: "Who has access" })).toBeVisible();
    await expect(page.getByText("retired-agent")).toHaveCount(0);
    await expectUsableAtBothWidths(page, "restored-access");
    await button(page, /^Deactivate Leaver/).click();
    await button(page, "Deactivate now").click();
    await expect(page.getByText("Leaver")).toHaveCount(0);
    await button(page, "Confirm this list and lift the freeze").click();
    await expect(page.getByText("the freeze is lifted")).toBeVisible();

    expect((await agent.propose(shell("ls"))).verdict).toBe("allow");
    expect((await leaver.get("/approvals")).status).toBe(401);
    await lead.getByRole("link", { name: "Try again" }).click();
    await expect(lead).toHaveURL("/policy");
  },
);
