// The real companion, killed at each step of an apply, against the real console.
import fs from "node:fs";
import { expect, it } from "vitest";
import type { ApiClient } from "@/test/api";
import { endOf, heldWrites, startCompanion, until, withConsole } from "@/test/companion";
import type { TestConsole } from "@/test/console";
import { BATCH, scratchHome } from "@/test/scratch-home";

/** Counts the calls that change the disk, from the journal's first, and dies just before the chosen one. */
const PRELOAD = `
const fs = require("node:fs");
let count = 0;
for (const name of ["writeFileSync", "renameSync", "mkdirSync", "unlinkSync", "rmdirSync", "rmSync"]) {
  const real = fs[name];
  fs[name] = (...args) => {
    const isCounted = count > 0 || String(args[0]).includes("/job-");
    if (isCounted && ++count === Number(process.env.DIE_AT)) process.kill(process.pid, "SIGKILL");
    return real(...args);
  };
}`;

let server: TestConsole;
let reviewer: ApiClient;
withConsole((started) => ({ server, reviewer } = started));

async function crashAt(step: number) {
  const home = scratchHome({ ...BATCH.files, "preload.cjs": PRELOAD });
  home.stage("skills", "0000000a", BATCH.payload);
  const before = home.tree();
  const flags = ["--url", server.url, "--token", await server.token("host", home.path)];
  const victim = startCompanion(home.path, flags, {
    NODE_OPTIONS: `--require "${home.at("preload.cjs")}"`,
    DIE_AT: String(step),
  });
  const { id } = (await heldWrites(reviewer, "calls"))[0]!;
  await reviewer.decide(id, "approve");
  await until(() => victim.child.signalCode || victim.printed.stdout.includes(": done."));
  const wasKilled = victim.child.signalCode === "SIGKILL";
  await victim.stop();
  const hasJournal = () =>
    fs.readdirSync(home.at("countersign-host")).some((name) => name.startsWith("job-"));
  return { home, id, flags, before, wasKilled, hasJournal };
}

it("ends wholly new, and settled, after kill -9 at each step of an apply", async () => {
  let step = 1;
  for (; ; step++) {
    const { home, id, flags, wasKilled, hasJournal } = await crashAt(step);
    if (!wasKilled) break;
    // Done is never said too soon.
    if ((await reviewer.state(id)) === "settled") expect(home.tree()).toEqual(BATCH.applied);
    const companion = startCompanion(home.path, flags);
    expect([await endOf(reviewer, id), home.tree()], `step ${step}`).toEqual(["settled", BATCH.applied]);
    await until(() => !hasJournal());
    await companion.stop();
  }
  expect(step).toBeGreaterThan(20);
}, 300_000);

it("recovers with the console down, and tells it afterwards", async () => {
  const [early, late] = [await crashAt(7), await crashAt(14)];
  for (const { home, before } of [early, late])
    expect([before, BATCH.applied]).not.toContainEqual(home.tree());
  await server.kill("SIGTERM");
  for (const { home, flags } of [early, late]) await startCompanion(home.path, flags).said("Trying again");
  expect([early.home.tree(), late.home.tree()]).toEqual([early.before, BATCH.applied]);

  await server.restart();
  for (const { id, home } of [early, late]) {
    expect([await endOf(reviewer, id), home.tree()]).toEqual(["settled", BATCH.applied]);
  }
});

it("says unknown when someone changed a file while it was down, and keeps their change", async () => {
  const { home, id, flags, before } = await crashAt(14);
  home.write("skills/calls/SKILL.md", "Someone's edit");
  startCompanion(home.path, flags);
  expect(await endOf(reviewer, id)).toBe("unknown");
  expect(home.tree()).toEqual({ ...before, "skills/calls/SKILL.md": "Someone's edit" });
});
