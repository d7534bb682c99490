// The console's side of labels, ticks, lost work and taking an undo back. The tests answer for the companion.
import { beforeAll, describe, expect, it, vi } from "vitest";
import { withAction } from "@/lib/actions/transition";
import { wireAction } from "@/lib/actions/wire";
import type { JobKind } from "@/lib/core/api/companion-jobs";
import { summary } from "@/lib/core/gate/summary";
import { isFile } from "@/lib/core/undo/ticks";
import { OPERATOR, type Actor, type PersonActor } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { db } from "@/lib/services/db/client";
import { keepListening } from "@/lib/services/db/signals";
import { shell, tool } from "@/test/calls";
import {
  age,
  decide,
  eventsOf,
  everythingStored,
  newActor,
  nonceOf,
  outcomeOf,
  stateOf,
  withGate,
} from "@/test/gate";
import { newHost } from "@/test/host";
import { listAlerts } from "../alerts/list";
import { claimAction } from "../gate/claim";
import { decideAction } from "../gate/decide";
import { proposeAction } from "../gate/propose";
import { settleAction } from "../gate/settle";
import { readReceipt } from "../history/receipt";
import { readRollback } from "../history/rollbacks";
import { readInbox } from "../inbox/read";
import { removeContentBefore } from "../retention/remove";
import { createToken } from "../tokens/create";
import { beginUndo } from "./begin";
import { closeWindows } from "./jobs";
import { readChanges, readUndoAttempt } from "./read";
import { relabel, relabelHeldCalls } from "./relabel";
import { resumeUndos } from "./run";
import { readSessionUndo, startSessionUndo } from "./session";
import { readSessionChanges } from "./session-files";
import { startRedo, startUndo } from "./start";

withGate();
let person: Actor;
beforeAll(async () => {
  person = await newActor("approver");
  const listening = new AbortController();
  void keepListening(listening.signal);
  return () => listening.abort();
});

const COVERED = { status: "done", files: 2 };
const FULL_DISK = { status: "refused", reason: "The disk is full." };
const SECRET = `ghp_${"a1B2".repeat(9)}`;

const file = (text: string | null) =>
  text === null ? null : { summary: `File, ${text.length} bytes`, text };
const change = (name: string, before: string | null, after: string | null, needsTick?: true) => ({
  name: `/p/${name}`,
  before: file(before),
  after: file(after),
  needsTick,
});
type Item = ReturnType<typeof change> & { isGit?: true; now?: { summary: string } };

function differences(items: Item[], unlistedAdded = 0) {
  const files = items.filter(isFile);
  const count = (is: (item: Item) => unknown) => files.filter(is).length;
  return {
    items,
    total: items.length + unlistedAdded,
    conflicts: count(({ now }) => now),
    files: {
      added: count(({ before }) => !before) + unlistedAdded,
      changed: count(({ before, after }) => before && after),
      deleted: count(({ after }) => !after),
      needTick: count(({ needsTick }) => needsTick) + unlistedAdded,
    },
  };
}

const DELETED = change("notes.md", "mine\n", null);
const EDITED = change("app.js", "1\n", "2\n", true);
const ADDED = change("out.log", null, "log\n", true);
let made = 0;

async function machine() {
  const name = `hosted-${++made}`;
  const { token } = await createToken(OPERATOR, { role: "agent", name });
  const [host, agent] = [await newHost(token), await authenticate(token)];
  await host.report([]);
  async function answer(kind: JobKind, reply: object) {
    const { body } = await host.answerNext(reply);
    expect(body.kind).toBe(kind);
    return body as Record<string, unknown>;
  }
  const meanwhile = async <T>(work: Promise<T>, kind: JobKind, reply: object) =>
    (await Promise.all([work, answer(kind, reply)]))[0];
  const lastSeen = (at: Date) =>
    db().host.update({ where: { id: host.actor.id! }, data: { lastSeenAt: at } });

  /** A released call, which the companion finds to have made these changes. */
  async function run(items: Item[], { call = {}, found = {} } = {}) {
    const write = tool("write_file", { path: "/p/x", content: `${++made}` }, { cwd: "/p", ...call });
    const { id } = await meanwhile(proposeAction(agent, write), "snapshot", COVERED);
    const [, asked] = await Promise.all([
      settleAction(agent, id, { status: "ok" }),
      answer("read_back", { status: "done", differences: differences(items), ...found }),
    ]);
    return { id, asked };
  }
  /** Answers the restore of an attempt, and waits for its end. */
  async function restore(starting: Promise<string>, items: Item[], reply: object = {}) {
    const undoId = await starting;
    const found = { differences: differences(items) };
    const asked = await answer("restore", { status: "done", ...found, tracked: [], kept: found, ...reply });
    await vi.waitUntil(async () => (await readUndoAttempt(person, undoId)).status !== "running", 20_000);
    return { undoId, asked };
  }
  return { name, agent, host, answer, meanwhile, lastSeen, run, restore };
}

