import type { Page } from "@playwright/test";
import { shell, tool } from "@/test/calls";
import { button, DESKTOP, expect, expectUsable, PHONE, test } from "./support/fixtures";

test.use(DESKTOP);

async function importAgentsMd(page: Page, text: string) {
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Import AGENTS.md").click();
  await (await chooser).setFiles({ name: "AGENTS.md", mimeType: "text/markdown", buffer: Buffer.from(text) });
}

async function openPolicy(page: Page) {
  await page.goto("/policy");
  const editor = page.getByRole("textbox", { name: "Policy text" });
  await expect(editor).toContainText("mode: smart");
  return async (text: string) => {
    await editor.press("ControlOrMeta+a");
    await page.keyboard.insertText(text);
  };
}

test("a draft shows errors by line, is replayed over history, and is in force only once saved", async ({
  page,
  agent,
  signInAs,
}) => {
  for (const command of ["ls", "npm install", "npm install"]) await agent.propose(shell(command));
  await agent.propose(shell("rm -r build", { context: "cron" }));
  await signInAs("security");
  const write = await openPolicy(page);

  await write("mode: smart\nhold_secnds: 60\n");
  await expect(page.getByRole("list", { name: "Errors" })).toContainText(/Line 2:.*hold_seconds/);
  await expect(button(page, "Review and save")).toBeDisabled();

  await write('mode: smart\ndeny: ["npm install*"]\nheadless: { cron: approve }\n');
  await button(page, "Review and save").click();
  await expect(
    page.getByText("3 of the last 4 calls would get another verdict, and 1 of those a looser one."),
  ).toBeVisible();
  await expect(
    page.getByRole("list", { name: "Calls with another verdict" }).getByRole("listitem"),
  ).toHaveText([/build.*Blocked\s+Released/, /2 calls.*Released\s+Blocked/]);
  expect((await agent.propose(shell("npm install"))).verdict).toBe("allow");

  await page.getByLabel("Why this change").fill("No installs");
  await button(page, "Save as version 2").click();
  await expect(page.getByText("Version 2 is in force.")).toBeVisible();
  expect((await agent.propose(shell("npm install"))).verdict).toBe("block");
  await page.getByText("Version 2: No installs").click();
  await expect(page.getByRole("region", { name: "Versions" })).toContainText('+deny: ["npm install*"]');
});

test("an unknown tool and a program are classified in one click, and boundaries come from an AGENTS.md", async ({
  page,
  agent,
  signInAs,
}) => {
  await agent.propose(tool("frobnicate", {}));
  await agent.propose(shell("zed9 up"));
  await signInAs("security");
  await openPolicy(page);
  await button(page.getByRole("group", { name: "Classify frobnicate" }), "Low risk").click();
  await expect(page.getByRole("textbox", { name: "Policy text" })).toContainText("frobnicate");
  expect((await agent.propose(tool("frobnicate", {}))).verdict).toBe("allow");
  for (const { viewport } of process.env.SCREENSHOTS ? [PHONE, DESKTOP] : []) {
    await page.setViewportSize(viewport);
    await expectUsable(page, "policy-programs");
  }
  await button(page.getByRole("group", { name: "Classify zed9" }), "Always ask").click();
  await expect(page.getByRole("textbox", { name: "Policy text" })).toContainText("zed9");
  expect((await agent.propose(shell("zed9 up"))).verdict).toBe("hold");

  await importAgentsMd(page, "# Rules\n\nNever touch payroll.\n");
  await expect(page.getByText("has no boundaries block")).toBeVisible();
  await importAgentsMd(
    page,
    '\uFEFF# Rules\r\n```countersign-boundaries\r\n- { name: Salaries, tools: ["*salary*"] }\r\n```\r\n',
  );
  await button(page, "Review and save").click();
  await button(page, "Save as version 4").click();
  await expect(page.getByRole("region", { name: "Firm boundaries" })).toContainText("Salaries");
  expect((await agent.propose(tool("mcp_hr_set_salary", {}))).verdict).toBe("block");
});

test("an auditor reads the policy and cannot change it", async ({ page, signInAs }) => {
  await signInAs("auditor");
  await (
    await openPolicy(page)
  )("mode: manual");
  await expect(page.getByRole("textbox", { name: "Policy text" })).toContainText("mode: smart");
  await expect(button(page, "Review and save")).toHaveCount(0);
});
