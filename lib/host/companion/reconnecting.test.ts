import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished, vi } from "vitest";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { Bounds, STATE_FOLDER } from "./bounds";
import { openHome } from "../hermes/home";
import { SnapshotStore } from "../store/store";
import { companionFolder, makeCompanionFolder } from "./folder";
import { Companion } from "./companion";

vi.mock("node:timers/promises", () => ({ setTimeout: vi.fn() }));

it("is back in time to read back a late outcome, however long the console was away", async () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "reconnecting-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "config.yaml"), "");
  mkdirSync(join(folder, STATE_FOLDER));
  const stop = new AbortController();
  const pauses: number[] = [];
  vi.mocked(sleep).mockImplementation(async (ms) => {
    if (pauses.push(ms!) === 20) stop.abort();
  });
  const open = vi.fn().mockRejectedValue(new Error("The console is away."));
  await new Companion({
    bounds: new Bounds(folder),
    home: openHome(folder),
    store: new SnapshotStore(makeCompanionFolder(companionFolder())),
    openClient: open,
    log: () => undefined,
    setTrouble: () => undefined,
  }).run(stop.signal);

  expect(open).toHaveBeenCalledTimes(20);
  expect(Math.max(...pauses)).toBeLessThan((UNDO_LIMITS.waitSeconds * 1000) / 2);
});
