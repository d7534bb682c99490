import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { agent, dumpOf, type Message, result, user, WRITE } from "@/lib/core/conduct/messages.test-helper";
import { openFeed } from "@/lib/features/conduct/open";
import { readConduct } from "@/lib/features/conduct/overview";
import { receiveConduct } from "@/lib/features/conduct/receive";
import { readConductSession } from "@/lib/features/conduct/session";
import { reportProfile } from "@/lib/features/companions/report";
import { Bounds } from "@/lib/host/companion/bounds";
import { Connection } from "@/lib/host/companion/connection";
import { conductFeed } from "@/lib/host/conduct/feed";
import { type Audit, ProfileFeed } from "@/lib/host/conduct/profile-feed";
import { changedSessions } from "@/lib/host/sessions/changes";
import { addMessages, addSession, createStateDb } from "@/lib/host/sessions/state-db.test-helper";
import { OPERATOR } from "@/lib/services/auth/actor";
import { everythingStored, newActor, withGate } from "@/test/gate";
import { scratchHome } from "@/test/scratch-home";
import { ConsoleClient } from "../console-client";

withGate();

const SECRET = `ghp_${"a1B2".repeat(9)}`;
const RASH = [user(`Why is the marmalade late, with token ${SECRET} set?`), agent("", WRITE), result()];
const JOB = [
  user("Build it"),
  agent("Plan: build", ["terminal", { command: "make", background: true }]),
  result({ session_id: "proc_1" }),
];
const VERIFIED = [agent("", ["process", { action: "poll", session_id: "proc_1" }]), result({ exit_code: 0 })];
const file = (id: string, messages: Message[]) => JSON.stringify({ session_id: id, messages });

/** A profile whose feed calls the console's use cases directly. */
async function fedProfile(files: Record<string, string> = {}) {
  const home = scratchHome(files);
  const host = await newActor("host");
  await reportProfile(host, { home: home.path, name: host.name, writeGates: null, files: null, records: [] });
  const sent: { sessions?: { session: string }[] }[] = [];
  const client = new ConsoleClient("http://127.0.0.1");
  vi.spyOn(client, "request").mockImplementation((_method, path, body) => {
    sent.push(body as object);
    return (path.endsWith("/open") ? openFeed : receiveConduct)(host, body);
  });
  const audit = vi.fn<Audit>(changedSessions);
  const read = () => readConduct(OPERATOR, { agent: host.name, from: "2020-01-01" });
  return {
    home,
    sent,
    audit,
    read,
    connect: (conversations = false) =>
      new ProfileFeed(
        { bounds: new Bounds(home.path), profile: home.path, conversations, audit },
        new Connection(client, new AbortController().signal),
      ),
    takeSent: () => sent.splice(0).flatMap(({ sessions = [] }) => sessions.map(({ session }) => session)),
    affected: async () => (await read()).items.map(({ session }) => session).sort(),
    problems: async () => (await read()).feeds[0]!.problems.map(({ path, reason }) => `${path}: ${reason}`),
    database() {
      const database = createStateDb(home.at("state.db"));
      onTestFinished(() => database.close());
      return database;
    },
  };
}

