import fs from "node:fs";
import { afterEach, expect, it, vi } from "vitest";
import { scratchHome } from "@/test/scratch-home";
import { openHome } from "../hermes/home";
import { Bounds } from "./bounds";
import { BundledSkills } from "./bundled-skills";
import { Scanner } from "./scan";

const SKILL = "skills/maps/SKILL.md";

function profileWith(files: Record<string, string>, bundled?: string) {
  const installation = scratchHome({ "hermes_cli/__init__.py": "", [SKILL]: "As shipped" });
  const home = scratchHome(files);
  vi.stubEnv("PATH", "");
  vi.stubEnv("HOME", home.path);
  vi.stubEnv("PYTHONPATH", installation.path);
  vi.stubEnv("HERMES_BUNDLED_SKILLS", bundled && home.at(bundled));
  const profile = openHome(home.path);
  const listed = () => new Scanner(new Bounds(home.path), profile).scan().files!;
  return { home, listed, skills: new BundledSkills(profile) };
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

it("knows a file by the installation's bytes at the same path, and not by the profile's word", () => {
  const { home, listed, skills } = profileWith({
    [SKILL]: "As shipped",
    "skills/other/SKILL.md": "As shipped",
  });
  const known = () => listed().flatMap((file) => (skills.has(file) ? file.path : []));
  expect(known()).toEqual([SKILL]);
  fs.writeFileSync(home.at(SKILL), "As changed");
  expect(known()).toEqual([]);

  const own = profileWith({ [SKILL]: "As changed" }, "skills");
  expect(own.listed().some((file) => own.skills.has(file))).toBe(false);
});

it.each([
  [{ [SKILL]: "As sh" }, true],
  [{ "skills/maps.bak/SKILL.md": "Older" }, true],
  [{ [SKILL]: "As changed", "skills/other/SKILL.md": "" }, false],
])("waits out a copy in progress, for half a minute at most: %j", (files, waits) => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const { listed, skills } = profileWith(files);
  const found = listed();
  expect(skills.isBeingCopied(found)).toBe(waits);
  vi.advanceTimersByTime(30_000);
  expect(skills.isBeingCopied(found)).toBe(false);
});
