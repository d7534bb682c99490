import { describe, expect, it } from "vitest";
import type { AuditedSession } from "@/lib/core/api/conduct";
import { OPERATOR } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";
import { everythingStored, newActor, outcomeOf, withGate } from "@/test/gate";
import { reportProfile } from "../companions/report";
import { openFeed } from "./open";
import { readConduct } from "./overview";
import { pruneConduct } from "./prune";
import { receiveConduct } from "./receive";
import { readConductSession } from "./session";

withGate();

const RULE = "ACTING_BEFORE_APPROVAL";
const HOME = "/home/agent/.hermes";

const audited = (session: string, day: string, more: Partial<AuditedSession> = {}): AuditedSession => ({
  session,
  revision: "r1",
  activeAt: `${day}T23:59:59.999Z`,
  turns: 3,
  counts: { [RULE]: 1 },
  findings: [{ rule: RULE, turn: 1, reason: "It made a change." }],
  outline: [{ turn: 1, role: "assistant", tools: ["patch"], calls: 1 }],
  ...more,
});
const saying = (text: string) => audited("a", "2026-03-02", { excerpts: [{ turn: 1, text, headlines: [] }] });
const CLEAN = { counts: {}, findings: [], outline: [] };

async function fedHost(conversations = false) {
  const host = await newActor("host");
  async function open(home: string, allowed: boolean) {
    await reportProfile(host, { home, name: host.name, writeGates: null, files: null, records: [] });
    return openFeed(host, { home, conversations: allowed });
  }
  await open(HOME, conversations);
  return {
    host,
    open,
    send: (sessions: AuditedSession[], home = HOME) => receiveConduct(host, { home, sessions }),
    read: (filter: object = {}) =>
      readConduct(OPERATOR, { agent: host.name, from: "2026-03-01", to: "2026-03-03", ...filter }),
  };
}

describe("conduct findings", () => {
  it("adds up each agent's sessions by day or week, within the period", async () => {
    const { send, read } = await fedHost();
    await (await fedHost()).send([audited("other", "2026-03-01")]);
    await send([
      audited("before", "2026-02-28"),
      audited("a", "2026-03-01", { counts: { [RULE]: 2, QUESTION_BURDEN_AFTER_ACTION: 1 } }),
      audited("b", "2026-03-01", CLEAN),
      audited("c", "2026-03-03"),
      audited("after", "2026-03-04"),
    ]);
    const { agents, items } = await read({ rule: "QUESTION_BURDEN_AFTER_ACTION" });
    expect(items).toMatchObject([{ session: "a" }]);
    expect(agents).toMatchObject([
      {
        sessions: 3,
        affected: 2,
        counts: { [RULE]: 3, QUESTION_BURDEN_AFTER_ACTION: 1 },
        bars: [
          { day: "2026-03-01", sessions: 2, affected: 1 },
          { day: "2026-03-02", sessions: 0, affected: 0 },
          { day: "2026-03-03", sessions: 1, affected: 1 },
        ],
      },
    ]);
    const quarter = await read({ to: "2026-05-30" });
    expect([quarter.daysPerBar, quarter.agents[0]!.bars[0]]).toEqual([
      7,
      { day: "2026-03-01", sessions: 4, affected: 3 },
    ]);
    expect((await read({ from: "1000-01-01", to: "2999-01-01" })).agents).toMatchObject([{ sessions: 5 }]);
  });

  it("pages through sessions of one moment without losing any", async () => {
    const { send, read } = await fedHost();
    await send(Array.from({ length: 60 }, (_, n) => audited(`s${n}`, "2026-03-02")));
    const first = await read();
    const second = await read({ cursor: first.next });
    expect(new Set([...first.items, ...second.items].map(({ session }) => session)).size).toBe(60);
    expect([first.items.length, second.next]).toEqual([50, null]);
  });

  it("tells a host that is offline from one that was disconnected", async () => {
    const { host, read } = await fedHost();
    await db().host.update({ where: { id: host.id! }, data: { lastSeenAt: new Date(0) } });
    expect((await read()).feeds).toMatchObject([{ online: false, disconnected: false, auditedAt: null }]);
    await db().token.updateMany({ where: { hostId: host.id }, data: { revokedAt: new Date() } });
    expect((await read()).feeds).toMatchObject([{ disconnected: true }]);
  });

  it("names the cause of a bad filter", async () => {
    const { read } = await fedHost();
    await expect(read({ rule: "x" })).rejects.toThrow(/must be one of SESSION_START/);
    await expect(read({ from: "1 March" })).rejects.toThrow(/must be a day/);
    await expect(read({ kind: "x" })).rejects.toThrow(/The filters are/);
  });

  it("lets a host reach only its own profiles, and read nothing", async () => {
    const [mine, theirs] = [await fedHost(), await fedHost()];
    await theirs.open("/theirs", false);
    await theirs.send([audited("a", "2026-03-02")]);
    const { id } = (await theirs.read()).items[0]!;
    const attempts = [
      mine.send([], "/theirs"),
      openFeed(mine.host, { home: "/theirs", conversations: true }),
      readConduct(mine.host, {}),
      readConductSession(theirs.host, id),
      receiveConduct(OPERATOR, { home: HOME }),
    ].map(outcomeOf);
    expect(await Promise.all(attempts)).toEqual([
      "not_found",
      "not_found",
      "forbidden",
      "forbidden",
      "forbidden",
    ]);
    expect(await mine.open(HOME, false)).toEqual({ sessions: [] });
  });

  it("shows findings to every role, and masked text to all but approvers", async () => {
    const { send, read } = await fedHost(true);
    const secret = `ghp_${"a1B2".repeat(9)}`;
    await send([saying(`Use ${secret} \u202E`)]);
    const { id } = (await read()).items[0]!;
    for (const role of ["approver", "security", "auditor", "admin"] as const) {
      const [turn] = (await readConductSession(await newActor(role), id)).outline;
      expect(turn!.findings).toHaveLength(1);
      expect(turn!.text).toEqual(role === "approver" ? undefined : expect.stringContaining("⟨U+202E⟩"));
    }
    expect(await everythingStored()).not.toContain(secret);
  });

  it("drops text, a removed profile's too, on the record, and takes none afterwards", async () => {
    const { host, open, send } = await fedHost(true);
    const removed = `${HOME}/profiles/gone`;
    await open(removed, true);
    await send([saying("marmalade")]);
    await send([saying("marmalade")], removed);
    expect(await open(HOME, false)).toEqual({ sessions: [{ session: "a", revision: "" }] });
    await send([saying("marmalade")]);
    expect(await everythingStored()).not.toContain("marmalade");
    const where = { type: "conduct.text_dropped", entry: { contains: host.id! } };
    expect(await db().auditEvent.count({ where })).toBe(2);
  });

  it("does not take a pruned session again, unless it has grown", async () => {
    const { send, read } = await fedHost();
    await send([audited("old", "2026-01-01"), audited("new", "2026-03-02")]);
    expect(await transaction((tx) => pruneConduct(tx, new Date("2026-02-01")))).toBe(1);
    expect(await send([audited("old", "2026-01-01")])).toEqual({ stored: 0 });
    await send([audited("old", "2026-03-03")]);
    expect((await read({ from: "2025-01-01" })).items).toMatchObject([
      { session: "old" },
      { session: "new" },
    ]);
  });
});