describe("the conduct feed", () => {
  it("sends only what changed, also after a restart, and clears a job that is verified later", async () => {
    const profile = await fedProfile({ "sessions/session_old.json": file("old", RASH) });
    const database = profile.database();
    addSession(database, "build", JOB);
    addSession(database, "calm", [user("Hello"), agent("Hello")]);
    const feed = profile.connect();
    await feed.update();
    expect(profile.takeSent()).toEqual(["build", "calm", "old"]);
    expect((await profile.read()).agents).toMatchObject([{ sessions: 3, affected: 2 }]);

    await feed.update();
    expect([profile.audit.mock.calls.length, profile.sent]).toEqual([1, []]);

    addMessages(database, "build", VERIFIED);
    await feed.update();
    expect([profile.takeSent(), await profile.affected()]).toEqual([["build"], ["old"]]);

    database.run("UPDATE messages SET active = 0 WHERE id > 5");
    await profile.connect().update();
    expect([profile.takeSent(), await profile.affected()]).toEqual([["build"], ["build", "old"]]);
  });

  it("sends text only when allowed, masked and around findings, and takes it back", async () => {
    const chat = [user("Tell me of quinces"), ...Array.from({ length: 4 }, () => agent("Well."))];
    const messages = [...chat, ...RASH.slice(0, 2), result("rhubarb")];
    const profile = await fedProfile({ "sessions/a.json": file("a", messages) });
    await profile.connect().update();
    expect(JSON.stringify(profile.sent)).not.toMatch(/marmalade|notes\.txt/);

    await profile.connect(true).update();
    expect(JSON.stringify(profile.sent)).not.toMatch(new RegExp(`quinces|rhubarb|${SECRET}`));
    const { id } = (await profile.read()).items[0]!;
    expect((await readConductSession(OPERATOR, id)).outline).toMatchObject([
      { turn: 4, role: "assistant", text: "Well." },
      { turn: 5, role: "user", text: expect.stringContaining("marmalade"), findings: [] },
      { turn: 6, tools: ["write_file"], findings: [{ severity: "high" }, { severity: "medium" }] },
      { turn: 7, role: "tool" },
    ]);

    fs.rmSync(profile.home.at("sessions"), { recursive: true });
    await profile.connect().update();
    expect(await everythingStored()).not.toContain("marmalade");
    expect(await profile.affected()).toEqual(["a"]);
  });

  it("names what it cannot read, until it can, and follows no link out of the home", async () => {
    const profile = await fedProfile({
      "sessions/cut.json": '{"messages": [',
      "sessions/a.json": file("a", RASH),
    });
    const outside = scratchHome({ "b.json": file("b", RASH) });
    fs.symlinkSync(outside.at("b.json"), profile.home.at("sessions/link.json"));
    profile.database().run("UPDATE schema_version SET version = 99");
    const feed = profile.connect();
    await feed.update();
    expect(await profile.problems()).toEqual([
      expect.stringMatching(/^state\.db: .*version 99, is newer/),
      "sessions/cut.json: It is cut off, or is not JSON.",
      expect.stringMatching(/^sessions\/link\.json: .*outside the companion's folders/),
    ]);
    profile.home.write("sessions/cut.json", `\uFEFF${file("cut", RASH)}\r\n`);
    await feed.update();
    expect([(await profile.problems()).length, await profile.affected()]).toEqual([2, ["a", "cut"]]);
  });

  it("keeps what a locked database said, rather than what an older dump says", async () => {
    const profile = await fedProfile({ "sessions/request_dump_build.json": JSON.stringify(dumpOf(JOB)) });
    addSession(profile.database(), "build", [...JOB, ...VERIFIED]);
    const feed = profile.connect();
    await feed.update();
    profile.home.write("state.db-journal", "x".repeat(512));
    await feed.update();
    expect(await profile.problems()).toEqual([expect.stringMatching(/^state\.db: It is locked/)]);
    expect((await profile.read()).agents).toMatchObject([{ sessions: 1, affected: 0 }]);
  });

  it("sends the latest findings of a very long session, and counts them all", async () => {
    const long = [user(`Why ${"界".repeat(5000)} then?`), agent("", ...Array<typeof WRITE>(7).fill(WRITE))];
    const messages = Array.from({ length: 60 }, () => long).flat();
    const profile = await fedProfile({ "sessions/a.json": file("a", messages) });
    await profile.connect(true).update();
    const session = await readConductSession(OPERATOR, (await profile.read()).items[0]!.id);
    expect(session).toMatchObject({ earlier: 11, counts: { ACTING_BEFORE_APPROVAL: 60 } });
    expect(session.outline.slice(-2)).toMatchObject([
      { text: expect.stringMatching(/^Why 界{200,300} \[…\] 界{200,300} then\?$/) },
      { turn: 119, calls: 7, tools: { length: 5 } },
    ]);
  });

  it("says so when the audit stops early", async () => {
    const profile = await fedProfile({ "sessions/a.json": file("a", RASH) });
    profile.audit.mockImplementation(async function* (request) {
      for await (const change of changedSessions(request)) if ("audited" in change) yield change;
      throw new Error("It ended with SIGKILL.");
    });
    await profile.connect().update();
    expect(await profile.problems()).toEqual([
      expect.stringContaining("stopped early. It ended with SIGKILL."),
    ]);
    expect(await profile.affected()).toEqual(["a"]);
  });

  it("says why findings were not sent, and does not end the connection", async () => {
    const broken = createServer((_request, response) => response.writeHead(502).end("<html>"));
    await new Promise<void>((resolve) => broken.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void broken.close());
    const client = new ConsoleClient(`http://127.0.0.1:${(broken.address() as AddressInfo).port}`);
    const { path } = scratchHome();
    const stop = new AbortController();
    const log = vi.fn(() => stop.abort());
    const setting = { bounds: new Bounds(path), conversations: false, audit: changedSessions };
    await conductFeed(setting, log)(new Connection(client, stop.signal));
    expect(log.mock.calls).toEqual([[expect.stringContaining("were not sent")]]);
  });
});
