import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { waitUntil } from "@/cli/launcher/processes";
import { defaultNames, openHome } from "@/lib/host/hermes/home";
import { apiClient } from "./api";
import { spawnCli } from "./cli";
import type { TestConsole } from "./console";

export const skillText = (name: string, body: string) =>
  `---\nname: ${name}\ndescription: Notes on ${name}.\n---\n${body}`;

/** Waits for a companion's first report. */
export async function untilConnected({ printed }: ReturnType<typeof spawnCli>) {
  if (!(await waitUntil(() => printed.stdout.includes("Connected to"), 120)))
    throw new Error(`The companion did not connect: ${printed.stdout}${printed.stderr}`);
}

/** A Hermes home on disk, with the real companion to report it. */
export function hermesHome(site: TestConsole) {
  const folder = mkdtempSync(join(tmpdir(), "countersign-home-"));
  let companion: ReturnType<typeof spawnCli> | undefined;
  let token: string | undefined;
  let staged = 0;

  function write(path: string, text: string | Uint8Array) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  async function stop() {
    companion?.child.kill();
    await companion?.ended;
  }
  write("config.yaml", "skills: { write_approval: true }\nmemory: { write_approval: true }\n");

  return {
    folder,
    write,
    stop,
    read: (path: string) =>
      existsSync(join(folder, path)) ? readFileSync(join(folder, path), "utf8") : null,
    /** Writes a record as Hermes does, and returns its path. */
    stage(
      subsystem: "skills" | "memory",
      payload: { action: string } & Record<string, unknown>,
      origin = "assistant_tool",
    ) {
      const id = (++staged).toString(16).padStart(8, "0");
      const path = `pending/${subsystem}/${id}.json`;
      const stagedAt = Date.now() / 1000 - 3 * 86_400 + staged;
      write(
        path,
        JSON.stringify({
          id,
          subsystem,
          action: payload.action,
          summary: "A small fix",
          origin,
          created_at: stagedAt,
          payload,
        }),
      );
      return path;
    },
    async start(flags: string[] = []) {
      token ??= await site.token("host", "office-server");
      companion = spawnCli(["host", "--home", folder, "--url", site.url, "--token", token, ...flags]);
      await untilConnected(companion);
    },
    /** Calls the API as the agent that the profile has become, once the companion has reported it. */
    async agent() {
      await untilConnected(companion!);
      return apiClient(site.url, await site.token("agent", defaultNames(openHome(folder)).agent));
    },
    async remove() {
      await stop();
      rmSync(folder, { recursive: true });
    },
  };
}
