import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { DART_SKIPPED, findDart } from "@/scripts/test/dart.js";
import { apiClient } from "./api";
import { mcpClient, startBrokerage } from "./brokerage";
import { startConsole } from "./console";
import { createTestDatabase } from "./postgres";

const NO_ANALYSER =
  "dart analyze was skipped: it cannot start, as this SDK has no `version` file. conda-forge's build lacks it; name a complete SDK in DART_PATH.";

const sdk = findDart();
if (!sdk) console.warn(DART_SKIPPED);

describe.skipIf(!sdk)("the Dart package", () => {
  let home: string;

  /** Runs in a copy with a home of its own, so that the SDK writes nothing in the checkout or the user's settings. */
  async function dart(args: string[], onLine?: (line: string) => void) {
    const env = { ...process.env, HOME: home, PUB_CACHE: join(home, "pub"), CI: "true" };
    const child = spawn(sdk!, ["--suppress-analytics", ...args], {
      cwd: join(home, "package"),
      env,
      timeout: 100_000,
    });
    const lines: string[] = [];
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        lines.push(line);
        onLine?.(line);
      });
    }
    const [code] = await once(child, "close");
    expect(code, lines.join("\n")).toBe(0);
    return lines.filter((line) => line.startsWith("ok: "));
  }

  beforeAll(async () => {
    home = mkdtempSync(join(tmpdir(), "countersign-dart-"));
    cpSync(join(import.meta.dirname, "../integrations/dart"), join(home, "package"), { recursive: true });
    await dart(["pub", "get", "--offline"]);
  });
  afterAll(() => rmSync(home, { recursive: true, force: true }));

  it("is formatted", async () => {
    await dart(["format", "--output=none", "--set-exit-if-changed", "."]);
  });

  it("passes the analyser", async ({ skip }) => {
    await dart(["analyze", "--fatal-infos"]).catch((error: Error) => {
      if (!/PathNotFoundException\(path=.*\/version;/.test(error.message)) throw error;
      console.warn(NO_ANALYSER);
      skip(NO_ANALYSER);
    });
  });

  it("copes with faults, strange answers and unsafe addresses", async () => {
    expect(await dart(["run", "test/client_test.dart"])).toHaveLength(11);
  });

  it("pairs with a real console, approves a price cut, undoes it, and rejects another", async () => {
    const crm = await startBrokerage();
    onTestFinished(() => crm.stop());
    const { policy, connectors } = crm;
    const site = await startConsole({ databaseUrl: await createTestDatabase(), policy, connectors });
    onTestFinished(async () => void (await site.stop()));
    const agent = await mcpClient(`${site.url}/api/v1/mcp`, await site.token("agent", "sales"));
    onTestFinished(() => agent.close());
    const broker = apiClient(site.url, await site.token("approver", "broker"));
    const { code } = (await broker.post("/devices/codes")).body;

    const calls: ReturnType<typeof agent.callTool>[] = [];
    const passed = await dart(["run", "test/console_test.dart", site.url, code], (line) => {
      const price = Number(/^cut to (\d+)$/.exec(line)?.[1]);
      if (price) calls.push(agent.callTool({ name: "set_price", arguments: { listing: "L-204", price } }));
    });
    expect(passed).toHaveLength(4);
    expect(JSON.stringify((await Promise.all(calls))[1])).toContain("Far too low – ask me");
    expect((await crm.changes()).map(({ args }) => args.price)).toEqual([430_000, 450_000, 430_000, 450_000]);
  });
});
