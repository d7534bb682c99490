// A home folder of its own, with one real agent in it.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { hookAgentNamed } from "@/lib/core/agents/all";
import { runCli } from "../cli";
import { stopCompanion } from "../companion-folder";
import { type ScriptedCall, startModel } from "./model";
import { PROGRAMS } from "./programs";

export async function startMachine(name: string) {
  const { folder, settings } = hookAgentNamed(name);
  const program = PROGRAMS[name];
  const model = await startModel();
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), `countersign-${name}-`)));
  const work = join(home, "work");
  const companion = join(home, ".countersign-companion");
  const PATH = `${join(process.env.AGENTS_FOLDER, name, "node_modules/.bin")}:${process.env.AGENTS_PATH}`;
  const env = { PATH, HOME: home, ...program.env?.(model.url) };

  function write(path: string, text: string) {
    fs.mkdirSync(dirname(join(home, path)), { recursive: true });
    fs.writeFileSync(join(home, path), text);
  }
  write(join(folder, settings.name), program.settings(model.url, work));
  write("work/notes.txt", "the first note\n");

  function start([command, ...args]: string[], changes = {}) {
    const child = spawn(command, args, { cwd: work, env: { ...env, ...changes }, timeout: 500_000 });
    let printed = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text));
    const ended = new Promise<string>((resolve) => child.on("close", () => resolve(printed)));
    return { child, ended };
  }

  return {
    work,
    companion,
    model,
    settings: join(home, folder, settings.name),
    write,
    start,
    has: (path: string) => fs.existsSync(join(work, path)),
    /** In the agent's own environment, and so without any variable that moves its folder elsewhere. */
    countersign: (...args: string[]) =>
      runCli(args, {
        env: {
          ...Object.fromEntries(Object.keys(process.env).map((key) => [key, undefined])),
          ...env,
          COUNTERSIGN_COMPANION_DIR: undefined,
        },
      }),
    /** Runs a turn in which the model makes these calls, and gives the last thing that the model was sent. */
    async turn(calls: ScriptedCall[]) {
      model.script(calls);
      const { child, ended } = start(program.command(randomUUID()));
      child.stdin.end();
      const printed = await ended;
      if (model.heard.length <= calls.length)
        throw new Error(`The turn ended early: ${printed.slice(-3000)}`);
      return model.heard.at(-1);
    },
    async stop() {
      await stopCompanion(companion);
      model.stop();
      fs.rmSync(home, { recursive: true, force: true });
    },
  };
}
