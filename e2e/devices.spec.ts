import { apiClient } from "@/test/api";
import { button, DESKTOP, expect, expectUsable, PHONE, test } from "./support/fixtures";

test.use(PHONE);

test("a person pairs an app with a code from Settings, and unpairs it", async ({ page, site, signInAs }) => {
  await signInAs("approver", "/settings");
  const section = page.getByRole("region", { name: "Paired apps" });
  await expect(section).toContainText("No app is paired.");
  await button(section, "Pair an app").click();
  const code = await page.getByText(/^\w{5}-\w{5}$/).innerText();
  await expectUsable(page, "devices-code");

  const { token } = (await apiClient(site.url).post("/devices", { code, name: "CRM on <b>Pixel</b>" })).body;
  await expect(page.getByRole("dialog")).toContainText("CRM on <b>Pixel</b> is paired");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expectUsable(page, "devices");
  await page.setViewportSize(DESKTOP.viewport);
  await expectUsable(page, "devices");

  await button(section, /^Unpair CRM/).click();
  await button(page, "Unpair it").click();
  await expect(section).toContainText("No app is paired.");
  expect((await apiClient(site.url, token).get("/approvals")).status).toBe(401);
});
