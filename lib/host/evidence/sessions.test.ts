import { expect, it } from "vitest";
import { Sessions, sessionsSchema } from "./sessions";

const MINUTE = 60_000;

function companion() {
  let saved = "[]";
  const start = () =>
    new Sessions(sessionsSchema.parse(JSON.parse(saved)), (all) => (saved = JSON.stringify(all)));
  let sessions = start();
  return {
    restart: () => (sessions = start()),
    workspace: (session: string, cwd: string, own = cwd) => sessions.workspace("a", session, cwd, own),
    since: (minute: number, session = "s", parent?: string, agent = "a") =>
      sessions.since(agent, session, parent, minute * MINUTE) / MINUTE,
  };
}

it("counts from a session's first call, also after a restart", () => {
  const { since, restart } = companion();
  expect([since(10), since(50), since(51, "other"), since(52, "s", undefined, "b")]).toEqual([
    10, 10, 51, 52,
  ]);
  restart();
  expect(since(100)).toBe(10);
});

it("counts a subagent from its parent's start, and its work keeps the parent going", () => {
  const { since } = companion();
  since(10);
  expect([since(50, "child", "s"), since(90, "grandchild", "child"), since(130)]).toEqual([10, 10, 10]);
  expect(since(131, "orphan", "")).toBe(131);
});

it("begins again after a long pause, or when the clock was set back", () => {
  const { since } = companion();
  expect([since(10), since(71), since(72), since(5)]).toEqual([10, 71, 71, 5]);
});

it("keeps a session and its subagents in the project where it first worked", () => {
  const { since, workspace, restart } = companion();
  for (const [session, parent] of [["s"], ["child", "s"], ["other"]]) since(10, session, parent);
  expect([workspace("s", "/w/shop"), workspace("s", "/w/blog/a", "/w/blog"), workspace("s", "/w")]).toEqual([
    "/w/shop",
    "/w/blog",
    "/w",
  ]);
  restart();
  since(20);
  expect(["s", "child", "other"].map((session) => workspace(session, "/w/shop/api"))).toEqual([
    "/w/shop",
    "/w/shop",
    "/w/shop/api",
  ]);
});

it("reaches back twelve hours at most", () => {
  const { since } = companion();
  for (let minute = 0; minute < 1000; minute += 20) since(minute);
  expect(since(1000)).toBe(1000 - 12 * 60);
});
