import type { Page } from "@playwright/test";
import { shell } from "@/test/calls";
import { startProvider } from "@/test/stand-ins/oidc-provider";
import { test as base, button, DESKTOP, expect, expectUsable, PHONE } from "./support/fixtures";

const LABEL = "Sign in with Example";
const groups = { broker: ["Brokers"], visitor: ["guests"], kit: ["Brokers"], guest: ["Brokers"] };
const entra = { kit: {}, guest: { email: "kit@example.com", xms_edov: false } };

const test = base.extend<{ provider: Awaited<ReturnType<typeof startProvider>> }>({
  async provider({ playwright: _ }, use) {
    const provider = await startProvider(groups, entra);
    await use(provider);
    provider.stop();
  },
  ownConsole: ({ provider }, use) =>
    use({
      env: { ...provider.env, COUNTERSIGN_OIDC_LABEL: LABEL, COUNTERSIGN_OIDC_APPROVER_GROUPS: "brokers" },
    }),
  site({ site, provider }, use) {
    provider.admit(site.url);
    return use(site);
  },
});
test.use(PHONE);

async function signOn(page: Page, account: string) {
  await page.context().clearCookies({ name: /^_session/ });
  await button(page, LABEL).click();
  await page.getByLabel("Account").fill(account);
  await button(page, "Continue").click();
}

test("a broker signs on from a link, and is shut out after leaving the group", async ({
  page,
  context,
  agent,
  provider,
  signInAs,
}) => {
  const trouble = page.getByRole("main").getByRole("alert");
  const { id } = await agent.propose(shell("rm -r build"));
  await page.goto(`/actions/${id}`);

  const leaving = page.waitForRequest((request) => request.url().includes("response_type=code"));
  await signOn(page, "");
  const asked = [...new URL((await leaving).url()).searchParams.keys()];
  expect(asked).toEqual(expect.arrayContaining(["code_challenge", "state", "nonce"]));
  await expect(trouble).toContainText("did not finish");

  await signOn(page, "visitor");
  await expect(trouble).toContainText("none of your groups has a role");
  await expectUsable(page, "sign-on-refused");

  await signOn(page, "broker");
  await expect(page).toHaveURL(`/actions/${id}`);
  await expect(button(page, /^Approve/)).toBeVisible();

  const signedOn = await context.cookies();
  await page.goto("/settings");
  await expect(button(page, "Change password")).toBeDisabled();
  await button(page, "Sign out").click();
  await expect(page).toHaveURL("/sign-in");
  await context.addCookies(signedOn);
  expect((await page.request.get("/api/ui/status")).status()).toBe(401);
  await signOn(page, "broker");
  await expect(page).toHaveURL("/");

  // An open page reloads itself when its session goes, which would cut the next navigation short.
  await page.goto("about:blank");
  const session = await context.cookies();
  await context.clearCookies();
  groups.broker = [];
  await page.goto("/sign-in");
  await signOn(page, "broker");
  await expect(trouble).toContainText("none of your groups has a role");
  await context.addCookies(session);
  await page.setViewportSize(DESKTOP.viewport);
  await page.goto("/settings");
  await expect(page).toHaveURL(/sign-in/);

  provider.stop();
  await button(page, LABEL).click();
  await expect(trouble).toContainText("cannot be reached");
  await expectUsable(page, "sign-on-down");

  await signInAs("admin", "/settings");
  await expect(
    page.getByRole("listitem").filter({ hasText: "broker@example.com · single sign-on" }),
  ).toContainText("Deactivated");
  await expect(page.getByText("visitor@example.com")).toHaveCount(0);
});

test("an Entra user gets their local account once the provider vouches for their email", async ({
  page,
  context,
  site,
  signInAs,
}) => {
  await site.token("approver", "kit@example.com");
  async function signOnAfresh(account: string) {
    await page.goto("/sign-in");
    await signOn(page, account);
    await expect(page).toHaveURL("/");
    await page.goto("about:blank");
    await context.clearCookies();
  }
  await signOnAfresh("guest");
  await signOnAfresh("kit");
  entra.kit = { xms_edov: true };
  await signOnAfresh("kit");

  await signInAs("admin", "/settings");
  const person = (text: string | RegExp) => page.getByRole("listitem").filter({ hasText: text });
  await expect(person("kit@example.com · single sign-on")).toContainText("The kit");
  await expect(person(/The kit.*sso-/)).toContainText("Deactivated");
  await expect(person(/The guest.*sso-/)).not.toContainText("Deactivated");
});
