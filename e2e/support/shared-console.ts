import { waitUntil } from "@/cli/launcher/processes";
import { startConsole, type TestConsole } from "@/test/console";
import { createTestDatabase } from "@/test/postgres";

const RESET_SECONDS = 60;

/** One console for a worker's tests, started when the first of them needs it. */
export class SharedConsole {
  #running?: Promise<{ site: TestConsole; databaseUrl: string }>;
  #starts = 0;

  /** The console as it was when it had just started. */
  async afresh() {
    const { site, databaseUrl } = await (this.#running ??= this.#start());
    const done = `Fresh start ${++this.#starts}.`;
    process.kill(site.pid, "SIGUSR2");
    if (!(await waitUntil(() => site.output().includes(done), RESET_SECONDS)))
      throw new Error(`The shared console did not start afresh: ${site.output()}`);
    return { site, databaseUrl };
  }

  async stop() {
    await (await this.#running)?.site.stop();
  }

  async #start() {
    const databaseUrl = await createTestDatabase();
    const env = { NODE_OPTIONS: `--import ${new URL("start-afresh.js", import.meta.url)}` };
    return { site: await startConsole({ databaseUrl, env }), databaseUrl };
  }
}
