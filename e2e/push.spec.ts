import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@/test/api";
import { shell } from "@/test/calls";
import { startPushService, type PushService } from "@/test/stand-ins/push-service";
import { test as base, button, DESKTOP, expect, expectUsable, PHONE } from "./support/fixtures";

const test = base.extend<{ service: PushService }>({
  async service({ playwright: _ }, use) {
    const service = await startPushService();
    await use(service);
    service.stop();
  },
  ownConsole: ({ service }, use) => use({ env: { COUNTERSIGN_PUSH_ORIGINS: service.origin } }),
  // Chromium installs nothing from a private window, which is what Playwright's usual context is.
  async context({ playwright, baseURL, service }, use) {
    const profile = mkdtempSync(join(tmpdir(), "countersign-profile-"));
    const options = {
      ...PHONE,
      baseURL,
      // The headless shell shows no notifications.
      channel: "chromium",
      executablePath: process.env.CHROMIUM_PATH || undefined,
      permissions: ["notifications"],
    };
    const context = await playwright.chromium.launchPersistentContext(profile, options);
    await context.exposeFunction("subscribeAtStandIn", service.subscribe);
    await context.addInitScript(replacePushManager);
    await use(context);
    await context.close();
    rmSync(profile, { recursive: true, force: true });
  },
});

declare const subscribeAtStandIn: (serverKey: unknown) => Promise<object>;

/** The real one would call the browser maker's push service. */
function replacePushManager() {
  if (!("PushManager" in window)) return;
  const getSubscription = async () => {
    const saved = JSON.parse(localStorage.getItem("subscription") ?? "null");
    return saved && { ...saved, toJSON: () => saved, unsubscribe: async () => localStorage.clear() };
  };
  Object.assign(PushManager.prototype, {
    getSubscription,
    async subscribe({ applicationServerKey }: PushSubscriptionOptionsInit) {
      localStorage.setItem("subscription", JSON.stringify(await subscribeAtStandIn(applicationServerKey)));
      return getSubscription();
    },
  });
}

test("a push reaches the service worker, and its link opens the card", async ({
  page,
  context,
  site,
  agent,
  service,
  signInAs,
}) => {
  const row = (text: string) => page.getByRole("listitem").filter({ hasText: text });
  const hold = (command: string) => agent.propose(shell(command));
  await signInAs("admin", "/settings");
  const devtools = await context.newCDPSession(page);
  expect(await devtools.send("Page.getInstallabilityErrors")).toEqual({ installabilityErrors: [] });
  let registrationId = "";
  devtools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations }) => {
    registrationId =
      registrations.find(({ scopeURL }) => scopeURL.startsWith(site.url))?.registrationId ?? registrationId;
  });
  await devtools.send("ServiceWorker.enable");

  await button(row("Push to this browser"), "Turn on").click();
  await button(page, /^Test /).click();
  await expect(row("Push: ")).toContainText("The service took the test");
  await page.reload();
  await expect(button(page, "Turn off")).toBeVisible();

  const [worker] = context.serviceWorkers();
  const deliver = (notice: object) =>
    devtools.send("ServiceWorker.deliverPushMessage", {
      origin: site.url,
      registrationId,
      data: JSON.stringify(notice),
    });
  const shown = () =>
    worker.evaluate(
      `registration.getNotifications().then((all) => all.map(({ title, body, silent, data }) => ({ title, body, silent, ...data })))`,
    );
  // Chromium forgets a notification that is listed while it is still being put up. Its tag makes a repeat harmless.
  const expectShown = (notice: object, expected: object) =>
    expect(async () => {
      await deliver(notice);
      await page.waitForTimeout(500);
      expect(await shown()).toMatchObject([expected]);
    }).toPass({ timeout: 30_000 });
  const { id, headline } = await hold("rm -r build");
  await expect.poll(() => service.received.length).toBe(2);
  const { notice } = service.received[1];
  await expectShown(notice, { title: headline, body: notice.body, url: `${site.url}/actions/${id}` });

  await worker.evaluate(
    `registration.getNotifications().then(([notification]) => dispatchEvent(new NotificationEvent("notificationclick", { notification })))`,
  );
  await expect(page).toHaveURL(`/actions/${id}`);
  await expect(page.getByText("Push: sent")).toBeVisible();
  await expect(page.getByTitle("The fingerprint of your")).toContainText(
    /Fingerprint (.+)/.exec(notice.body)![1],
  );

  await expectShown(notice, { title: headline });
  await apiClient(site.url, await site.token("approver", "broker")).decide(id, "approve");
  await expect.poll(() => service.received.length).toBe(3);
  await expectShown(
    { ...service.received[2].notice, url: `${service.origin}/elsewhere` },
    { body: expect.stringContaining("Approved by broker"), silent: true, url: `${site.url}/elsewhere` },
  );

  service.fault = { status: 503 };
  await page.goto(`/actions/${(await hold("rm -r cache")).id}`);
  await expect(page.getByText("Push: failing. The push service answered HTTP 503.")).toBeVisible();
  await page.goto("/settings");
  await expect(row("Push: ")).toContainText("Failing");
  await button(page, "Check it").click();
  await expect(page.getByText("It leads to this console")).toBeVisible();
  // The click scrolled the page, which can leave a button half under the fixed bars.
  await page.evaluate(() => scrollTo(0, 0));
  await expectUsable(page, "settings-push");
  await page.setViewportSize(DESKTOP.viewport);
  await expectUsable(page, "settings-push");

  await button(page, "Sign out").click();
  await expect(page).toHaveURL(/sign-in/);
  expect(await shown()).toEqual([]);
  await context.clearPermissions();
  await context.grantPermissions([]);
  await signInAs("admin", "/settings");
  await expect(row("Push to this browser")).toContainText("Notifications are blocked");
  await expect(row("Push: ")).toHaveCount(0);

  await site.kill("SIGTERM");
  await page.reload();
  await expect(page.getByRole("heading", { name: "Cannot reach the console" })).toBeVisible();
  expect(await page.evaluate(() => caches.keys())).toEqual([]);
});
