import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { keepListening } from "@/lib/services/db/signals";
import { watchedFolder } from "@/test/evidence";
import { decide, heldAction, newActor, withGate } from "@/test/gate";
import { newHost } from "@/test/host";
import { createGrant } from "../../grants/create";
import { createToken } from "../../tokens/create";
import { claimAction } from "../claim";
import { proposeAction } from "../propose";

withGate();
const ended = new AbortController();
beforeAll(() => void keepListening(ended.signal));
afterAll(() => ended.abort());

/** These files are there before the session begins. */
async function project(files: Record<string, string>) {
  const work = watchedFolder(files);
  await sleep(15);
  work.past.since = Date.now();
  await sleep(15);
  return work;
}

describe("a delete that is released on the strength of a snapshot", () => {
  let agents = 0;
  async function withCompanion() {
    const { token } = await createToken(OPERATOR, { role: "agent", name: `watched-${++agents}` });
    const host = await newHost(token);
    await host.report([]);
    await host.jobs();
    return { host, agent: await authenticate(token), work: await project({ "notes.txt": "older" }) };
  }
  const HELD = { verdict: "hold", findings: [{ rule: "no_snapshot" }] };

  it("runs once the snapshot is taken whole", async () => {
    const { host, agent, work } = await withCompanion();
    const action = proposeAction(agent, work.looked("rm notes.txt"));
    await host.answerNext({ status: "done", files: 1 });
    expect(await action).toMatchObject({ verdict: "allow", undo: { extent: "full" } });
  });

  it.each([
    { status: "done", files: 1, leftOut: "There is no room to keep notes.txt." },
    { status: "refused", reason: "It is outside the workspace folders." },
  ])("is held when the companion answers %j", async (answer) => {
    const { host, agent, work } = await withCompanion();
    const action = proposeAction(agent, work.looked("rm notes.txt"));
    for (const kind of ["snapshot", "survey"]) expect((await host.answerNext(answer)).body.kind).toBe(kind);
    expect(await action).toMatchObject(HELD);
  });

  it("is held when its end will not be seen, or the console knows no companion", async () => {
    const { agent, work } = await withCompanion();
    expect(await proposeAction(agent, work.looked("rm notes.txt", { endUnseen: true }))).toMatchObject(HELD);
    expect(await proposeAction(await newActor("agent"), work.looked("rm notes.txt"))).toMatchObject(HELD);
  });

  it("promises no snapshot on a card that has none", async () => {
    const work = await project({ "notes.txt": "older" });
    const { action } = await heldAction(work.looked("rm notes.txt; git push --force"));
    expect(action.findings.map(({ rule }) => rule)).toEqual(["force_push", "no_snapshot"]);
  });
});

describe("an approved delete", () => {
  const FILES = { "exports/may.csv": "1", "exports/server.log": "up\n", "archive/2020.csv": "2" };
  type Work = Awaited<ReturnType<typeof project>>;

  async function claimAfter(change: (work: Work) => void, before = (_work: Work) => {}) {
    const work = await project(FILES);
    before(work);
    const { agent, person, id } = await heldAction(work.looked("rm -r exports/"));
    change(work);
    await decide(person, id, "approve");
    return claimAction(agent, id, work.looked("rm -r exports/"));
  }

  it.each<[string, (work: Work) => void]>([
    ["a log grows", ({ at }) => fs.appendFileSync(at("exports/server.log"), "more\n")],
    ["a log is begun", ({ write }) => write("exports/worker.log.1", "up\n")],
    ["a cache appears", ({ write }) => write("exports/__pycache__/a.pyc", "x")],
    ["a file goes", ({ at }) => fs.rmSync(at("exports/may.csv"))],
  ])("runs although %s", async (_what, change) => {
    expect((await claimAfter(change)).state).toBe("released");
  });

  it("runs although the session's own job goes on writing there", async () => {
    const part = (name: string) => (work: Work) => work.write(`exports/${name}.csv`, "3");
    expect((await claimAfter(part("two"), part("one"))).state).toBe("released");
  });

  it.each<[string, (work: Work) => void]>([
    ["someone saves a file there", ({ write }) => write("exports/june.csv", "3")],
    ["older work is moved there", ({ at }) => fs.renameSync(at("archive"), at("exports/archive"))],
  ])("is cancelled when %s", async (_what, change) => {
    await expect(claimAfter(change)).rejects.toThrow("holds more work than was shown");
  });

  it("is cancelled when its target has become a link to another place", async () => {
    const relink = ({ at }: Work) => {
      fs.rmSync(at("exports"), { recursive: true });
      fs.symlinkSync("archive", at("exports"));
    };
    await expect(claimAfter(relink)).rejects.toThrow("leads elsewhere");
  });
});

it("lets no grant follow a link to a credential", async () => {
  const [work, agent] = [await project({ ".ssh/id_ed25519": "key", "site/a": "" }), await newActor("agent")];
  fs.symlinkSync("../.ssh/id_ed25519", work.at("site/notes"));
  const terms = { pattern: "git push --force", agentId: agent.id, subagents: false, minutes: 5 };
  await createGrant(await newActor("security"), terms);
  const verdictWith = async (file: string) =>
    (await proposeAction(agent, work.looked(`git push --force && cat site/${file}`, { home: work.path })))
      .verdict;
  expect([await verdictWith("a"), await verdictWith("notes")]).toEqual(["allow", "hold"]);
});
