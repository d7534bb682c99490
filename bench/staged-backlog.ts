import { setTimeout as sleep } from "node:timers/promises";
import type { StagedList } from "@/lib/features/staged/list";
import { startConsole } from "@/test/console";
import { hermesHome, skillText } from "@/test/hermes-home";
import { type Benchmark, median, printTable } from "./measure";

/** A full page of the list, and five pages. */
const SIZES = [200, 1000];
const TARGET_RATIO = 2;
const DEMO_RECORDS = 4;
const ROUNDS = 30;
const LONGEST_WAIT_MS = 180_000;

interface Backlog {
  secondsToList: number;
  pages: Record<string, () => Promise<unknown>>;
  stop: () => Promise<void>;
}

async function demoSession(url: string): Promise<string> {
  const cookies = (response: Response): string =>
    response.headers
      .getSetCookie()
      .map((cookie) => cookie.split(";")[0])
      .join("; ");
  const csrf = await fetch(`${url}/api/auth/csrf`);
  const body = new URLSearchParams({
    ...((await csrf.json()) as Record<string, string>),
    role: "security",
    json: "true",
  });
  return cookies(
    await fetch(`${url}/api/auth/callback/demo`, {
      method: "POST",
      body,
      headers: { cookie: cookies(csrf) },
    }),
  );
}

async function consoleWithBacklog(size: number): Promise<Backlog> {
  const site = await startConsole({ demo: true });
  const home = hermesHome(site);
  const stop = async (): Promise<void> => void (await home.remove().then(site.stop));
  const headers = { cookie: await demoSession(site.url) };
  const read = async (path: string): Promise<string> => (await fetch(site.url + path, { headers })).text();
  for (let index = 0; index < size; index++) {
    const name = `skill-${index % 100}`;
    if (index < 100)
      home.write(
        `skills/${name}/SKILL.md`,
        skillText(name, Array.from({ length: 60 }, (_, step) => `Step ${step}: check it.\n`).join("")),
      );
    if (index % 3 === 0) home.stage("memory", { action: "add", target: "memory", content: `Note ${index}.` });
    else
      home.stage("skills", {
        action: "patch",
        name,
        old_string: `Step ${index % 60}: check`,
        new_string: "Then ask",
      });
  }

  const listed = async (): Promise<StagedList> => JSON.parse(await read("/api/ui/staged")) as StagedList;
  const started = performance.now();
  await home.start();
  while (performance.now() - started < LONGEST_WAIT_MS) {
    const { counts, groups } = await listed();
    if (counts.waiting === size + DEMO_RECORDS) {
      const pages = {
        "The list": () => read("/staged"),
        "One write's page": () => read(`/staged/${groups[0]!.rows[0]!.id}`),
      };
      return { secondsToList: (performance.now() - started) / 1000, pages, stop };
    }
    await sleep(250);
  }
  await stop();
  throw new Error(`The companion did not report ${size} records in time.`);
}

export const stagedBacklog: Benchmark = {
  name: "staged-backlog",
  async run() {
    const backlogs: Backlog[] = [];
    try {
      for (const size of SIZES) backlogs.push(await consoleWithBacklog(size));
      const rows = [
        ["", ...SIZES.map((size) => `${size} records`), `Ratio (target: at most ${TARGET_RATIO})`],
      ];
      let met = true;
      for (const page of Object.keys(backlogs[0]!.pages)) {
        const times = backlogs.map((): number[] => []);
        for (let round = 0; round < ROUNDS; round++) {
          for (const [index, { pages }] of backlogs.entries()) {
            const started = performance.now();
            await pages[page]!();
            times[index]!.push(performance.now() - started);
          }
        }
        const [few = NaN, many = NaN] = times.map(median);
        rows.push([
          `${page}, median`,
          `${few.toFixed(0)} ms`,
          `${many.toFixed(0)} ms`,
          (many / few).toFixed(2),
        ]);
        met &&= many / few <= TARGET_RATIO;
      }
      printTable([
        ...rows,
        [
          "From starting the companion to all listed",
          ...backlogs.map(({ secondsToList }) => `${secondsToList.toFixed(1)} s`),
        ],
      ]);
      return met;
    } finally {
      for (const { stop } of backlogs) await stop();
    }
  },
};
