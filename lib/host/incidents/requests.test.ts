import { hash, randomUUID } from "node:crypto";
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { hostOf, picture } from "@/test/host-requests";
import { scratchHome, skillText } from "@/test/scratch-home";
import { tryFlock } from "../companion/flock";
import { addSession, createStateDb } from "../sessions/state-db.test-helper";

describe("a cron job", () => {
  const other = { id: "b", name: "Büro", enabled: true, last_run_at: "2026-01-01T09:00:00+00:00" };
  const [pause, resume] = [
    { kind: "pause_job", jobId: "a", mark: "Ours" },
    { kind: "resume_job", jobId: "a", mark: "Ours" },
  ] as const;
  function withJobs(text: string) {
    const home = scratchHome({ "cron/jobs.json": text });
    const jobs = () => JSON.parse(home.read("cron/jobs.json")).jobs;
    return { home, jobs, ...hostOf(home.path, [], { lockSeconds: 0 }) };
  }
  const listed = (more = {}) =>
    JSON.stringify(
      { jobs: [{ id: "a", next_run_at: "2026-01-02T09:00:00+00:00", ...more }, other] },
      null,
      1,
    );

  it.each([
    ["as Hermes writes it", listed()],
    ["with a BOM and CRLF", `\uFEFF${listed().replaceAll("\n", "\r\n")}`],
    ["as a bare list", JSON.stringify(JSON.parse(listed()).jobs)],
  ])("is paused and resumed in a file %s, and no missed run is made up", async (_form, text) => {
    const { home, ask, jobs } = withJobs(text);
    fs.chmodSync(home.at("cron/jobs.json"), 0o600);
    for (let round = 0; round < 2; round++)
      expect(await ask(pause)).toMatchObject({ status: "done", changed: true });
    expect(jobs()).toMatchObject([{ enabled: false, state: "paused", paused_reason: "Ours" }, other]);
    expect(await ask({ ...resume, mark: "Theirs" })).toMatchObject({ changed: false });
    expect(await ask(resume)).toMatchObject({ changed: true });
    expect(jobs()).toMatchObject([
      { enabled: true, state: "scheduled", paused_at: null, next_run_at: null },
      other,
    ]);
    expect(fs.statSync(home.at("cron/jobs.json")).mode & 0o777).toBe(0o600);
  });

  it("is left alone while Hermes holds its lock, if its file is cut off, or if its one time has passed", async () => {
    const { home, ask } = withJobs(
      listed({ schedule: { kind: "once", run_at: "2020-01-01T00:00:00+00:00" } }),
    );
    const lock = fs.openSync(home.at("cron/.jobs.lock"), "w");
    tryFlock(lock);
    expect(await ask(pause)).toMatchObject({
      status: "failed",
      reason: expect.stringContaining(".jobs.lock"),
    });
    fs.closeSync(lock);
    await ask(pause);
    expect(await ask(resume)).toMatchObject({
      status: "refused",
      reason: expect.stringContaining("has passed"),
    });
    home.write("cron/jobs.json", '{"jobs": [');
    expect([(await ask(pause)).status, home.read("cron/jobs.json")]).toEqual(["refused", '{"jobs": [']);
  });
});

