import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { apiClient } from "@/test/api";
import { shell } from "@/test/calls";
import { button, card, DESKTOP, expect, PASSWORD, signInWithPassword, test } from "./support/fixtures";

test.use(DESKTOP);

test("the first admin invites a person, whose deactivation applies on their next request", async ({
  page,
  site,
  browser,
}) => {
  await page.goto(site.setupUrl!);
  await page.getByLabel("Your name").fill("First admin");
  await page.getByLabel("Email").fill("admin@example.com");
  await page.getByLabel("New password").fill(PASSWORD);
  await button(page, "Create the account").click();
  await expect(page.getByText("No agent is connected yet")).toBeVisible();

  await page.getByRole("link", { name: "Settings" }).click();
  await button(page, "Invite").click();
  await page.getByLabel("Email").fill("staff@example.com");
  await button(page, "Make the link").click();
  const invitation = await page.getByRole("dialog").getByRole("code").innerText();
  await button(page, "Close").click();

  const staff = await (await browser.newContext()).newPage();
  await staff.goto(site.setupUrl!);
  await expect(staff.getByText("This link no longer works")).toBeVisible();
  await staff.goto(invitation);
  await staff.getByLabel("Your name").fill("Front desk");
  await staff.getByLabel("New password").fill(PASSWORD);
  await button(staff, "Create the account").click();
  await staff.getByRole("link", { name: "Settings" }).click();
  await expect(staff.getByText("An admin manages people and tokens")).toBeVisible();
  expect((await staff.request.get("/api/ui/people")).status()).toBe(403);
  // A cookie is no token, so another site cannot use it on the API.
  expect((await staff.request.get("/api/v1/approvals")).status()).toBe(401);

  await button(page, "Manage Front desk").click();
  await button(page, "Deactivate now").click();
  await expect(staff.getByRole("heading", { name: "Sign in" })).toBeVisible();
  await signInWithPassword(staff, "staff@example.com");
  await expect(staff.getByText("This account is deactivated")).toBeVisible();
});

test("a token is shown once, works, and stops when revoked", async ({ page, site, signInAs }) => {
  await signInAs("admin", "/settings");
  await button(page, "New token").click();
  await page.getByLabel("Name").fill("billing");
  await button(page, "Make the token").click();
  const token = await page.getByRole("dialog").getByRole("code").innerText();
  expect((await apiClient(site.url, token).propose(shell("ls"))).verdict).toBe("allow");

  await page.reload();
  expect(await page.content()).not.toContain(token);
  await button(page, "Revoke the agent token of billing").click();
  await button(page, "Revoke it").click();
  await expect(page.getByText("billing")).toHaveCount(0);
  expect((await apiClient(site.url, token).post("/actions", shell("ls"))).status).toBe(401);
});

test("signing in names a wrong password, and never leads to another site", async ({ page, signInAs }) => {
  await signInAs("approver", "/settings");
  await button(page, "Sign out").click();
  await expect(page).toHaveURL("/sign-in");
  await page.goto("/sign-in?next=//elsewhere.invalid/");
  await signInWithPassword(page, "approver@example.com", "not the password");
  await expect(page.getByText("That email and password do not match.")).toBeVisible();
  await signInWithPassword(page, "approver@example.com");
  await expect(page).toHaveURL("/");
});

test.describe("the demo", () => {
  test.use({ ownConsole: { demo: true } });

  test("is labelled, has a sign-in for each role, goes on after an approval, and undoes a deletion", async ({
    page,
    site,
  }) => {
    await page.goto("/");
    for (const role of ["auditor", "security", "admin", "approver"]) {
      await button(page, new RegExp(`^${role}`, "i")).click();
      await expect(page.getByText("Demo: the agent is simulated")).toBeVisible();
      await expect(button(page, "Freeze")).toHaveCount(role === "security" || role === "admin" ? 1 : 0);
      if (role !== "approver") await button(page, "Switch role").click();
    }
    const command = card(page, "old-leads");
    await button(command, "Approve").click();
    await button(page, "Yes, run it").click();
    await expect(command).toContainText("Approved by Demo approver. It was reported done.");

    const checklist = join(site.data, "simulated-home/skills/sales/open-house/references/checklist.md");
    const deletion = card(page, "Delete the skill open-house").first();
    await expect(deletion).toContainText("Can be undone for 15 minutes");
    await button(deletion, "Approve").click();
    await expect(button(deletion, "Undo")).toBeEnabled();
    expect(existsSync(checklist)).toBe(false);
    await button(deletion, "Undo").click();
    await expect(deletion).toContainText("It was undone");
    expect(readFileSync(checklist, "utf8")).toContain("Floor plans");
    await page.goto("/staged");
    await expect(page.getByRole("link", { name: "All 4" })).toBeVisible();
    await page.goto("/staged/versions?outside=1");
    await page.getByText("viewing-reminders/SKILL.md").click();
    await expect(page.getByText("leads@partner.example")).toBeVisible();
    await page.goto("/allowlist");
    const entry = page.getByRole("list", { name: "Entries" }).getByRole("listitem");
    await expect(entry.filter({ hasText: "git push *" }).first()).toContainText("simulated-hermes");
  });
});
