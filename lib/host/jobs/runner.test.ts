import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import type { JobOutcome, StagedRecord } from "@/lib/core/api/companion-jobs";
import { byHash, changeDigest } from "@/lib/core/staged/digest";
import { BATCH, type ScratchHome, scratchHome, skillText } from "@/test/scratch-home";
import { readPreview } from "../staged/read-previews";
import { hostOf, picture, workshopOf } from "@/test/host-requests";
import { JobRunner } from "./runner";

type Job = StagedRecord & { jobId: string; kind: "apply" | "discard"; home: string; keepSeconds?: number };
const onWire = ({ jobId: id, home, ...body }: Job) => ({ id, home, body });

const PATCH = { action: "patch", name: "calls", old_string: "2 days", new_string: "1 day" };
const ADD = { action: "add", target: "memory", content: "Likes tea" };
const SKILL = "skills/calls/SKILL.md";

afterEach(() => vi.restoreAllMocks());

function runnerOf(home: ScratchHome, { allow = [] as string[], lockSeconds = 20 } = {}) {
  return new JobRunner(workshopOf(home.path, { allow, lockSeconds }));
}

function approve(home: ScratchHome, subsystem: Job["subsystem"], payload: object): Job {
  home.stage(subsystem, "0000000a", payload);
  const preview = byHash(readPreview(home.path, subsystem, "0000000a")!.preview);
  const { id, recordHash } = preview;
  const about = { jobId: randomUUID(), kind: "apply", home: home.path } as const;
  return { ...about, subsystem, id, recordHash, changeDigest: changeDigest(preview) };
}

async function run(home: ScratchHome, job: Job, runner = runnerOf(home)) {
  await runner.change(onWire(job));
  return runner.undelivered()[0]?.[1] as JobOutcome | undefined;
}

async function recover(home: ScratchHome) {
  const runner = runnerOf(home);
  await runner.recover();
  return runner.undelivered()[0]?.[1] as JobOutcome | undefined;
}

/** Leaves a job as a crash would, just before the rename onto `name`. */
async function interrupt(home: ScratchHome, job: Job, name: string) {
  const runner = runnerOf(home);
  const rename = fs.renameSync;
  let isOver = false;
  vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    if ((isOver ||= String(to).endsWith(name))) throw new Error("Stopped");
    rename(from, to);
  });
  await expect(runner.change(onWire(job))).rejects.toThrow("Stopped");
  vi.restoreAllMocks();
}