describe("the label of a waiting call", () => {
  const call = shell("rm -r build");
  const labelOn = async (id: string) => (await readReceipt(person, id)).card.undoAsShown;

  async function heldWhileOffline() {
    const at = await machine();
    await at.lastSeen(new Date(0));
    const { id } = await proposeAction(at.agent, call);
    expect(await labelOn(id)).toEqual({ extent: "none", why: expect.stringContaining("offline") });
    await at.lastSeen(new Date());
    return { ...at, id };
  }

  it("follows the companion coming back and going, and records only the changes", async () => {
    const { id, meanwhile, lastSeen } = await heldWhileOffline();
    await age(id, 3);
    await meanwhile(relabelHeldCalls(), "survey", {
      ...COVERED,
      leftOut: "The first checkpoint is not done.",
    });
    expect(await labelOn(id)).toMatchObject({ extent: "partial", why: "The first checkpoint is not done." });
    await meanwhile(relabel(id), "survey", COVERED);
    await meanwhile(relabel(id), "survey", COVERED);
    expect(await labelOn(id)).toEqual({ extent: "full", seconds: 900 });
    await lastSeen(new Date(0));
    await relabel(id);
    expect((await labelOn(id))?.extent).toBe("none");
    expect(await eventsOf(id)).toEqual(["proposed", "relabelled", "relabelled", "relabelled"]);
    await decide(person, id, "reject");
  });

  it("is on the record as the approver read it, and that promise binds the claim", async () => {
    const { id, agent, meanwhile } = await heldWhileOffline();
    await meanwhile(relabel(id), "survey", COVERED);
    const nonce = await nonceOf(person, id);
    await meanwhile(relabel(id), "survey", FULL_DISK);
    await decideAction(person, id, { decision: "approve", nonce });
    const { card, steps } = await readReceipt(person, id);
    expect([card.undoAsShown, steps.at(-1)!.facts.undoAsShown]).toEqual([
      { extent: "full", seconds: 900 },
      "full",
    ]);
    expect(await meanwhile(outcomeOf(claimAction(agent, id, call)), "snapshot", FULL_DISK)).toBe("conflict");
    expect(await stateOf(id)).toBe("cancelled");
  });

  it.each([
    [COVERED, "full"],
    [FULL_DISK, "none"],
  ])("approved as not undoable, runs with whatever snapshot can be had: %j", async (reply, extent) => {
    const { id, agent, meanwhile } = await heldWhileOffline();
    const nonce = await nonceOf(person, id);
    await meanwhile(relabel(id), "survey", COVERED);
    await decideAction(person, id, { decision: "approve", nonce });
    expect(await meanwhile(claimAction(agent, id, call), "snapshot", reply)).toMatchObject({
      state: "released",
      undo: { extent },
      undoAsShown: { extent: "none", why: expect.stringContaining("offline") },
    });
  });

  it.each([
    [COVERED, "ok"],
    [{ ...COVERED, leftOut: "The workspace is over the limit." }, "conflict"],
  ])("shown as partial, binds the claim to cover no less: %j", async (reply, outcome) => {
    const { agent, meanwhile } = await machine();
    const partly = shell("rm -r build && sh make.sh");
    const { id, undo } = await meanwhile(proposeAction(agent, partly), "survey", COVERED);
    await decide(person, id, "approve");
    const claimed = await meanwhile(outcomeOf(claimAction(agent, id, partly)), "snapshot", reply);
    expect([undo?.extent, claimed]).toEqual(["partial", outcome]);
  });

  it("is not changed by a survey that ends after the decision", async () => {
    const { id, host, answer } = await heldWhileOffline();
    const surveying = relabel(id);
    await host.jobs(20);
    await decide(person, id, "approve");
    await Promise.all([surveying, answer("survey", COVERED)]);
    expect((await labelOn(id))?.extent).toBe("none");
  });
});

