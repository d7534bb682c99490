import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ConsoleClient } from "@/cli/console-client";
import type { WireAction } from "@/lib/core/api/actions";
import { shell } from "@/test/calls";
import { runCli } from "@/test/cli";
import { startForTest } from "@/test/launcher";
import { query } from "@/test/postgres";
import { smallDisk } from "@/test/small-disk";
import { isListening } from "../socket-folder.js";
import { ENGINE_FOLDERS, SOCKET_NAME, socketUrl } from "./running-database";

const PATIENCE = { timeout: 60_000, interval: 200 };
const FULL = {
  code: "unavailable",
  message: expect.stringContaining("disk of the console's database is full"),
};

it.for(["pglite", "cluster"] as const)(
  "%s names a full disk, fails its health check, recovers, stops when told, and loses nothing",
  { timeout: 300_000 },
  async (engine, { skip }) => {
    const disk = await smallDisk(200);
    if (!disk) return skip("This machine does not let a user mount a file system in a namespace.");
    const { data, through } = disk;
    const running = await startForTest({ data, through, env: { COUNTERSIGN_DATABASE: engine } });
    const agent = new ConsoleClient(running.url, await running.token("agent", "worker"));
    const folder = join(data, ENGINE_FOLDERS[engine]);

    const acknowledged: string[] = [];
    const propose = async () => {
      const call = shell(
        `ls ${randomBytes(4000)
          .toString("base64url")
          .replace(/(.{20})/g, "$1 ")}`,
      );
      acknowledged.push((await agent.request<WireAction>("POST", "/actions", call)).id);
    };
    const proposeUntilRefused = async () => {
      for (;;) await propose();
    };
    const health = async () => {
      const response = await fetch(`${running.url}/api/health`, { signal: AbortSignal.timeout(20_000) });
      return [response.status, (await response.json()).storage];
    };
    const recovers = async () => {
      disk.makeRoom();
      await expect.poll(health, PATIENCE).toEqual([200, undefined]);
      await propose();
    };
    /** Ends the log's segments until the next one has to be made, which ends the database. */
    const runOutOfLog = async () => {
      disk.fill();
      const endSegment = "SELECT pg_logical_emit_message(true, 'test', ''), pg_switch_wal()";
      await expect
        .poll(async () => {
          await query(socketUrl(folder), endSegment).catch(() => undefined);
          return isListening(join(folder, SOCKET_NAME));
        }, PATIENCE)
        .toBe(false);
      await expect.poll(health, PATIENCE).toEqual([503, "disk_full"]);
      await expect(propose()).rejects.toMatchObject(FULL);
    };

    await propose();
    disk.fill();
    await expect(proposeUntilRefused()).rejects.toMatchObject(FULL);
    expect(await health()).toEqual([503, "disk_full"]);
    expect(running.output()).toContain("The disk of the console's database is full");
    await recovers();

    await runOutOfLog();
    await recovers();

    await runOutOfLog();
    expect(await running.kill("SIGTERM")).toBe(0);
    disk.fill();
    expect(await runCli(["start", "--port", "0", "--data", data], { through })).toEqual({
      code: 2,
      stdout: "",
      stderr: `The disk that holds ${data} is full. Make room on it, and try again.\n`,
    });

    disk.makeRoom();
    await running.restart();
    for (const id of acknowledged) expect(await agent.request("GET", `/actions/${id}`)).toMatchObject({ id });
  },
);
