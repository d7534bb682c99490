import fs from "node:fs";
import { afterEach, describe, expect, it, vi } from "vitest";
import { sha256 } from "@/lib/core/sha256";
import { type ScratchHome, scratchHome, skillText } from "@/test/scratch-home";
import { openHome } from "../hermes/home";
import { Bounds } from "./bounds";
import { readLedger } from "./ledger";
import { findProfiles } from "./profiles";
import { Scanner } from "./scan";

const scannerOf = (home: ScratchHome, ...allow: string[]) =>
  new Scanner(new Bounds(home.path, allow), openHome(home.path));
const pathsIn = (scanner: Scanner) => scanner.scan().files?.map(({ path }) => path);

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

describe("scanning a profile", () => {
  it("lists skills, memory, config and cron, and nothing hidden or secret", () => {
    const tracked = ["memories/USER.md", "config.yaml", "cron/jobs.json", "skills/a/b/SKILL.md"];
    const others = [
      ".env",
      "plugins/countersign/settings.json",
      "skills/.archive/x/SKILL.md",
      "skills/a/b/.env",
    ];
    const home = scratchHome(Object.fromEntries([...tracked, ...others].map((name) => [name, "a: 1"])));
    expect(pathsIn(scannerOf(home))).toEqual(tracked);
  });

  it("reads through no link that leaves its folders, or leads to credentials", () => {
    const outside = scratchHome({ "x/SKILL.md": "Outside", "note.md": "Outside" });
    const home = scratchHome({ ".env": "KEY=1", "state.db": "", "skills/a/SKILL.md": "", "memories/x": "" });
    fs.symlinkSync(outside.at("x"), home.at("skills/x"));
    fs.symlinkSync(outside.at("note.md"), home.at("memories/USER.md"));
    fs.symlinkSync("../state.db", home.at("memories/MEMORY.md"));
    fs.symlinkSync(".env", home.at("config.yaml"));
    const { files, problems } = scannerOf(home).scan();
    expect([files?.map(({ path }) => path), problems.length]).toEqual([["skills/a/SKILL.md"], 4]);
  });

  it("lists only the skills of a shared folder, and only once it is allowed", () => {
    const shared = scratchHome({ "team/calls/SKILL.md": skillText("calls"), "team/private.txt": "" });
    const home = scratchHome({ "config.yaml": `skills: {external_dirs: [${shared.path}]}` });
    expect(scannerOf(home).scan().problems).toEqual([expect.stringContaining("--allow")]);
    expect(pathsIn(scannerOf(home, shared.path))).toEqual(["config.yaml", shared.at("team/calls/SKILL.md")]);
  });

  it("opens no file again until it changes, even with its size and time kept", () => {
    const home = scratchHome({ "skills/a/SKILL.md": "one" });
    const file = home.at("skills/a/SKILL.md");
    fs.utimesSync(file, 1000, 1000);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
    const scanner = scannerOf(home);
    const first = scanner.scan().signature;
    const opened = vi.spyOn(fs, "openSync");
    expect([scanner.scan().signature, opened.mock.calls]).toEqual([first, []]);
    home.write("replacement", "two");
    fs.utimesSync(home.at("replacement"), 1000, 1000);
    fs.renameSync(home.at("replacement"), file);
    expect(scanner.scan().files?.[0]?.sha256).toBe(sha256("two"));
  });

  it("notices a staged record and a changed cron job, but not a job's runs", () => {
    const cron = (job: object) => JSON.stringify({ jobs: [{ id: "a", ...job }], updated_at: Math.random() });
    const home = scratchHome({
      "cron/jobs.json": cron({ prompt: "Note", repeat: { times: 3, completed: 0 } }),
    });
    const scanner = scannerOf(home);
    const seen = [scanner.scan().signature];
    home.write(
      "cron/jobs.json",
      cron({ repeat: { completed: 1, times: 3 }, prompt: "Note", last_run_at: "now" }),
    );
    expect(scanner.scan().signature).toBe(seen[0]);
    home.write("cron/jobs.json", cron({ prompt: "Other" }));
    seen.push(scanner.scan().signature);
    home.stage("memory", "0000000a", {});
    expect(new Set([...seen, scanner.scan().signature]).size).toBe(3);
  });

  it("gives no list at all when it is over the limit", () => {
    const home = scratchHome(
      Object.fromEntries(Array.from({ length: 5001 }, (_, n) => [`skills/a/${n}`, ""])),
    );
    expect(scannerOf(home).scan()).toMatchObject({
      files: null,
      problems: [expect.stringContaining("5,000")],
    });
  });
});

describe("finding profiles", () => {
  it("takes each folder under profiles, but no link out of the home", () => {
    const home = scratchHome({ "profiles/sales/config.yaml": "", "profiles/note.txt": "" });
    fs.symlinkSync(scratchHome().path, home.at("profiles/linked"));
    const { profiles, problems } = findProfiles(new Bounds(home.path));
    expect([profiles.map(({ path }) => path), problems.length]).toEqual([
      [home.path, home.at("profiles/sales")],
      1,
    ]);
  });
});

describe("the curator's ledger", () => {
  const LEDGER = "skills/.curator_ledger.jsonl";
  const file = (path: string, text: string) => ({ path: `/opt/data/skills/${path}`, sha256: sha256(text) });
  const line = (id: string) =>
    JSON.stringify({
      id,
      ts: "2026-01-02T03:04:05.678901+00:00",
      actor: "curator",
      evidence: { session_id: "s1" },
      before: [file("a/SKILL.md", "one"), file("a/same.md", "")],
      after: [file("a/SKILL.md", "two"), file("a/same.md", ""), file("a/.env", ""), file("../.env", "")],
    });

  it("gives each change under the profile's own names, past a BOM, CRLF and a broken line", () => {
    const home = scratchHome({ [LEDGER]: `\uFEFF${line("1")}\r\n{broken\r\n` });
    const files = [{ path: "skills/a/SKILL.md", before: sha256("one"), after: sha256("two") }];
    expect(readLedger(new Bounds(home.path), home.path).entries).toEqual([
      { id: "1", at: "2026-01-02T03:04:05.678Z", actor: "curator", session: "s1", files },
    ]);
  });

  it("leaves out a line whose date or path the console could not store", () => {
    const lines = [
      line("1").replace("2026", "0000"),
      line("2").replaceAll("SKILL.md", "a\\u0000"),
      line("3"),
    ];
    const home = scratchHome({ [LEDGER]: `${lines.join("\n")}\n` });
    expect(readLedger(new Bounds(home.path), home.path)).toMatchObject({
      entries: [{ id: "3" }],
      mark: { unread: 2 },
    });
  });

  it("goes on from where it stopped, and starts again when the file is trimmed", () => {
    const home = scratchHome({ [LEDGER]: `${line("1")}\n${line("2").slice(0, 20)}` });
    const bounds = new Bounds(home.path);
    const { mark } = readLedger(bounds, home.path);
    const next = () => readLedger(bounds, home.path, mark).entries.map(({ id }) => id);
    home.write(LEDGER, `${line("1")}\n${line("2")}\n`);
    expect(next()).toEqual(["2"]);
    home.write(LEDGER, `${line("2")}\n${line("3")}\n`);
    expect(next()).toEqual(["2", "3"]);
  });
});
