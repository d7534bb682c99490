import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "@/cli/package-root";
import { hermesHome } from "@/test/hermes-home";
import { query } from "@/test/postgres";
import { call } from "./gate/client";
import { caughtUp, withSites, type Site } from "./gate/site";
import { judge, printTable, type Benchmark, type Target } from "./measure";

/** Real text that does not repeat, since what is stored is compressed and its words are indexed. */
function textsOf(folder: string, ending: string, bytes: number): string[] {
  const all = readdirSync(join(packageRoot, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending) && !name.includes("generated"))
    .sort()
    .map((name) => readFileSync(join(packageRoot, folder, name), "utf8"))
    .join("\n");
  return Array.from({ length: Math.floor(all.length / bytes) }, (_, index) =>
    all.slice(index * bytes, (index + 1) * bytes).toWellFormed(),
  );
}

interface Load {
  name: string;
  calls: number;
  atMostKb: number;
  isFrozen?: boolean;
  /** A companion covers it. This does in its folder what the call would. */
  run?(index: number, cwd: string): void;
  make(index: number): { tool: string; args: object; result?: string };
}

function loads(): Load[] {
  const [results, code, prose] = [
    textsOf("lib", ".ts", 1000),
    textsOf("lib", ".ts", 20_000),
    textsOf("docs", ".md", 20_000),
  ];
  const small = textsOf("lib", ".ts", 4000);
  const edited = (index: number): string => `${small[index >> 1]}${"// Edited\n".repeat(index % 2)}`;
  const [large] = textsOf("lib", ".ts", 1_000_000);
  const write = (name: string, content: string | undefined): ReturnType<Load["make"]> => ({
    tool: "write_file",
    args: { path: `/srv/site/src/${name}`, content },
    result: `{"bytes_written": ${content?.length}}`,
  });
  return [
    {
      name: "A command with a 1 KB result",
      calls: 1000,
      atMostKb: 5,
      make: (index) => ({
        tool: "terminal",
        args: { command: `npm test -- src/part-${index}.test.ts` },
        result: results[index % results.length],
      }),
    },
    {
      name: "A 20 KB write of code",
      calls: code.length,
      atMostKb: 15,
      make: (index) => write(`part-${index}.ts`, code[index]),
    },
    {
      name: "A 20 KB write of prose",
      calls: 300,
      atMostKb: 15,
      make: (index) => write(`page-${index}.md`, prose[index % prose.length]),
    },
    {
      name: "A covered script that changes nothing, with a 1 KB result",
      calls: 300,
      atMostKb: 5.5,
      run: () => undefined,
      make: (index) => ({
        tool: "terminal",
        args: { command: `sh check.sh ${index}` },
        result: results[index],
      }),
    },
    {
      name: "A covered 4 KB write, every other one over the last",
      calls: 300,
      atMostKb: 10,
      run: (index, cwd) => writeFileSync(join(cwd, `part-${index >> 1}.ts`), edited(index)),
      make: (index) => ({
        tool: "write_file",
        args: { path: `part-${index >> 1}.ts`, content: edited(index) },
        result: "{}",
      }),
    },
    {
      name: "A 1 MB write, blocked by a freeze",
      calls: 30,
      atMostKb: 50,
      isFrozen: true,
      make: (index) => write(`bundle-${index}.js`, large),
    },
  ];
}

/** Bytes by table, with indexes and out-of-line values. */
async function sizes(site: Site): Promise<Map<string, number>> {
  await caughtUp(site);
  // As it is once the undo windows have closed.
  await query(site.databaseUrl, `UPDATE "Action" SET "sealedUndo" = NULL WHERE "sealedUndo" IS NOT NULL`);
  await query(site.databaseUrl, "VACUUM FULL");
  const rows = await query(
    site.databaseUrl,
    `SELECT relname, pg_total_relation_size(oid) AS bytes FROM pg_class
     WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace`,
  );
  return new Map(rows.map(({ relname, bytes }) => [relname, Number(bytes)]));
}

async function sendCovered(site: Site, load: Load): Promise<void> {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "countersign-work-")));
  const home = hermesHome(site.replicas[0]!);
  try {
    await home.start(["--workspace", cwd]);
    const agent = await home.agent();
    const session = randomUUID();
    for (let index = 0; index < load.calls; index++) {
      const { result, ...made } = load.make(index);
      const { id, undo } = await agent.propose({ ...made, cwd, session, callId: `call_${randomUUID()}` });
      if (!undo || undo.extent === "none") throw new Error(`${load.name} was not covered. ${undo?.why}`);
      load.run!(index, cwd);
      await agent.post(`/actions/${id}/outcome`, { status: "ok", result });
    }
  } finally {
    await home.remove();
    rmSync(cwd, { recursive: true });
  }
}

async function send(site: Site, load: Load): Promise<void> {
  if (load.run) return sendCovered(site, load);
  const [token] = site.agents;
  if (load.isFrozen) await site.replicas[0]!.operator().request("POST", "/freeze", {});
  const session = randomUUID();
  for (let index = 0; index < load.calls; index++) {
    const { result, ...made } = load.make(index);
    const place = {
      cwd: "/srv/site",
      home: "/home/agent",
      agentHome: "/home/agent/.hermes",
      backend: "local",
    };
    const body = { ...made, ...place, session, callId: `call_${randomUUID()}`, context: "interactive" };
    const actions = `${site.agentApi}/actions`;
    const { id, state } = await call<{ id: string; state: string }>(actions, {
      token,
      body,
      key: randomUUID(),
    });
    if (state !== (load.isFrozen ? "blocked" : "released")) throw new Error(`${load.name} was ${state}.`);
    if (!load.isFrozen) await call(`${actions}/${id}/outcome`, { token, body: { status: "ok", result } });
  }
}

const TABLES = ["Action", "AuditEvent", "AuditContent", "ActionIndex"];

export const storage: Benchmark = {
  name: "storage",
  run: () =>
    withSites(async (open) => {
      const site = await open(1);
      const rows = [["KB a call", ...TABLES, "Others"]];
      const targets: Target[] = [];
      let before = await sizes(site);
      for (const load of loads()) {
        await send(site, load);
        const after = await sizes(site);
        const grown = (tables: string[]): number =>
          tables.reduce((sum, table) => sum + after.get(table)! - before.get(table)!, 0) / load.calls / 1000;
        const others = [...after.keys()].filter((table) => !TABLES.includes(table));
        rows.push([
          load.name,
          ...[...TABLES.map((table) => [table]), others].map((each) => grown(each).toFixed(1)),
        ]);
        targets.push({ name: `${load.name}, KB`, value: grown([...after.keys()]), atMost: load.atMostKb });
        before = after;
      }
      printTable(rows);
      return judge(targets);
    }),
};
