import { shell } from "@/test/calls";
import { apiClient } from "@/test/api";
import { button, DESKTOP, expect, expectUsable, PHONE, test } from "./support/fixtures";

test("an empty Inbox leads an admin through the first steps, until they are dismissed", async ({
  page,
  site,
  signInAs,
}) => {
  await signInAs("admin");
  const steps = page.getByRole("region", { name: "First steps" });
  await expect(steps).toContainText("0 of 3 done");
  for (const { viewport } of [PHONE, DESKTOP]) {
    await page.setViewportSize(viewport);
    await expectUsable(page, "first-steps");
  }

  await button(steps, "Connect an agent").click();
  const [code] = /csc_[\w-]+/.exec(await page.getByRole("dialog").getByRole("code").innerText())!;
  await expectUsable(page, "first-steps-connect");
  await button(page, "Close").click();
  const { body } = await apiClient(site.url).post("/enrol", { code, agent: "coder" });
  await expect(steps).toContainText("no call has come from it");
  await apiClient(site.url, body.agent.token).propose(shell("ls"));
  await expect(steps).toContainText("1 of 3 done", { timeout: 10_000 });
  await page.setViewportSize(PHONE.viewport);
  await expectUsable(page, "first-steps-connected");

  await steps.getByRole("link", { name: "Set up notifications" }).click();
  await expect(page.getByRole("heading", { name: "Notifications" })).toBeInViewport();
  await page.goto("/");
  await button(steps, "Dismiss").click();
  await expect(steps).toBeHidden();
  await page.reload();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await expect(steps).toBeHidden();
});
