import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { shell } from "@/test/calls";
import { hermesHome } from "@/test/hermes-home";
import { button, card, DESKTOP, expect, expectUsable, PHONE, test } from "./support/fixtures";

const SCRIPT = `rm -r drafts
echo 'fee = 3' > fees.txt
echo done > tidy.log
`;

async function expectUsableAtBothWidths(page: Page, name: string) {
  for (const { viewport } of [DESKTOP, PHONE]) {
    await page.setViewportSize(viewport);
    await expectUsable(page, name);
  }
}

test.use(PHONE);

test("a script's deletions come back from its alert, its edits by tick, and an undo is taken back", async ({
  page,
  site,
  signInAs,
}) => {
  const cwd = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "countersign-work-")));
  const read = (path: string) =>
    fs.existsSync(join(cwd, path)) ? fs.readFileSync(join(cwd, path), "utf8") : null;
  const files = () => ["drafts/offer.md", "fees.txt", "tidy.log"].map(read);
  fs.mkdirSync(join(cwd, "drafts"));
  fs.writeFileSync(join(cwd, "drafts/offer.md"), "Our offer\n");
  fs.writeFileSync(join(cwd, "fees.txt"), "fee = 2\n");
  fs.writeFileSync(join(cwd, "tidy.sh"), SCRIPT);
  const yesterday = new Date(Date.now() - 86_400_000);
  fs.utimesSync(join(cwd, "drafts/offer.md"), yesterday, yesterday);
  const home = hermesHome(site);
  await home.start(["--workspace", cwd]);
  await signInAs("approver");
  const agent = await home.agent();

  const { id, state } = await agent.propose(shell("sh tidy.sh", { cwd, session: "s1" }));
  expect(state).toBe("released");
  const from = new Date().toISOString();
  execFileSync("sh", ["tidy.sh"], { cwd });
  await agent.post(`/actions/${id}/outcome`, { status: "ok", ran: { from, to: new Date().toISOString() } });

  await page.goto("/history/session?id=s1");
  const changed = page.getByRole("region", { name: "What it changed" });
  await expect(changed).toContainText("1 file deleted, 1 changed, 1 added");
  await changed.getByText("fees.txt").click();
  await expect(changed).toContainText("fee = 3");
  await expectUsableAtBothWidths(page, "script-session");

  await page.goto("/?view=alerts");
  await expect(page.getByText("deleted older work that git does not have: offer.md.")).toBeVisible();
  await expect(button(page, "Undo")).toBeEnabled();
  await expectUsableAtBothWidths(page, "script-alert");
  await button(page, "Undo").click();
  await expect(page.getByText("Partly undone")).toBeVisible();
  expect(files()).toEqual(["Our offer\n", "fee = 3\n", "done\n"]);

  await page.getByRole("link", { name: "Choose what to undo" }).click();
  await expect(card(page, "tidy.sh")).toContainText("2 changes that were not ticked stay.");
  await page.getByRole("checkbox", { name: /fees\.txt$/ }).check();
  await expectUsableAtBothWidths(page, "script-ticks");
  await button(page, /^Undo 1 ticked/).click();
  await expect(card(page, "tidy.sh")).toContainText("1 change that was not ticked stays.");
  expect(files()).toEqual(["Our offer\n", "fee = 2\n", "done\n"]);

  await button(page, "Redo").click();
  await expect(card(page, "tidy.sh")).toContainText("2 changes that were not ticked stay.");
  expect(files()).toEqual(["Our offer\n", "fee = 3\n", "done\n"]);
  await button(page, "Redo").click();
  await expect(button(page, "Undo")).toBeEnabled();
  expect(files()).toEqual([null, "fee = 3\n", "done\n"]);

  await page.getByRole("checkbox", { name: "Tick all" }).check();
  await button(page, /^Undo 2 ticked/).click();
  await expect(card(page, "tidy.sh")).toContainText("Its changes in the workspace were undone");
  await expect(card(page, "tidy.sh")).not.toContainText("Partly undone");
  expect(files()).toEqual(["Our offer\n", "fee = 2\n", null]);

  await page
    .getByRole("link", { name: /Taken back/ })
    .first()
    .click();
  await expect(page.getByRole("link", { name: "A later redo" })).toBeVisible();
  await expectUsableAtBothWidths(page, "script-rollback");
  await home.remove();
  fs.rmSync(cwd, { recursive: true });
});
