import { apiClient } from "@/test/api";
import { shell } from "@/test/calls";
import { hermesHome } from "@/test/hermes-home";
import { button, DESKTOP, expect, expectUsable, PHONE, test as base } from "./support/fixtures";

const test = base.extend<{ home: ReturnType<typeof hermesHome> }>({
  async home({ site }, use) {
    const home = hermesHome(site);
    await use(home);
    await home.remove();
  },
});
test.use(DESKTOP);

const CONFIG = `# reviewed quarterly
approvals:
  mode: manual # keep it so
plugins:
  enabled: [countersign]
  hook_callback_timeout: 330
skills:
  write_approval: true
hooks:
  post_tool_call:
    - command: python3 hooks/log.py
command_allowlist:
  - git status
`;

test("a lead hears of a loosened profile, fixes it, marks it reviewed and undoes the fix", async ({
  page,
  site,
  home,
  signInAs,
}) => {
  const token = await site.token("agent", "gateway-sales");
  home.write("config.yaml", CONFIG);
  home.write("hooks/log.py", "print(1)\n");
  home.write("plugins/countersign/__init__.py", "");
  home.write("plugins/countersign/plugin.yaml", "name: countersign\n");
  home.write("plugins/countersign/settings.json", JSON.stringify({ url: site.url, token }));
  await home.start();
  await signInAs("security");
  await expect(page.getByText("is no all-clear")).toBeVisible();
  await page.getByRole("link", { name: "See which" }).click();
  await expect(page.getByText("Not protected yet")).toBeVisible();
  await page.getByRole("link", { name: /Review gateway-sales/ }).click();
  await expect(page.getByText("2 settings that connect made on purpose")).toBeVisible();

  const agent = apiClient(site.url, token);
  for (const command of ["ls", "rm -r build"]) await agent.propose(shell(command));
  await expect(page.getByRole("list", { name: "Hold and rollback" })).toContainText("1 Waiting");

  const loosened = CONFIG.replace("manual", "off");
  home.write("hooks/log.py", "print(2)\n");
  home.write("config.yaml", loosened);
  const changes = page.getByRole("region", { name: "Loosened since the last review" });
  await expect(changes).toContainText("approvals.mode went from manual to off.");
  await expect(changes).toContainText("The script of the post_tool_call hook hooks/log.py changed.");
  await page.getByRole("list", { name: "Findings" }).getByText("Hermes’s approvals are off").click();
  await expect(page.getByRole("figure")).toHaveText(
    /approvals:.*-\s+mode: off.*\+\s+mode: manual # keep it so$/,
  );
  await expectUsable(page, "agent");

  await button(page, "Apply this fix").click();
  const fixes = page.getByRole("list", { name: "Recent edits" });
  await expect(fixes).toContainText("Written and read back.");
  await expect(page.getByText("Restart Hermes for an applied fix")).toBeVisible();
  expect(home.read("config.yaml")).toBe(CONFIG);
  await button(page, "Mark reviewed").click();
  await expect(changes).toContainText("Nothing has loosened.");
  await page.getByLabel("Baseline").selectOption("cron");
  await page.getByRole("list", { name: "Findings" }).getByText("Checkpoints are off").click();
  await expect(page.getByRole("figure")).toContainText("enabled: true");
  await page.setViewportSize(PHONE.viewport);
  await expectUsable(page, "agent");

  await button(fixes, "Undo").click();
  await expect(changes).toContainText(/went from manual to off\.\s*From the console/);
  expect(home.read("config.yaml")).toBe(loosened);

  await page.goto("/agents");
  await expect(page.getByRole("link", { name: /Review gateway-sales/ })).toContainText(
    /1 loosened\s*1 critical/,
  );
  await page.getByRole("link", { name: "1 Undone" }).click();
  await expect(page.getByRole("link", { name: /approvals are off/ })).toBeVisible();
  await page.goto("/?view=alerts");
  await expect(page.getByText("gateway-sales changed outside the console")).toBeVisible();
});