describe("a call whose end is not known", () => {
  it("is promised no undo where that is known beforehand", async () => {
    const { agent } = await machine();
    const background = tool("terminal", { command: "touch a", run_in_background: true }, { cwd: "/p" });
    for (const call of [background, shell("touch a", { endUnseen: true })])
      expect((await proposeAction(agent, call)).undo).toEqual({
        extent: "none",
        why: expect.stringContaining("will not say when it ends"),
      });
  });

  it("loses its promise, and has it again if an outcome still comes", async () => {
    const { agent, meanwhile } = await machine();
    const { id } = await meanwhile(proposeAction(agent, shell("touch a")), "snapshot", COVERED);
    expect((await settleAction(agent, id, { status: "unknown" })).undo?.extent).toBe("none");
    const found = { status: "done", differences: differences([DELETED]) };
    expect((await meanwhile(settleAction(agent, id, { status: "ok" }), "read_back", found)).undo).toEqual({
      extent: "full",
    });
  });
});

describe("changes that need a tick", () => {
  it("stay after one click, are said to, and can be ticked afterwards", async () => {
    const { run, restore } = await machine();
    const { id } = await run([EDITED, DELETED, ADDED]);
    expect((await readReceipt(person, id)).card.restores).toBe(
      "Undo brings back notes.md. 2 other changes will stay unless ticked.",
    );
    const click = await restore(startUndo(person, id), [DELETED]);
    expect(click.asked.ticked).toBeUndefined();
    expect(summary(await wireAction(id))).toContain(
      "It was partly undone. 2 changes that were not ticked stay.",
    );
    expect(await readRollback(person, click.undoId)).toMatchObject({
      extent: "partial",
      notUndone: expect.stringContaining("2 changes"),
    });
    expect(await outcomeOf(startUndo(person, id))).toBe("conflict");

    const tick = { ticked: [EDITED.name] };
    const second = await restore(startUndo(person, id, tick), [EDITED]);
    expect(second.asked).toMatchObject({ ...tick, restored: [[]] });
    expect(await readUndoAttempt(person, second.undoId)).toMatchObject({ ...tick, stayed: 1 });
    expect((await readReceipt(person, id)).steps.at(-2)).toMatchObject({ ...tick, facts: { ticked: 1 } });
    expect((await readChanges(person, id)).takenBack).toEqual(tick.ticked);
    expect(await outcomeOf(startUndo(person, id, tick))).toBe("conflict");

    await restore(startUndo(person, id, { ticked: "all" }), [ADDED]);
    expect(summary(await wireAction(id))).toContain("It was undone");
    expect(await outcomeOf(startUndo(person, id, { ticked: "all" }))).toBe("conflict");
  });

  it("leave a window when they are all there is, in which a click does nothing", async () => {
    const { run, restore } = await machine();
    const { id } = await run([EDITED]);
    expect(await wireAction(id)).toMatchObject({
      undoUntil: expect.any(String),
      undo: { byTick: 1, onlyByTick: true },
    });
    await expect(startUndo(person, id, { ticked: [] })).rejects.toThrow("Tick those to take back");
    await expect(startUndo(person, id, { ticked: ["app.js"] })).rejects.toThrow("“app.js” is not among");
    await expect(startUndo(person, id, { ticked: "some" })).rejects.toThrow("ticked");
    await restore(startUndo(person, id, { ticked: ["/p"] }), [EDITED]);
    expect(await wireAction(id)).toMatchObject({ state: "undone", undo: { extent: "full" } });
  });

  it("are counted beyond those listed, also when a folder takes them back", async () => {
    const { run, restore } = await machine();
    const inner = change("out/a", null, "a", true);
    const { id } = await run([], { found: { differences: differences([EDITED, inner], 70) } });
    expect((await wireAction(id)).undo?.byTick).toBe(72);
    await restore(startUndo(person, id, { ticked: ["/p/out"] }), [], {
      differences: differences([inner], 70),
    });
    expect((await wireAction(id)).undo?.byTick).toBe(1);
  });

  it("count as undone when they come along with a ticked one, and a folder only if nothing stays in it", async () => {
    const { run, restore } = await machine();
    const folder = { ...change("out", null, "", true), after: { summary: "Folder, mode 755", text: "" } };
    const [data, side, other] = ["a.db", "a.db-wal", "b"].map((name) =>
      change(`out/${name}`, null, "x", true),
    ) as [Item, Item, Item];
    const { id } = await run([folder, data, side, other]);
    await restore(startUndo(person, id, { ticked: [data.name] }), [folder, data, side]);
    expect([(await readChanges(person, id)).takenBack, (await wireAction(id)).undo?.byTick]).toEqual([
      [data.name, side.name],
      2,
    ]);
    await restore(startUndo(person, id, { ticked: [other.name] }), [folder, other]);
    expect((await wireAction(id)).undo?.byTick).toBeUndefined();
  });

  it("are ticked by a masked name, which only the companion gets in clear", async () => {
    const { run, restore } = await machine();
    const named = change(`${SECRET}.txt`, null, "x", true);
    const { id } = await run([named]);
    const ticked = [(await readChanges(person, id)).differences!.items[0]!.name];
    expect((await restore(startUndo(person, id, { ticked }), [named])).asked.ticked).toEqual([named.name]);
    expect((await wireAction(id)).undo?.byTick).toBeUndefined();
    expect(await everythingStored()).not.toContain(SECRET);
  });

  it("are passed over by a session's undo, which says so", async () => {
    const { name: agent, run, restore } = await machine();
    const call = { session: "s" };
    const [first, second] = [await run([DELETED, ADDED], { call }), await run([EDITED], { call })];
    await run([], { call });
    expect(await readSessionUndo(person, { agent, ...call })).toMatchObject({
      total: 1,
      staying: 0,
      byTick: 2,
    });
    const { asked } = await restore(startSessionUndo(person, { agent, ...call, ticked: "all" }), [DELETED]);
    expect([asked.ticked, await stateOf(first.id), await stateOf(second.id)]).toEqual([
      undefined,
      "undone",
      "settled",
    ]);
  });
});

