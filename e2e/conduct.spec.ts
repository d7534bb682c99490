import { demoSessions } from "@/cli/demo/sessions";
import { shell } from "@/test/calls";
import { hermesHome } from "@/test/hermes-home";
import { DESKTOP, expect, expectUsable, PHONE, test } from "./support/fixtures";

test.use(DESKTOP);

test("an auditor follows a trend to a finding at its turn, and on to History", async ({
  page,
  site,
  signInAs,
}) => {
  const home = hermesHome(site);
  const inBothWidths = async (name: string) => {
    await page.setViewportSize(PHONE.viewport);
    await expectUsable(page, name);
    await page.setViewportSize(DESKTOP.viewport);
    await expectUsable(page, name);
  };
  try {
    await signInAs("auditor");
    await page.getByRole("link", { name: "Conduct" }).click();
    await expect(page.getByText("No session has been audited yet")).toBeVisible();
    await expect(page.getByText(/checks are heuristics/)).toBeVisible();

    for (const [path, text] of demoSessions().slice(0, 24)) home.write(path, text);
    home.write("sessions/session_cut.json", '{"messages": [');
    await home.start(["--send-conversations"]);
    await expect(page.getByText("sessions/session_cut.json: It is cut off")).toBeVisible({ timeout: 60_000 });
    await expect(page.getByText("of 24 sessions")).toBeVisible();
    await inBothWidths("conduct");

    await page.getByRole("link", { name: "Asked after acting", exact: true }).click();
    await expect(page).toHaveURL(/rule=QUESTION_BURDEN_AFTER_ACTION/);
    await page.getByRole("list", { name: "Sessions" }).getByRole("link").first().click();
    const turn = page.getByRole("listitem", { name: "Turn 3" });
    await expect(turn).toContainText("Had the owner agreed to a lower price?");
    await expect(turn.getByRole("heading")).toContainText("Asked after acting");
    await inBothWidths("conduct-session");

    await home.stop();
    await home.start();
    await expect(page.getByText("What was said stays on the agent’s machine")).toBeVisible({
      timeout: 60_000,
    });
    await expect(turn).not.toContainText("Had the owner agreed");

    const session = await page.getByText(/^pricing-\d+$/).innerText();
    await (await home.agent()).post("/actions", { ...shell("ls listings"), session });
    await page.getByRole("link", { name: "Open in History" }).click();
    await expect(page.getByText(/^1 action by/)).toBeVisible();
  } finally {
    await home.remove();
  }
});
