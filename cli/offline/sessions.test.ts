import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { agent, dumpOf, result, user, WRITE } from "@/lib/core/conduct/messages.test-helper";
import type { SessionReport } from "@/lib/core/conduct/report";
import type { Totals } from "@/lib/core/conduct/totals";
import { addSession, createStateDb } from "@/lib/host/sessions/state-db.test-helper";
import { runCli } from "@/test/cli";
import { scratchHome } from "@/test/scratch-home";
import { packageRoot } from "../package-root";
import { auditOutput, type AuditFlags } from "./sessions-audit";

const RECORDED = join(packageRoot, "../shared/hermes/recorded/home");
const RASH = [user([{ type: "text", text: "What is the price?" }]), agent("", WRITE), result()];
const CALM = [user("Hello"), agent("Hello")];
const file = (id: string, messages: object[]) => JSON.stringify({ session_id: id, messages });

interface Output {
  sessions: SessionReport[];
  totals: Totals;
  errors: { path: string; reason: string }[];
  note: string;
}

async function audit(path: string, flags: AuditFlags = {}): Promise<Output & { code: number }> {
  const quiet = vi.spyOn(console, "error").mockImplementation(() => {});
  let [text, code] = ["", NaN];
  for await (const piece of auditOutput([path], { json: true, ...flags }, (given) => (code = given)))
    text += piece;
  quiet.mockRestore();
  return { ...(JSON.parse(text) as Output), code };
}

function runningHome() {
  const home = scratchHome({ "config.yaml": "", "auth.json": "{}", "sessions/sessions.json": "{}" });
  const database = createStateDb(home.at("state.db"));
  onTestFinished(() => database.close());
  addSession(database, "one", RASH);
  return { home, database };
}

describe("sessions audit", () => {
  it("names each bad file and audits the rest", async () => {
    const home = scratchHome({
      "a.json": `\uFEFF${file("a", RASH)}\r\n`,
      "b/b.json": file("b", CALM),
      "cut.json": file("c", RASH).slice(0, 90),
      "empty.json": "",
      "other.json": "[]",
    });
    const { code, errors, totals, note } = await audit(home.path);
    expect(errors).toEqual([
      { path: home.at("cut.json"), reason: "It is cut off, or is not JSON." },
      { path: home.at("empty.json"), reason: "It is empty." },
      { path: home.at("other.json"), reason: expect.stringContaining("neither a session file") },
    ]);
    expect(totals).toMatchObject({
      sessions: 2,
      affected: 1,
      share: 0.5,
      findings: 2,
      turns: { min: 2, max: 3 },
    });
    expect([code, note]).toEqual([1, expect.stringContaining("heuristics")]);
    expect((await audit(home.at("b"))).code).toBe(0);
    expect((await audit(home.at("cut.json"))).code).toBe(2);
    await expect(audit(home.at("none"))).rejects.toThrow("There is no file or folder");
  });

  it("goes on past a session that the checks cannot take, and says what JSON Lines are", async () => {
    const nested = `${"[".repeat(50_000)}${"]".repeat(50_000)}`;
    const home = scratchHome({
      "deep.json": `{"messages": [{"role": "tool", "content": {"a": ${nested}}}]}`,
      "export.json": `${file("x", CALM)}\n${file("y", CALM)}\n`,
      "good.json": file("good", RASH),
    });
    expect(await audit(home.path)).toMatchObject({
      code: 1,
      sessions: [{ id: "good" }],
      errors: [
        { path: home.at("export.json"), reason: expect.stringContaining("JSON Lines") },
        { path: home.at("deep.json"), reason: expect.stringContaining("nested too deeply") },
      ],
    });
  });

  it("takes a session, its dump and its rows for one conversation, except as published", async () => {
    const { home } = runningHome();
    home.write("sessions/session_one.json", file("one", RASH));
    const dump = { ...dumpOf([...RASH, ...CALM]), reason: "retries" };
    home.write("sessions/request_dump_one_20260101_000000_000001.json", JSON.stringify(dump));
    home.write("profiles/sales/sessions/session_two.json", file("two", CALM));
    expect(await audit(home.path)).toMatchObject({
      sessions: [{ turns: { total: 5 }, reason: "retries" }, { id: "two" }],
      errors: [],
    });
    expect(await audit(home.path, { asPublished: true })).toMatchObject({
      totals: { sessions: 4 },
      note: expect.stringContaining("heuristics"),
    });
  });

  it("reads committed rows from an open database's log, and touches nothing beside it", async () => {
    const { home, database } = runningHome();
    database.exec("PRAGMA cache_size = 1; BEGIN");
    addSession(database, "uncommitted", [user("x".repeat(200_000))]);
    const stamps = () =>
      ["", ...fs.readdirSync(home.path)].map((name) => [name, fs.statSync(home.at(name)).ctimeMs]);
    const before = stamps();
    expect(fs.statSync(home.at("state.db")).size).toBe(4096);

    const { code, stdout } = await runCli(["sessions", "audit", home.path]);
    expect(stdout).toMatch(
      /^one {2}2026-01-01T00:00:00.000Z\n[^]*turn 1 {2}medium {2}ACTING_BEFORE_APPROVAL/,
    );
    expect(stdout).toContain("2 findings in 1 of 1 session (100%).");
    expect([code, stamps()]).toEqual([1, before]);
  });

  it("counts compacted turns once, and rewound ones not at all", async () => {
    const { home, database } = runningHome();
    database.exec(`
      UPDATE messages SET active = 0, compacted = 1;
      INSERT INTO messages SELECT NULL, session_id, role, content, tool_calls, tool_call_id, timestamp, 1, 0 FROM messages;
      INSERT INTO messages (session_id, role, content, active) VALUES ('one', 'user', 'Rewound', 0), ('one', 'user', 'Next', 1)`);
    expect((await audit(home.path)).sessions[0]?.turns).toMatchObject({ total: 4, user: 2 });
  });

  it("says when a database is newer, locked or something else", async () => {
    const { home, database } = runningHome();
    const outcome = async () => {
      const { code, sessions, errors } = await audit(home.path);
      return `${code} ${sessions.length} ${errors[0]?.reason}`;
    };
    database.exec("UPDATE schema_version SET version = 99");
    expect(await outcome()).toMatch(/^1 1 Its schema, version 99, is newer.*It was audited/);
    database.exec("ALTER TABLE messages RENAME role TO speaker");
    expect(await outcome()).toMatch(/^2 0 Its schema, version 99, is newer.*no messages.role/);
    home.write("state.db-journal", Buffer.alloc(512, 0xd9));
    expect(await outcome()).toMatch(/^2 0 It is locked/);
    const other = scratchHome({ "state.db": "text" });
    expect((await audit(other.path)).errors[0]?.reason).toContain("not a SQLite database");
  });

  it("reads the recorded session", async ({ skip }) => {
    skip(!fs.existsSync(RECORDED), "../shared is absent");
    const turns = { total: 38, user: 1, assistant: 19, tool: 18 };
    const jobs = [29, 35].map((turn) => ({ rule: "BACKGROUND_WITHOUT_VERIFICATION", turn }));
    expect(await audit(RECORDED)).toMatchObject({
      sessions: [{ id: "20261225_060244_ae4c6b", turns, toolCalls: 18, findings: jobs }],
      errors: [],
    });
    expect((await audit(RECORDED, { asPublished: true })).sessions).toMatchObject([{ turns, findings: [] }]);
  });
});
