import { randomBytes, scryptSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test as base, expect, type BrowserContext, type Locator, type Page } from "@playwright/test";
import type Axe from "axe-core";
import type { Role } from "@/lib/core/people/roles";
import { apiClient, type ApiClient } from "@/test/api";
import { startConsole, type TestConsole, type TestConsoleOptions } from "@/test/console";
import { createTestDatabase, query } from "@/test/postgres";
import { SharedConsole } from "./shared-console";

export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PASSWORD = "correct horse battery";

declare const axe: typeof Axe;

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

interface Fixtures {
  /** For a test that stops its console, or starts it with these options. The others share their worker's. */
  ownConsole: TestConsoleOptions | undefined;
  running: { site: TestConsole; databaseUrl: string };
  /** A real console, as it is when it has just been set up. */
  site: TestConsole;
  /** A demo ignores it. */
  databaseUrl: string;
  agent: ApiClient;
  /** Signs in a new `ROLE@example.com` with `PASSWORD`, and opens their Inbox, or the path or on the page given. */
  signInAs: (role: Role, where?: Page | string) => Promise<void>;
}

/** A stored hash names its own cost. */
function cheapHash(password: string): string {
  const salt = randomBytes(16);
  const hash = scryptSync(password, salt, 32, { N: 16, r: 1, p: 1 });
  return `scrypt$16$1$1$${salt.toString("base64url")}$${hash.toString("base64url")}`;
}

/** By the event, since Chromium logs nothing for a violation that the page catches. */
async function watchPolicy(context: BrowserContext, violations: string[]) {
  const mark = "Policy violation:";
  context.on("console", (message) => message.text().startsWith(mark) && violations.push(message.text()));
  await context.addInitScript((mark) => {
    addEventListener("securitypolicyviolation", (event) =>
      console.error(mark, event.effectiveDirective, event.blockedURI, event.sourceFile, location.pathname),
    );
  }, mark);
  return context;
}

export const test = base.extend<Fixtures, { sharedConsole: SharedConsole }>({
  sharedConsole: [
    async ({ playwright: _ }, use) => {
      const shared = new SharedConsole();
      await use(shared);
      await shared.stop();
    },
    { scope: "worker" },
  ],
  ownConsole: [undefined, { option: true }],
  async running({ ownConsole, sharedConsole }, use) {
    if (!ownConsole) return use(await sharedConsole.afresh());
    const databaseUrl = await createTestDatabase();
    const site = await startConsole({ databaseUrl, ...ownConsole });
    await use({ site, databaseUrl });
    await site.stop();
  },
  site: ({ running }, use) => use(running.site),
  databaseUrl: ({ running }, use) => use(running.databaseUrl),
  baseURL: ({ site }, use) => use(site.url),
  async context({ context, browser }, use) {
    const violations: string[] = [];
    await watchPolicy(context, violations);
    // A test may open more contexts, for a second person.
    const newContext = browser.newContext.bind(browser);
    browser.newContext = async (options) => watchPolicy(await newContext(options), violations);
    await use(context);
    browser.newContext = newContext;
    expect(violations, "violations of the content security policy").toEqual([]);
  },
  async page({ page }, use) {
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    await use(page);
    expect(errors).toEqual([]);
  },
  agent: async ({ site }, use) => use(apiClient(site.url, await site.token("agent", "sales-agent"))),
  // Without the forms and with a cheap hash, which saves two seconds. The tests of accounts use the real ones.
  signInAs: ({ site, databaseUrl, page: firstPage }, use) =>
    use(async (role, where = "/") => {
      const [page, path] = typeof where === "string" ? [firstPage, where] : [where, "/"];
      const login = `${role}@example.com`;
      await site.token(role, login);
      await query(databaseUrl, `UPDATE "Person" SET "passwordHash" = $1 WHERE login = $2`, [
        cheapHash(PASSWORD),
        login,
      ]);
      const { csrfToken } = await (await page.request.get(`${site.url}/api/auth/csrf`)).json();
      await page.request.post(`${site.url}/api/auth/callback/password`, {
        headers: { origin: site.url },
        form: { login, password: PASSWORD, csrfToken, json: "true" },
      });
      await page.goto(site.url + path);
      if (path === "/") await expect(page.getByRole("heading", { name: "Inbox" })).toBeVisible();
    }),
});

/** For a test that kills or restarts its console. */
export const testAlone = test.extend({ ownConsole: {} });

export function button(within: Page | Locator, name: string | RegExp) {
  return within.getByRole("button", { name, exact: true });
}

export function card(page: Page, text: string) {
  return page.getByRole("article").filter({ hasText: text });
}

export async function signInWithPassword(page: Page, login: string, password = PASSWORD) {
  await page.getByLabel("Email").fill(login);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

/** Axe is loaded once for a document, and only its findings leave the page: both cost more than the check. */
async function axeViolations(page: Page, runOnly: string[]) {
  if (await page.evaluate(() => typeof axe === "undefined")) await page.evaluate(AXE);
  return page.evaluate(async (runOnly) => {
    const { violations } = await axe.run({ runOnly, resultTypes: ["violations"] });
    return violations.map(
      ({ id, nodes }) => `${id}: ${nodes.map(({ html, failureSummary }) => `${html} ${failureSummary}`)}`,
    );
  }, runOnly);
}

/** Passes axe and needs no sideways scrolling, light and dark. With SCREENSHOTS set to a folder, saves each look there. */
export async function expectUsable(page: Page, name: string) {
  const { width } = page.viewportSize()!;
  const sheet = page.getByRole("dialog");
  const inSheet = (await sheet.count()) > 0;
  if (inSheet) await expect(sheet.locator("fieldset").first()).not.toHaveAttribute("disabled");
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => document.getAnimations().forEach((animation) => animation.cancel()));
    if (process.env.SCREENSHOTS) {
      await page.screenshot({
        path: `${process.env.SCREENSHOTS}/${name}-${width}-${colorScheme}.png`,
        fullPage: !inSheet,
      });
    }
    // Only colours differ in the dark.
    expect(await axeViolations(page, colorScheme === "dark" ? COLOUR_RULES : WCAG_AA), name).toEqual([]);
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBeLessThanOrEqual(width);
}

export { expect };
