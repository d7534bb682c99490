import { apiClient } from "@/test/api";
import { startBrokerage, type Brokerage } from "@/test/brokerage";
import { tool } from "@/test/calls";
import { button, DESKTOP, expect, expectUsable, PHONE, test } from "./support/fixtures";

const brokerage = test.extend<{ crm: Brokerage }>({
  async crm({ playwright: _ }, use) {
    const crm = await startBrokerage();
    await use(crm);
    await crm.stop();
  },
  ownConsole: ({ crm: { policy, connectors } }, use) => use({ policy, connectors }),
});

brokerage(
  "a receipt keeps what was promised apart from what happened",
  async ({ page, site, crm, signInAs }) => {
    const agent = apiClient(site.url, await site.token("agent", "sales-agent"));
    await signInAs("approver");
    const cut = tool("mcp__crm__set_price", { listing: "L-204", price: 430_000 });
    let id = "";
    // On a busy machine, the first read of the record can take longer than a connector is given.
    await expect(async () => {
      const action = await agent.propose(cut);
      id = action.id;
      expect(action.undo).toEqual({ extent: "full" });
    }).toPass({ timeout: 60_000 });
    await page.goto(`/actions/${id}`);
    await button(page, "Approve").click();
    await expect.poll(() => agent.state(id)).toBe("approved");
    await agent.post(`/actions/${id}/claim`, cut);
    await crm.stop();
    await agent.post(`/actions/${id}/outcome`, { status: "ok" });

    await expect(page.getByText("Afterwards, it had no undo.")).toBeVisible();
    await expect(page.getByRole("article")).toContainText(
      "Approvers were told: Can be undone for 15 minutes",
    );
    await expect(page.getByRole("article")).not.toContainText("No undo");
    for (const { viewport } of [PHONE, DESKTOP]) {
      await page.setViewportSize(viewport);
      await expectUsable(page, "receipt-undo-lost");
    }
  },
);
