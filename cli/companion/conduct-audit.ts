import { spawn } from "node:child_process";
import fs from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { decoded } from "@/lib/core/conduct/transcript";
import type { Audit } from "@/lib/host/conduct/profile-feed";
import type { Change } from "@/lib/host/sessions/changes";
import { packageRoot } from "../package-root";

/** What was sent by then stays, and the next audit goes on from there. */
const PATIENCE_MS = 30 * 60_000;

/** Copying and reading a large history blocks for seconds, which the companion's snapshots cannot wait for. */
export const auditInChild: Audit = async function* (request, signal) {
  // The child's copy of state.db goes here, so that none is left however the child ends.
  const scratch = await fs.mkdtemp(join(tmpdir(), "countersign-conduct-"));
  const child = spawn(
    process.execPath,
    [join(packageRoot, "dist/cli/main.js"), "sessions", "for-companion"],
    {
      env: { ...process.env, TMPDIR: scratch },
      signal,
      timeout: PATIENCE_MS,
    },
  );
  let said = "";
  const ended = new Promise<string>((resolve) => {
    child.on("error", ({ message }) => (said = message));
    child.on("close", (code, killedBy) => resolve(said.trim() || `It ended with ${killedBy ?? code}.`));
  });
  try {
    child.stderr.on("data", (chunk) => (said = `${said}${chunk}`.slice(0, 300)));
    child.stdin.on("error", () => undefined).end(JSON.stringify(request));
    for await (const line of createInterface({ input: child.stdout })) {
      const change = decoded(line) as Change | string;
      // A child that was killed may leave half a line, which a parser's error would quote.
      if (typeof change === "string") break;
      yield change;
      if ("end" in change) return;
    }
    throw new Error(await ended);
  } finally {
    child.kill();
    child.stdout.destroy();
    await ended;
    await fs.rm(scratch, { recursive: true, force: true });
  }
};