describe("a released call", () => {
  it("that deleted older work raises an alert which offers its undo, and no other disturbs the Inbox", async () => {
    const { run, restore } = await machine();
    const { since } = await readInbox(person);
    const parent = await run([], { call: { session: "root" } });
    await age(parent.id, 600);
    await run([ADDED], { call: { session: "child", parentSession: "root" } });
    expect([await listAlerts(person), await eventsOf(parent.id)]).toEqual([[], ["proposed", "settled"]]);

    const found = { lostWork: { files: 3, first: DELETED.name } };
    const { id, asked } = await run([DELETED], {
      call: { session: "grandchild", parentSession: "child" },
      found,
    });
    expect(asked.sessionSeconds).toBeGreaterThanOrEqual(600);
    expect(await listAlerts(person)).toMatchObject([
      {
        message: expect.stringContaining("deleted older work that git does not have: notes.md, and 2 more."),
        undoable: { id, state: "settled", undoUntil: expect.any(String) },
      },
    ]);
    expect((await readInbox(person, { since })).cards).toEqual([]);
    await restore(startUndo(person, id), [DELETED]);
    expect((await listAlerts(person))[0]!.undoable?.state).toBe("undone");
  });
});

describe("taking an undo back", () => {
  const RETURNED = change("notes.md", null, "mine\n");

  it("happens once under a race, is linked both ways, and lets the action be undone again", async () => {
    const { run, restore } = await machine();
    const { id, asked } = await run([DELETED]);
    const undone = await restore(startUndo(person, id), [DELETED]);
    expect(undone.asked.keepSeconds).toBeGreaterThan(900);
    expect(await outcomeOf(startRedo(await newActor("auditor"), undone.undoId))).toBe("forbidden");

    const clicks = await Promise.allSettled([1, 2, 3, 4].map(() => startRedo(person, undone.undoId)));
    const started = clicks.flatMap((click) => (click.status === "fulfilled" ? click.value : []));
    expect(started).toHaveLength(1);
    const redone = await restore(Promise.resolve(started[0]!), [RETURNED]);
    expect([redone.asked.snapshotId, redone.asked.keepSeconds]).toEqual([undone.undoId, undefined]);
    expect([await stateOf(id), (await eventsOf(id)).at(-1)]).toEqual(["settled", "redone"]);
    expect((await readRollback(person, undone.undoId)).reversedById).toBe(redone.undoId);
    expect((await readRollback(person, redone.undoId)).reversesId).toBe(undone.undoId);
    await expect(startRedo(person, undone.undoId)).rejects.toThrow("already been taken back");
    await expect(startRedo(person, redone.undoId)).rejects.toThrow("Undo the action again");

    const again = await restore(startUndo(person, id), [DELETED]);
    expect([again.asked.snapshotId, again.asked.restored]).toEqual([asked.snapshotId, undefined]);
  });

  it("stops at a later edit with the undo standing, and goes on after a restart", async () => {
    const { run, restore } = await machine();
    const { id } = await run([DELETED]);
    const { undoId } = await restore(startUndo(person, id), [DELETED]);
    await restore(startRedo(person, undoId), [{ ...RETURNED, now: file("edited\n")! }], {
      status: "conflict",
    });
    expect(await wireAction(id)).toMatchObject({
      state: "undone",
      reason: "The undo was not taken back, because of a later change to notes.md. Nothing was touched.",
    });
    // Recorded by a replica that stopped before it ran it.
    const left = await withAction(id, (locked) =>
      beginUndo(locked, person as PersonActor, { reversesId: undoId }),
    );
    await restore(
      resumeUndos().then(() => left),
      [RETURNED],
    );
    expect(await stateOf(id)).toBe("settled");
  });

  it("goes newest first, and counts what stays again", async () => {
    const { run, restore } = await machine();
    const { id } = await run([DELETED, EDITED]);
    const first = await restore(startUndo(person, id), [DELETED]);
    const second = await restore(startUndo(person, id, { ticked: "all" }), [EDITED]);
    await expect(startRedo(person, first.undoId)).rejects.toThrow("A later undo");
    await restore(startRedo(person, second.undoId), [EDITED]);
    expect(await wireAction(id)).toMatchObject({ state: "undone", undo: { byTick: 1 } });
    expect((await readChanges(person, id)).takenBack).toEqual([]);
  });

  it("is not offered where nothing was kept, nor after its window, when the raw values go", async () => {
    const { run, restore } = await machine();
    const [final, late] = [await run([DELETED]), await run([DELETED])];
    const unkept = await restore(startUndo(person, final.id), [DELETED], {
      kept: { whyNot: "The disk is full." },
    });
    expect((await readUndoAttempt(person, unkept.undoId)).reason).toContain(
      "cannot be taken back. The disk is full.",
    );
    expect(await outcomeOf(startRedo(person, unkept.undoId))).toBe("conflict");

    const { undoId } = await restore(startUndo(person, late.id), [DELETED]);
    await age(late.id, 1000);
    await closeWindows();
    expect(await outcomeOf(startRedo(person, undoId))).toBe("expired");
    expect(await db().action.count({ where: { id: { in: [final.id, late.id] }, sealedUndo: null } })).toBe(2);
  });
});