describe("applying", () => {
  it("makes a whole batch, removes the record and tidies the emptied folder", async () => {
    const home = scratchHome({ ...BATCH.files, ".skills_prompt_snapshot.json": "{}" });
    expect(await run(home, approve(home, "skills", BATCH.payload))).toEqual({ status: "done" });
    expect(home.tree()).toEqual(BATCH.applied);
    expect(home.has(".skills_prompt_snapshot.json")).toBe(false);
  });

  it("keeps a snapshot, from which a deleted skill comes back whole and the record does not", async () => {
    const home = scratchHome({
      ...BATCH.files,
      "skills/calls/scripts/calc.py": "1\n",
      "skills/calls/.notes": "n",
    });
    home.write("skills/calls/assets/logo.png", Buffer.from([0, 255]));
    fs.mkdirSync(home.at("skills/calls/templates"));
    fs.chmodSync(home.at("skills/calls/scripts/calc.py"), 0o755);
    const before = picture(home.at("skills"));
    const job = { ...approve(home, "skills", { action: "delete", name: "calls" }), keepSeconds: 900 };
    expect(await run(home, job)).toMatchObject({ status: "done", kept: { differences: { conflicts: 0 } } });
    expect(home.has("skills/calls")).toBe(false);
    expect((await hostOf(home.path, []).ask({ kind: "restore", snapshotId: job.jobId })).status).toBe("done");
    expect([picture(home.at("skills")), home.tree(["pending/skills"])]).toEqual([before, {}]);
  });

  it("is not made without the snapshot that its undo needs", async () => {
    const home = scratchHome({ [SKILL]: skillText("calls", "Call back within 2 days.") });
    const job = { ...approve(home, "skills", PATCH), keepSeconds: 60 };
    const outcome = await run(home, job, new JobRunner(workshopOf(home.path, { budgetMiB: 0 })));
    expect(outcome).toMatchObject({ status: "failed", reason: expect.stringContaining("No snapshot") });
    expect(home.read(SKILL)).toContain("2 days");
  });

  it("keeps CRLF, a BOM and other scripts byte for byte", async () => {
    const text = "\uFEFFÜber 2 days\r\n東京 🙂\r\n";
    const home = scratchHome({ [SKILL]: skillText("calls"), "skills/calls/references/a.md": text });
    await run(home, approve(home, "skills", { ...PATCH, file_path: "references/a.md" }));
    expect(home.read("skills/calls/references/a.md")).toBe(text.replace("2 days", "1 day"));
  });

  it("keeps a file's owner and mode, and gives new ones to the profile's owner", async () => {
    const home = scratchHome(BATCH.files);
    if (process.getuid?.() === 0) {
      fs.chownSync(home.path, 4321, 4321);
      fs.chownSync(home.at(SKILL), 4322, 4323);
    }
    fs.chmodSync(home.at(SKILL), 0o754);
    const ownership = (name: string) => {
      const { uid, gid, mode } = fs.statSync(home.at(name));
      return { uid, gid, mode: mode & 0o7777 };
    };
    const before = ownership(SKILL);
    await run(home, approve(home, "skills", BATCH.payload));
    expect([SKILL, "skills/viewings/SKILL.md", "skills/viewings"].map(ownership)).toEqual([
      before,
      { ...ownership(""), mode: 0o600 },
      { ...ownership(""), mode: 0o755 },
    ]);
  });

  it("deletes a skill with its empty category and its usage, and leaves the root", async () => {
    const usage = JSON.stringify({ calls: { use_count: 3 }, other: { use_count: 1 } });
    const home = scratchHome({
      "skills/sales/calls/SKILL.md": skillText("calls"),
      "skills/.usage.json": usage,
    });
    fs.mkdirSync(home.at("skills/sales/calls/assets/empty"), { recursive: true });
    await run(home, approve(home, "skills", { action: "delete", name: "calls" }));
    expect(fs.readdirSync(home.at("skills"))).toEqual([".usage.json", ".usage.json.lock"]);
    expect(JSON.parse(home.read("skills/.usage.json"))).toEqual({ other: { use_count: 1 } });
  });

  it("writes nothing when the file, or the record, is not what was reviewed", async () => {
    for (const change of [
      (home: ScratchHome) => fs.appendFileSync(home.at(SKILL), "More.\n"),
      (home: ScratchHome) => home.stage("skills", "0000000a", { ...PATCH, new_string: "a year" }),
      (home: ScratchHome) => fs.rmSync(home.at("pending/skills/0000000a.json")),
    ]) {
      const home = scratchHome(BATCH.files);
      const job = approve(home, "skills", PATCH);
      change(home);
      const before = home.tree();
      expect([(await run(home, job))?.status, home.tree()]).toEqual(["stale", before]);
    }
  });

  it.each(["writeFileSync", "renameSync", "mkdirSync", "fsyncSync"] as const)(
    "is wholly old or wholly new, and says which, whichever %s fails",
    async (call) => {
      const seen = new Set<string | undefined>();
      for (let failing = 1, calls = 1; calls >= failing - 1; failing++) {
        const home = scratchHome(BATCH.files);
        const [job, runner, before] = [approve(home, "skills", BATCH.payload), runnerOf(home), home.tree()];
        const real = fs[call] as (...args: unknown[]) => never;
        calls = 0;
        vi.spyOn(fs, call).mockImplementation((...args: unknown[]) => {
          if (++calls === failing) throw new Error("ENOSPC: no space left on device");
          return real(...args);
        });
        await runner.change(onWire(job)).catch(() => runner.recover());
        vi.restoreAllMocks();
        const status = runner.undelivered()[0]?.[1].status;
        seen.add(status);
        expect(home.tree(), `call ${failing}`).toEqual(status === "done" ? BATCH.applied : before);
      }
      expect(seen).toEqual(new Set(["failed", "done"]));
    },
  );
});

describe("the companion's folders", () => {
  it("refuses a home that is not one of its profiles", async () => {
    const [home, other] = [scratchHome(), scratchHome(BATCH.files)];
    const job = approve(other, "skills", PATCH);
    fs.mkdirSync(home.at("profiles"));
    fs.symlinkSync(other.path, home.at("profiles/linked"));
    for (const path of [other.path, home.at("profiles/linked")]) {
      expect((await run(home, { ...job, home: path }))?.reason).toContain("is not a profile");
    }
    expect(other.read(SKILL)).toBe(skillText("calls"));
  });

  it("writes to a folder that Hermes's config names only when it is allowed too", async () => {
    const shared = scratchHome({ "calls/SKILL.md": skillText("calls") });
    const home = scratchHome({ "config.yaml": `skills:\n  external_dirs: [${shared.path}]\n` });
    const job = approve(home, "skills", PATCH);
    expect((await run(home, job))?.reason).toContain("--allow");
    expect(shared.read("calls/SKILL.md")).toContain("2 days");
    expect(await run(home, job, runnerOf(home, { allow: [shared.path] }))).toEqual({ status: "done" });
    expect(shared.read("calls/SKILL.md")).toContain("1 day");
  });

  it("follows no link that replaces a folder after review, or after a crash", async () => {
    for (const hasCrashed of [false, true]) {
      const [home, outside] = [scratchHome(BATCH.files), scratchHome()];
      const job = approve(home, "skills", PATCH);
      if (hasCrashed) await interrupt(home, job, "SKILL.md");
      fs.renameSync(home.at("skills/calls"), outside.at("calls"));
      fs.symlinkSync(outside.at("calls"), home.at("skills/calls"));
      const before = outside.tree([""]);
      const outcome = await (hasCrashed ? recover(home) : run(home, job));
      expect([outcome?.status, outside.tree([""])]).toEqual([hasCrashed ? "unknown" : "stale", before]);
    }
  });

  it("makes no lock file through a link", async () => {
    const [home, outside] = [scratchHome({ "memories/MEMORY.md": "One" }), scratchHome()];
    fs.symlinkSync(outside.at("made"), home.at("memories/MEMORY.md.lock"));
    expect((await run(home, approve(home, "memory", ADD)))?.status).toBe("failed");
    expect([outside.has("made"), home.read("memories/MEMORY.md")]).toEqual([false, "One"]);
  });
});

