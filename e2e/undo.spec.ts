import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { apiClient } from "@/test/api";
import { mcpClient, startBrokerage, type Brokerage } from "@/test/brokerage";
import { shell, tool } from "@/test/calls";
import { hermesHome, skillText } from "@/test/hermes-home";
import { query } from "@/test/postgres";
import { button, card, DESKTOP, expect, expectUsable, PHONE, test } from "./support/fixtures";

const brokerage = test.extend<{ crm: Brokerage }>({
  async crm({ playwright: _ }, use) {
    const crm = await startBrokerage();
    await use(crm);
    await crm.stop();
  },
  ownConsole: ({ crm: { policy, connectors } }, use) => use({ policy, connectors }),
});

async function undo(page: Page, text: string) {
  await button(card(page, text), "Undo").click();
  await expect(card(page, text)).toContainText("It was undone");
}

brokerage.describe("on a phone", () => {
  brokerage.use(PHONE);

  brokerage(
    "a broker approves and undoes a price cut, a contract and a deletion, until the window closes",
    async ({ page, site, crm, databaseUrl, signInAs }) => {
      const agent = await mcpClient(`${site.url}/api/v1/mcp`, await site.token("agent", "sales-agent"));
      await signInAs("approver");
      async function approve(name: string, args: Record<string, unknown>, text: string, shot?: string) {
        const called = agent.callTool({ name, arguments: args });
        await expect(card(page, text)).toContainText("Can be undone for 15 minutes");
        if (shot) await expectUsable(page, shot);
        await button(card(page, text), "Approve").click();
        expect((await called).isError).toBeFalsy();
      }

      await approve(
        "set_price",
        { listing: "L-204", price: 430_000 },
        "from 450,000 to 430,000",
        "undo-held",
      );
      expect(await crm.price("L-204")).toBe(430_000);
      await expect(card(page, "430,000")).toContainText("Undo sets price back to 450,000.");
      await expect(button(page, "Undo")).toBeEnabled();
      await expectUsable(page, "undo-offered");

      await crm.request("PATCH", "/listings/L-204", { price: 440_000 });
      await button(page, "Undo").click();
      await expect(page.getByRole("dialog")).toContainText(/Before450,000After430,000Now440,000/);
      await expectUsable(page, "undo-conflict");
      await button(page, "Back").click();
      await crm.request("PATCH", "/listings/L-204", { price: 430_000 });
      await undo(page, "430,000");
      expect(await crm.price("L-204")).toBe(450_000);
      await expect(button(page, "Redo")).toBeEnabled();
      await expectUsable(page, "undo-done");

      await approve(
        "create_contract",
        { listing: "L-204", buyer: "C-17", price: 445_000 },
        "Draw up a contract",
      );
      expect(await crm.request("GET", "/listings/L-204/contract")).not.toBeNull();
      await undo(page, "Draw up a contract");
      expect(await crm.request("GET", "/listings/L-204/contract")).toBeNull();

      const contact = await crm.request("GET", "/contacts/C-17");
      await approve("delete_contact", { id: "C-17" }, "Delete contact");
      expect(await crm.request("GET", "/contacts/C-17")).toBeNull();
      await undo(page, "Delete contact");
      expect(await crm.request("GET", "/contacts/C-17")).toEqual(contact);

      await approve("set_price", { listing: "L-204", price: 400_000 }, "to 400,000");
      await expect(button(page, "Undo")).toBeVisible();
      const [{ id }] = await query(
        databaseUrl,
        `UPDATE "Action" SET "undoUntil" = now() WHERE state = 'settled' RETURNING id`,
      );
      await expect(button(page, "Undo")).toBeHidden();
      const late = await apiClient(site.url, await site.token("approver", "late")).post(
        `/actions/${id}/undo`,
      );
      expect([late.status, await crm.price("L-204")]).toEqual([410, 400_000]);
      await agent.close();
    },
  );
});