describe("what a session changed", () => {
  it("joins its actions and its subagents', masked and with git last, until retention removes it", async () => {
    const { name: agent, run, restore } = await machine();
    const [call, subagent] = [{ session: "s" }, { session: "sub", parentSession: "s" }];
    const git: Item = { ...change(".git", "a", "b"), isGit: true };
    const ran = [
      await run([git, change("a.txt", "1\n", "2\n"), change("tmp", null, "t")], { call }),
      await run([change("a.txt", "2\n", `${SECRET}\u202E\n`), change("tmp", "t", null), git], {
        call: subagent,
      }),
      await run([change("b.txt", "1\n", "2\n")], { call }),
      await run([change("b.txt", "someone else's\n", "3\n")], { call }),
      await run([DELETED, ADDED], { call }),
    ];
    await run([change("other", null, "x")], { call: { session: "another" } });
    await run([], { call: { ...call, tool: "terminal", args: { command: "touch a && npm test" } } });
    await restore(startUndo(person, ran[4]!.id), [DELETED]);
    for (const { id } of ran) await age(id, 1000);
    await closeWindows();

    const { changes, files, leftOut } = await readSessionChanges(person, { agent, ...call });
    expect(changes.map(({ name, actions }) => `${name} ${actions.length}`)).toEqual([
      "/p/a.txt 2",
      "/p/b.txt 1",
      "/p/b.txt 1",
      "/p/out.log 1",
      "/p/.git 2",
    ]);
    expect(changes[0]).toMatchObject({
      before: { text: "1\n" },
      after: { text: expect.stringContaining("⟨U+202E⟩") },
    });
    expect(JSON.stringify(changes)).not.toContain(SECRET);
    expect([files, leftOut.undone, leftOut.unseen]).toEqual([
      { added: 1, changed: 2, deleted: 0, needTick: 0 },
      1,
      0,
    ]);

    await removeContentBefore(new Date(Date.now() + 1000));
    expect(await readSessionChanges(person, { agent, ...call })).toMatchObject({
      changes: [],
      leftOut: { removed: 5 },
    });
  });

  it("keeps a bounded amount of text for one action, and every name", async () => {
    const { run } = await machine();
    const big = Array.from({ length: 20 }, (_, n) =>
      change(`f${n}`, "a\n".repeat(4000), "b\n".repeat(4000), true),
    );
    const { items } = (await readChanges(person, (await run(big)).id)).differences!;
    expect([items.length, items.filter(({ after }) => after?.text).length]).toEqual([20, 6]);
  });
});