describe("Hermes's lock", () => {
  async function holdLock(home: ScratchHome) {
    const program =
      "import fcntl, sys\nf = open(sys.argv[1], 'a+')\nfcntl.flock(f, fcntl.LOCK_EX)\nprint(flush=True)\ninput()";
    const holder = spawn("python3", ["-c", program, home.at("memories/MEMORY.md.lock")]);
    onTestFinished(() => void holder.kill());
    await once(holder.stdout, "data");
    return () => holder.stdin.end("\n");
  }

  it("is waited for, and the base is checked once it is ours", async () => {
    for (const [meanwhile, status, after] of [
      ["One", "done", "One\n§\nLikes tea"],
      ["Two", "stale", "Two"],
    ] as const) {
      const home = scratchHome({ "memories/MEMORY.md": "One" });
      const release = await holdLock(home);
      const running = run(home, approve(home, "memory", ADD));
      await new Promise((resolve) => setTimeout(resolve, 250));
      expect(home.read("memories/MEMORY.md")).toBe("One");
      home.write("memories/MEMORY.md", meanwhile);
      release();
      expect([(await running)?.status, home.read("memories/MEMORY.md")]).toEqual([status, after]);
    }
  });

  it("fails the job if it is never let go", async () => {
    const home = scratchHome({ "memories/MEMORY.md": "One" });
    await holdLock(home);
    const outcome = await run(home, approve(home, "memory", ADD), runnerOf(home, { lockSeconds: 0.2 }));
    expect(outcome).toEqual({ status: "failed", reason: expect.stringContaining("MEMORY.md.lock") });
  });

  it("needs no memories folder beforehand", async () => {
    const home = scratchHome();
    await run(home, approve(home, "memory", ADD));
    expect(home.read("memories/MEMORY.md")).toBe("Likes tea");
  });
});

describe("recovery", () => {
  it("finishes a job, and keeps its outcome until it is delivered", async () => {
    const home = scratchHome(BATCH.files);
    const job = approve(home, "skills", BATCH.payload);
    await interrupt(home, job, "SKILL.md");
    expect([await recover(home), home.tree()]).toEqual([{ status: "done" }, BATCH.applied]);
    home.write(SKILL, "Later work");
    expect([await recover(home), home.read(SKILL)]).toEqual([{ status: "done" }, "Later work"]);
    runnerOf(home).delivered(job.jobId);
    expect(await recover(home)).toBeUndefined();
  });

  it("takes back its own part, and keeps what someone else changed meanwhile", async () => {
    const home = scratchHome(BATCH.files);
    const job = approve(home, "skills", BATCH.payload);
    const before = home.tree();
    await interrupt(home, job, "fmt.py");
    home.write(SKILL, "Someone's edit");
    expect(await recover(home)).toEqual({ status: "unknown", reason: expect.stringContaining(SKILL) });
    expect(home.tree()).toEqual({ ...before, [SKILL]: "Someone's edit" });
  });

  it("says so when its journal is damaged", async () => {
    const home = scratchHome({ [`countersign-host/job-${randomUUID()}.json`]: "{" });
    expect(await recover(home)).toEqual({ status: "unknown", reason: expect.stringContaining("damaged") });
  });
});

describe("discarding", () => {
  it("removes only the record that was rejected, and says so when that is already gone", async () => {
    const home = scratchHome(BATCH.files);
    const job = { ...approve(home, "skills", PATCH), kind: "discard" } as const;
    expect((await run(home, { ...job, recordHash: "0".repeat(64) }))?.status).toBe("stale");
    expect(home.has("pending/skills/0000000a.json")).toBe(true);
    expect([await run(home, job), await run(home, job)]).toEqual([{ status: "done" }, { status: "gone" }]);
    expect([home.has("pending/skills/0000000a.json"), home.read(SKILL)]).toEqual([false, skillText("calls")]);
  });
});