describe("a shared folder", () => {
  function withShared(isAllowed = true) {
    const shared = scratchHome({
      "ops/a/SKILL.md": skillText("a"),
      "ops/a/scripts/x.sh": "",
      "b/SKILL.md": "",
      "notes/n.md": "",
    });
    const home = scratchHome({
      "config.yaml": `skills: { external_dirs: [${shared.path}] }`,
      "outside.md": "",
    });
    fs.symlinkSync(home.at("outside.md"), shared.at("b/link"));
    const companion = () => hostOf(home.path, [], { allow: isAllowed ? [shared.path] : [] });
    const writable = () =>
      ["", ...Object.keys(picture(shared.path))]
        .filter((path) => fs.statSync(shared.at(path)).mode & 0o222)
        .sort();
    const asking =
      (skill: string, holder = randomUUID()) =>
      (kind: "lock_folder" | "unlock_folder") =>
        companion().ask({ kind, skillFolder: shared.at(skill), holder });
    return { shared, home, writable, asking };
  }

  it("is read-only until its last holder lets go, across restarts, and keeps a mode that was changed since", async () => {
    const { shared, writable, asking } = withShared();
    fs.chmodSync(shared.at("ops/a/scripts/x.sh"), 0o770);
    const before = picture(shared.path);
    const [first, second] = [asking("ops/a"), asking("b")];
    for (const holder of [first, second]) await holder("lock_folder");
    expect(await first("unlock_folder")).toMatchObject({ changed: false });
    expect(writable()).toEqual(["b/link", "notes", "notes/n.md"]);
    fs.chmodSync(shared.at("b/SKILL.md"), 0o400);
    expect(await second("unlock_folder")).toMatchObject({
      changed: true,
      note: expect.stringContaining("1 mode"),
    });
    expect(picture(shared.path)).toEqual({ ...before, "b/SKILL.md": expect.stringMatching(/^100400/) });
  });

  it("is made writable again from the record that the first release wrote", async () => {
    const { shared, home, asking } = withShared();
    const [before, holder] = [picture(shared.path), randomUUID()];
    const modes = ["", "/b", "/b/SKILL.md"].map((below) => [
      below,
      fs.statSync(shared.path + below).mode & 0o7777,
    ]);
    for (const [below, mode] of modes) fs.chmodSync(shared.path + below, mode & ~0o222);
    home.write(
      `countersign-host/modes-${hash("sha256", shared.path).slice(0, 16)}.json`,
      JSON.stringify({ version: 1, folder: shared.path, holders: [holder], modes, open: false }),
    );
    expect(await asking("b", holder)("unlock_folder")).toMatchObject({ changed: true });
    expect(picture(shared.path)).toEqual(before);
  });

  it("is refused outside the companion's folders", async () => {
    const { shared, asking } = withShared(false);
    const before = picture(shared.path);
    expect(await asking("b")("lock_folder")).toMatchObject({
      status: "refused",
      reason: expect.stringContaining("--allow"),
    });
    expect(picture(shared.path)).toEqual(before);
  });
});

it("finds the sessions that loaded a skill by a command, a bundle, a job or a tool, and sends none of their text", async () => {
  const home = scratchHome();
  const database = createStateDb(home.at("state.db"));
  const said = (content: unknown) => [{ role: "user", content }];
  const viewed = (content: string) => [
    {
      role: "assistant",
      content: "",
      tool_calls: [{ id: "1", function: { name: "skill_view", arguments: '{"name": "mailer"}' } }],
    },
    { role: "tool", content, tool_call_id: "1" },
  ];
  const sessions = {
    a: said('[IMPORTANT: The user has invoked the "mailer" skill, and so on.]'),
    b: said([{ type: "text", text: "A bundle.\nSkills loaded: notes, mailer\n" }]),
    cron_1: said('[IMPORTANT: The user has invoked the "ops/mailer" skill, and so on.]'),
    d: viewed('{"success": true}'),
    blocked: viewed('{"error": "BLOCKED"}'),
    mention: said("Is the mailer skill any good?"),
  };
  for (const [id, messages] of Object.entries(sessions)) addSession(database, id, messages);
  database.close();
  const startedAt = "2026-01-01T00:00:00.000Z";
  const loads = Object.entries({ a: "command", b: "command", cron_1: "cron", d: "tool" }).map(
    ([session, how]) => ({ session, how, startedAt, lastAt: startedAt }),
  );
  expect(await hostOf(home.path, []).ask({ kind: "find_loads", skills: ["mailer"] })).toEqual({
    status: "done",
    loads,
  });
});