test("a waiting card follows its companion, and the delete that was approved can be undone", async ({
  page,
  site,
  signInAs,
}) => {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "countersign-work-")));
  mkdirSync(join(cwd, "leases"));
  writeFileSync(join(cwd, "leases/a.txt"), "a");
  const home = hermesHome(site);
  await home.start(["--workspace", cwd]);
  await signInAs("approver");
  const agent = await home.agent();
  const removal = shell("rm -r leases", { cwd });
  const { id } = await agent.propose(removal);
  await expect(card(page, "leases")).toContainText("Can be undone for 15 minutes");

  await home.stop();
  await expect(card(page, "leases")).toContainText("Cannot be undone", { timeout: 30_000 });
  await home.start(["--workspace", cwd]);
  await expect(card(page, "leases")).toContainText("Can be undone for 15 minutes", { timeout: 30_000 });

  await button(card(page, "leases"), "Approve").click();
  await expect.poll(async () => (await agent.post(`/actions/${id}/claim`, removal)).status).toBe(200);
  rmSync(join(cwd, "leases"), { recursive: true });
  await agent.post(`/actions/${id}/outcome`, { status: "ok" });
  await undo(page, "leases");
  expect(readFileSync(join(cwd, "leases/a.txt"), "utf8")).toBe("a");
  await home.remove();
  rmSync(cwd, { recursive: true });
});

test.describe("at a desk", () => {
  test.use(DESKTOP);
  const SKILL = "skills/sales/fees/SKILL.md";

  test("files come back by action and by session, and an older skill is restored and that undone", async ({
    page,
    site,
    signInAs,
  }) => {
    const cwd = realpathSync(mkdtempSync(join(tmpdir(), "countersign-work-")));
    const home = hermesHome(site);
    home.write(SKILL, skillText("fees", "Our fee is 2%.\n"));
    await home.start(["--workspace", cwd]);
    await signInAs("security");
    const agent = await home.agent();
    const notes = join(cwd, "notes.txt");
    mkdirSync(join(cwd, "leases"));
    for (const name of ["a.txt", "b.txt"]) writeFileSync(join(cwd, "leases", name), name);
    writeFileSync(notes, "first\n");

    const removal = shell("rm -r leases", { cwd, session: "s1" });
    const { id } = await agent.propose(removal);
    await agent.propose(shell("rm -r leases && git push origin main", { cwd }));
    await expect(card(page, "git push")).toContainText("Can be partly undone");
    await expectUsable(page, "undo-labels");
    await button(card(page, "(2 files)"), "Approve").click();
    await expect.poll(async () => (await agent.post(`/actions/${id}/claim`, removal)).status).toBe(200);
    rmSync(join(cwd, "leases"), { recursive: true });
    await agent.post(`/actions/${id}/outcome`, { status: "ok" });
    await page.goto(`/actions/${id}`);
    await button(page, "Compare with now").click();
    await expect(page.getByText("Nothing has changed since")).toBeVisible();
    await expectUsable(page, "undo-action");
    await undo(page, "(2 files)");
    expect(readFileSync(join(cwd, "leases/b.txt"), "utf8")).toBe("b.txt");

    for (const [path, content] of [
      [notes, "second\n"],
      [notes, "third\n"],
      [join(cwd, "new.txt"), "new\n"],
    ] as const) {
      const write = await agent.propose(tool("write_file", { path, content }, { cwd, session: "s1" }));
      writeFileSync(path, content);
      await agent.post(`/actions/${write.id}/outcome`, { status: "ok" });
    }
    await page.getByRole("link", { name: "s1" }).click();
    await button(page, "Undo this session’s changes").click();
    await expectUsable(page, "undo-session");
    await button(page, "Undo 3 changes").click();
    await expect(page.getByRole("dialog")).toContainText("Undone.");
    expect([readFileSync(notes, "utf8"), existsSync(join(cwd, "new.txt"))]).toEqual(["first\n", false]);

    home.write(SKILL, skillText("fees", "Our fee is 9%.\n"));
    await page.goto("/staged/versions");
    await page.getByText(SKILL).click();
    await button(page, "Go back to before it").click();
    await expect(page.getByRole("dialog")).toContainText("Sessions that are running keep the text");
    await expectUsable(page, "undo-restore");
    await button(page, "Restore").click();
    await expect(card(page, "Restore skills")).toContainText("The host wrote it");
    expect(home.read(SKILL)).toContain("2%");
    await undo(page, "Restore skills");
    expect(home.read(SKILL)).toContain("9%");

    await home.remove();
    rmSync(cwd, { recursive: true });
  });
});
