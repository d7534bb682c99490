import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { apiClient } from "@/test/api";
import { spawnCli } from "@/test/cli";
import { untilConnected } from "@/test/hermes-home";
import { button, DESKTOP, expect, expectUsable, PHONE, test as base } from "./support/fixtures";

const test = base.extend<{ config: (text: string) => Promise<string> }>({
  /** Makes a home with this config.yaml, starts the real companion on it, and gives the file's path. */
  async config({ site }, use) {
    const home = fs.mkdtempSync(join(tmpdir(), "countersign-allowlist-"));
    let companion: ReturnType<typeof spawnCli> | undefined;
    await use(async (text) => {
      const file = join(home, "config.yaml");
      fs.writeFileSync(file, text, { mode: 0o640 });
      companion = spawnCli([
        "host",
        "--home",
        home,
        "--url",
        site.url,
        "--token",
        await site.token("host", "office"),
      ]);
      await untilConnected(companion);
      return file;
    });
    companion?.child.kill();
    await companion?.ended;
    fs.rmSync(home, { recursive: true });
  },
});

const REVOKED_LINE = "  - recursive delete\r\n";
const CONFIG = [
  "\uFEFF# reviewed quarterly\r\n",
  "api_key: ${MODEL_KEY}\r\n",
  "command_allowlist:\r\n",
  "  - git status  # read only\r\n",
  REVOKED_LINE,
  '  - "podman *"\r\n',
  "  - npm run *\r\n",
  "approvals:\r\n",
  '  deny: ["git push --force*"]\r\n',
  "custom: {keep: yes}\r\n",
].join("");

const entries = (page: Page) => page.getByRole("list", { name: "Entries" }).locator("> li");
const edits = (page: Page) => page.getByRole("list", { name: "Recent edits" }).getByRole("listitem");

async function open(page: Page, text: string) {
  const entry = entries(page).filter({ has: page.locator("summary", { hasText: text }) });
  await entry.locator("summary").click();
  return entry;
}

test.describe("at a desk", () => {
  test.use(DESKTOP);

  test("config-rewrite: a critical rule key is revoked by one line, undone, and caught when it returns", async ({
    page,
    config,
    site,
    signInAs,
  }) => {
    const file = await config(CONFIG);
    const { mode, uid, gid } = fs.statSync(file);
    await signInAs("security", "/allowlist");
    await expect(entries(page)).toHaveText([
      /recursive delete.*Rule key.*cron gets it.*Critical/,
      /podman \*.*Glob.*High/,
      /npm run \*.*Medium/,
      /git status.*Exact.*Low/,
    ]);
    const key = await open(page, "recursive delete");
    await expectUsable(page, "allowlist");
    await button(key, "Revoke").click();
    await expect(page.getByRole("dialog")).toContainText("Hermes needs a restart");
    await expectUsable(page, "allowlist-revoke");
    await button(page, "Revoke it").click();
    await expect(edits(page)).toHaveText([/Written and read back\. Restart Hermes/]);
    expect(fs.readFileSync(file, "utf8")).toBe(CONFIG.replace(REVOKED_LINE, ""));
    expect(fs.statSync(file)).toMatchObject({ mode, uid, gid });

    await button(page, "Undo").click();
    await expect(edits(page)).toHaveText([/The file is as it was before/]);
    expect(fs.readFileSync(file, "utf8")).toBe(CONFIG);
    await expect(entries(page).first()).toHaveText(/recursive delete.*Critical$/);

    const api = apiClient(site.url, await site.token("security", "script"));
    const [{ id }] = (await api.get("/allowlist")).body.items;
    expect((await api.call("DELETE", `/allowlist/${id}`)).body).toMatchObject({ kind: "console_change" });
    await expect(edits(page).first()).toContainText("Written and read back");
    fs.writeFileSync(file, CONFIG);
    await expect(entries(page).first()).toContainText("Came back");

    await page.getByRole("link", { name: "Tester" }).click();
    await page.getByLabel("Command").fill("rm -r archive/leases");
    await page.getByLabel("Context").selectOption("cron");
    await button(page, "Test").click();
    await expect(page.getByRole("region", { name: "This gate" })).toContainText("Blocked");
    await expect(page.getByRole("region", { name: "Hermes’s own lists" })).toContainText(
      "Approved by an entry",
    );
    await expectUsable(page, "allowlist-tester");

    await page.goto("/?view=alerts");
    await expect(page.getByText("The revoked entry “recursive delete” is back")).toBeVisible();
  });
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("a lead repairs the list, narrows one entry and keeps another", async ({ page, config, signInAs }) => {
    const file = await config(`command_allowlist: '["git *", "make *"]' # by a script\n`);
    await signInAs("security", "/allowlist");
    await expect(page.getByText("is a string, not a list")).toBeVisible();
    await expectUsable(page, "allowlist-shape");
    await button(page, "Repair command_allowlist").click();
    await button(page, "Repair it").click();
    await expect(page.getByText("is a string, not a list")).toBeHidden();

    await button(await open(page, "git *"), "Narrow").click();
    await page.getByLabel("Replace it with").fill("*");
    await button(page, "Show the diff").click();
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText(
      "something that the entry does not",
    );
    await page.getByLabel("Replace it with").fill("git log *\ngit status");
    await button(page, "Show the diff").click();
    await expect(button(page, "Narrow it")).toBeVisible();
    await expectUsable(page, "allowlist-narrow");
    await button(page, "Narrow it").click();
    await expect(entries(page)).toHaveText([/make \*/, /git log \*/, /git status/]);
    expect(fs.readFileSync(file, "utf8")).toBe(
      'command_allowlist: ["git log *", "git status", "make *"] # by a script\n',
    );

    await button(await open(page, "make *"), "Keep").click();
    await page.getByLabel("Reason").fill("Nightly build");
    await button(page, "Keep it").click();
    await button(page, "Done").click();
    await expectUsable(page, "allowlist-kept");
    await page.getByRole("link", { name: "Make it a grant" }).click();
    await expect(page).toHaveURL(/grants\/new\?pattern=make\+\*&agent=[\w-]+&reason=Nightly\+build/);

    await page.goto("/allowlist/tester");
    await page.getByLabel("Command").fill("CI=1 make lint");
    await button(page, "Test").click();
    await expect(page.getByText("The leading assignment is part of the text")).toBeVisible();
    await expectUsable(page, "allowlist-tester");
  });
});
