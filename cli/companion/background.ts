// The companion as its start script runs it. Any exit code but 0 has the script start it again.
import fs from "node:fs";
import { companionFolder } from "@/lib/host/companion/folder";
import { lockCompanion } from "@/lib/host/companion/lock";
import { registeredAgents } from "@/lib/host/companion/registry";
import { logFile } from "@/lib/host/companion/start-script";
import { orUndefined } from "@/lib/host/files";
import { runUntilStopped } from "../launcher/lifetime";
import { inertLine } from "../terminal";
import { serveAll } from "./process";
import { reach } from "./socket";

const LOG_BYTES = 2 ** 20;
/** Long enough for one that is leaving to finish a write. */
const LOCK_TRIES = 100;

export async function runInBackground(): Promise<void> {
  // The rules know it by this name, and `pkill node` passes it by.
  process.title = "countersign host --background";
  const folder = companionFolder();
  const file = logFile(folder);
  // The disk may be full. Cut in place, since the script holds the file open for what a crash prints.
  const log = (line: string): void =>
    orUndefined(() => {
      if (fs.statSync(file).size > LOG_BYTES)
        fs.writeFileSync(file, fs.readFileSync(file).subarray(-LOG_BYTES / 4));
      fs.appendFileSync(file, `${new Date().toISOString()} ${inertLine(line)}\n`);
    });

  await runUntilStopped(async ({ stop }) => {
    let lock: number | undefined;
    for (let tries = 0; lock === undefined; tries++) {
      if (tries === LOCK_TRIES || stop.aborted || registeredAgents(folder).length === 0) return;
      if ((await reach(folder.path))?.destroy()) return;
      lock = await lockCompanion(folder, 0.1);
    }
    log(`Started as process ${process.pid}.`);
    const onListening = (): void => console.log("listening");
    const setting = { folder, lock, isBackground: true, log, forAll: { workspaces: [] }, onListening };
    if ((await serveAll(setting, stop)) === "outdated")
      throw new Error("Countersign was upgraded. Starting again.");
    log("Stopped.");
  });
}
