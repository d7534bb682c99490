import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, it, vi } from "vitest";
import { sha256 } from "@/lib/core/sha256";
import { agentIn, project } from "@/test/checkpointed";
import { hostOf } from "@/test/host-requests";
import { companionFiles } from "@/test/scratch-home";

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

const FILES = { "notes.md": "notes\n", "data/a.csv": "a\n" };
const stored = () => fs.readdirSync(companionFiles().at("snapshots/contents"));
const copyOf = (text: string) =>
  companionFiles().at(`snapshots/contents/${stored().find((name) => name.startsWith(sha256(text)))}`);

/** Its files are old enough for a later checkpoint to trust the first. */
async function checkpointed() {
  const place = project(FILES);
  await sleep(60);
  await place.runner.beginCheckpoint(place.home.path, place.work.path);
  return place;
}

it.each(["\0\0\0\0\0\0", "not"])("copies a file again of which a power cut left %j", async (left) => {
  const { home, work } = await checkpointed();
  fs.writeFileSync(copyOf("notes\n"), left);
  const { undo } = await agentIn(work.path, hostOf(home.path, [work.path])).script("rm notes.md");
  expect([(await undo()).status, work.read("notes.md")]).toEqual(["done", "notes\n"]);
});

it("restores no damaged copy, and no later checkpoint counts on it", async () => {
  const { work, script } = project({ ...FILES, "twin.md": "notes\n" });
  await sleep(60);
  const first = await script("rm notes.md");
  fs.writeFileSync(copyOf("notes\n"), "NOTES\n");
  expect([(await first.undo()).status, work.has("notes.md")]).toEqual(["refused", false]);
  const second = await script("rm twin.md");
  expect([(await second.undo()).status, work.read("twin.md")]).toEqual(["done", "notes\n"]);
});

it("flushes what an undo needs once the read-back is answered, and the rest a minute later", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const { script } = await checkpointed();
  const isFlushed = (text: string): boolean => stored().includes(sha256(text));
  await script("rm notes.md");
  expect(isFlushed("notes\n")).toBe(false);
  while (!isFlushed("notes\n")) await sleep(5);
  expect(isFlushed("a\n")).toBe(false);
  vi.advanceTimersByTime(60_000);
  while (stored().some((name) => name.includes("."))) await sleep(5);
  expect(isFlushed("a\n")).toBe(true);
});
