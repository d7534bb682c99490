import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { eventAt, pastTheGuards } from "@/test/audit";
import { shell } from "@/test/calls";
import { runCli } from "@/test/cli";
import { query } from "@/test/postgres";
import { button, DESKTOP, expect, expectUsable, PHONE, test as base } from "./support/fixtures";

const test = base.extend({
  async ownConsole({ playwright: _ }, use) {
    const folder = mkdtempSync(join(tmpdir(), "countersign-witness-"));
    const env = {
      COUNTERSIGN_WITNESS_FILE: join(folder, "witness.jsonl"),
      COUNTERSIGN_WITNESS_URL: "no address",
    };
    await use({ env });
    rmSync(folder, { recursive: true });
  },
});

test.use(DESKTOP);

async function download(page: Page, control: Locator) {
  const [saved] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return saved.path();
}

async function expectUsableAnywhere(page: Page, name: string) {
  for (const { viewport } of [PHONE, DESKTOP]) {
    await page.setViewportSize(viewport);
    await expectUsable(page, name);
  }
}

test("an auditor verifies the log offline and sees tampering, and an admin starts a new log", async ({
  page,
  agent,
  signInAs,
  databaseUrl,
}) => {
  test.slow();
  const { id } = await agent.propose(shell("rm -r build"));
  await signInAs("auditor", "/history");
  await page.getByRole("link", { name: "Verify it yourself" }).click();
  await button(page, "Verify now").click();
  await expect(page.getByRole("heading", { name: "Log verified" })).toBeVisible();
  await expect(page.getByRole("region", { name: "Witnesses" })).toContainText(
    /Working.*Failing.*must be an http/,
    {
      timeout: 20_000,
    },
  );
  await expect(button(page, "Rotate")).toHaveCount(0);
  await expectUsableAnywhere(page, "log");

  const key = await download(page, button(page, "Save key"));
  const kept = await download(page, button(page, "Save checkpoint"));
  const exported = await download(page, page.getByRole("link", { name: "Export the log" }));
  const verify = async (...args: string[]) =>
    (await runCli(["audit", "verify", ...args, "--key", key])).stdout;
  expect(await verify(exported, "--checkpoint", kept)).toMatch(/^Verified.*1 kept checkpoint/s);
  await page.goto(`/actions/${id}`);
  expect(await verify(await download(page, button(page, "Download receipt")))).toMatch(
    /^Verified.*action.proposed/s,
  );

  await query(
    databaseUrl,
    pastTheGuards(`UPDATE "AuditEvent" SET entry = entry || ' ' WHERE id = ${eventAt(1)}`),
  );
  await page.goto("/history/log");
  await button(page, "Verify now").click();
  await expect(page.getByRole("region", { name: "What was found" })).toContainText(
    "Record 1 no longer matches",
  );
  await expect(button(page, "Start a new log")).toHaveCount(0);
  await page.goto("/history");
  await expect(page.getByText("Log tampered with")).toBeVisible();

  await page.goto("about:blank");
  await page.context().clearCookies();
  await signInAs("admin", "/?view=alerts");
  await expect(page.getByText("The audit log was tampered with. Record 1")).toBeVisible();
  await page.goto("/history/log");
  await expectUsableAnywhere(page, "log-tampered");
  await button(page, "Start a new log").click();
  await page.getByLabel("What happened").fill("A repair script edited a row");
  await button(page, "Start the new log").click();
  await expect(page.getByText("Started again as log 2")).toBeVisible();
  await button(page, "Rotate").click();
  await button(page, "Sign with a new key").click();
  await expect(page.getByText("The file also holds 2 earlier keys.")).toBeVisible();
});
