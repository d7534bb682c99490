import { hash, randomBytes } from "node:crypto";
import { encode } from "next-auth/jwt";
import { sessionSecret } from "@/lib/features/people/sessions";
import { newSecret } from "@/lib/services/auth/tokens";
import { startConsole, type TestConsole } from "@/test/console";
import { createTestDatabase, query, startTestPostgres } from "@/test/postgres";
import { caughtUp } from "./gate/site";
import { historyRows } from "./history-rows";
import { type Benchmark, median, printTable } from "./measure";

const SIZES = [10_000, 1_000_000];
const TARGET_RATIO = 2;
const WARM_UP = 2;
const ROUNDS = 11;

const daysAgo = (days: number): string => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

const FILTERS = {
  "No filter": "",
  "A month, two months back": `?from=${daysAgo(75)}&to=${daysAgo(45)}`,
  "Common agent": "?agent=agent-1",
  "Rare agent": "?agent=agent-rare",
  "One session": "?session=session-7",
  "Common tool": "?tool=terminal",
  "Rare tool": "?tool=rare_tool",
  "Common outcome": "?outcome=failed",
  "Rare outcome": "?outcome=undone",
  "Common person": "?person=person-common",
  "Rare person": "?person=person-rare",
  "Rare decider": "?decider=model",
  "Agent, tool, outcome and date": `?agent=agent-1&tool=terminal&outcome=settled&to=${daysAgo(20)}`,
  "Two common values that never meet": "?agent=agent-1&tool=patch",
  "Three common values that seldom meet": "?tool=patch&person=person-common&outcome=failed",
  "Search, one action in 5": "?q=git",
  "Search, one action in 97": "?q=folder13",
  "Search, rare word": "?q=shred",
  "Search, no match": "?q=git+nowhere",
  "Search and agent": "?q=git&agent=agent-rare",
  "Events of a rare type": "/events?type=action.undone",
};

async function filledDatabase(events: number): Promise<string> {
  const url = await createTestDatabase();
  await query(url, historyRows(events));
  await query(url, "VACUUM ANALYZE");
  return url;
}

/** An auditor's cookie, made as the console makes it. */
async function signedIn(databaseUrl: string): Promise<string> {
  const secret = sessionSecret();
  const [{ id }] = await query(databaseUrl, `SELECT id FROM "Person" LIMIT 1`);
  const made = newSecret("");
  await query(
    databaseUrl,
    `INSERT INTO "Session" VALUES (gen_random_uuid(), '${made.hash}', '${id}', 0, now() + interval '1 day')`,
  );
  const session = await encode({ token: { claims: { id, secret: made.secret } }, secret });
  return `countersign.${hash("sha256", secret).slice(0, 8)}.session=${session}`;
}

async function timePage(url: string, cookie: string): Promise<number> {
  const started = performance.now();
  const page = await (await fetch(url, { headers: { cookie }, redirect: "error" })).text();
  if (!/aria-label="(Actions|Events)"|Nothing matches/.test(page)) throw new Error(`${url} shows no list.`);
  return performance.now() - started;
}

export const historyPage: Benchmark = {
  name: "history-page",
  async run() {
    const secret = randomBytes(32).toString("hex");
    process.env.COUNTERSIGN_SECRET = secret;
    const stopPostgres = await startTestPostgres();
    const consoles: { site: TestConsole; cookie: string; databaseUrl: string }[] = [];
    try {
      for (const databaseUrl of await Promise.all(SIZES.map(filledDatabase))) {
        const cookie = await signedIn(databaseUrl);
        consoles.push({ site: await startConsole({ databaseUrl, secret }), cookie, databaseUrl });
      }
      // The larger console would otherwise be timed while it seals its million events.
      for (const { databaseUrl } of consoles) await caughtUp({ databaseUrl });
      const rows = [
        [
          "Median of the whole page",
          ...SIZES.map((size) => `${size.toLocaleString("en")} events`),
          `Ratio (at most ${TARGET_RATIO})`,
        ],
      ];
      let met = true;
      for (const [name, filter] of Object.entries(FILTERS)) {
        const times = consoles.map((): number[] => []);
        for (let round = 0; round < WARM_UP + ROUNDS; round++) {
          for (const [index, { site, cookie }] of consoles.entries())
            times[index]!.push(await timePage(`${site.url}/history${filter}`, cookie));
        }
        const [few = NaN, many = NaN] = times.map((each) => median(each.slice(WARM_UP)));
        rows.push([name, `${few.toFixed(0)} ms`, `${many.toFixed(0)} ms`, (many / few).toFixed(2)]);
        met &&= many / few <= TARGET_RATIO;
      }
      printTable(rows);
      return met;
    } finally {
      for (const { site } of consoles) await site.stop();
      await stopPostgres();
      delete process.env.COUNTERSIGN_SECRET;
    }
  },
};
