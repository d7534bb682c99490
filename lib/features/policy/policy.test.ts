import { expect, it } from "vitest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { shell, tool } from "@/test/calls";
import { newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { proposeAction } from "../gate/propose";
import { addBoundariesToDraft, checkDraft } from "./draft";
import { importPolicyFile } from "./import-file";
import { readPolicy, readPolicyChange } from "./read";
import { replayDraft } from "./replay";
import { savePolicy } from "./save";
import { classifyName } from "./unclassified";

withGate();

it("replays a draft over history, loosenings first, and changes nothing", async () => {
  const agent = await newActor("agent");
  for (const command of ["ls", "git push", "git push"]) await proposeAction(agent, shell(command));
  await proposeAction(agent, shell("rm -r build", { context: "cron" }));
  await proposeAction(agent, shell("make"));
  const { version } = await readPolicy(OPERATOR);
  expect(await replayDraft(OPERATOR, 'deny: ["make*"]\nheadless: { cron: hold }')).toMatchObject({
    replayed: 5,
    changed: 2,
    loosened: 1,
    changes: [
      { from: "block", to: "hold" },
      { from: "allow", to: "block" },
    ],
  });
  expect((await readPolicy(OPERATOR)).version).toBe(version);
});

it.each([
  ["YAML", "mode: smart\ndeny: [unclosed"],
  ["schema", "mode: smart\nhold_seconds: soon"],
  ["CEL", 'mode: smart\ntools: [{ match: x, score: "args.price <" }]'],
])("refuses a %s error by its line, and keeps the old policy in force", async (_kind, text) => {
  const version = await setPolicy('deny: ["git push*"]');
  await expect(setPolicy(text)).rejects.toThrow("line 2");
  expect((await readPolicy(OPERATOR)).version).toBe(version);
  expect((await proposeAction(await newActor("agent"), shell("git push"))).state).toBe("blocked");
});

it("holds an action whose score cannot be worked out", async () => {
  await setPolicy('tools: [{ match: "*set_price", score: "args.price < 10 ? 6 : 0" }]');
  expect((await proposeAction(await newActor("agent"), tool("crm_set_price", {}))).state).toBe("held");
});

it("lets one of two simultaneous saves win, and keeps each version's text", async () => {
  const baseVersion = await setPolicy("mode: smart");
  const saves = ["mode: manual", "mode: manual"].map((text) =>
    outcomeOf(savePolicy(OPERATOR, { text, baseVersion })),
  );
  expect((await Promise.all(saves)).sort()).toEqual(["conflict", "ok"]);
  expect(await readPolicyChange(OPERATOR, { version: baseVersion + 1 })).toEqual({
    before: "mode: smart",
    after: "mode: manual",
  });
});

it("imports a file only when it has changed, so a restart keeps later edits", async () => {
  const file = { name: "policy.yaml", text: "hold_seconds: 100\n" };
  expect(await importPolicyFile(file)).toBeGreaterThan(0);
  await setPolicy("hold_seconds: 200");
  expect(await importPolicyFile(file)).toBeUndefined();
  expect(await importPolicyFile({ ...file, text: "hold_seconds: 50\n" })).toBe(
    (await readPolicy(OPERATOR)).version,
  );
});

it("lists an unknown tool until it is classified", async () => {
  const agent = await newActor("agent");
  const call = tool("frobnicate", { level: 2 });
  expect((await proposeAction(agent, call)).state).toBe("held");
  expect((await readPolicy(OPERATOR)).unknownTools).toMatchObject([{ name: "frobnicate", calls: 1 }]);
  await classifyName(await newActor("security"), { kind: "tool", name: "frobnicate", score: 3 });
  expect((await proposeAction(agent, call)).state).toBe("released");
  expect((await readPolicy(OPERATOR)).unknownTools).toEqual([]);
});

it("lists the unfamiliar programs that were not blocked, until they are classified", async () => {
  const agent = await newActor("agent");
  const listed = async () => (await readPolicy(OPERATOR)).unfamiliarPrograms;
  for (const command of ["zed9 up", "git status && zed9 sync", "qux7 up; rm -rf /"])
    await proposeAction(agent, shell(command));
  expect(await listed()).toMatchObject([{ name: "zed9", calls: 2 }]);
  await proposeAction(agent, shell("zed9 up"));
  expect(await listed()).toMatchObject([{ name: "zed9", calls: 3 }]);
  await classifyName(await newActor("security"), { kind: "program", name: "zed9", score: 6 });
  expect((await proposeAction(agent, shell("zed9 up"))).state).toBe("held");
  expect(await listed()).toEqual([]);
});

it.each(["approver", "auditor", "agent"] as const)("lets no %s change or try a policy", async (role) => {
  const actor = await newActor(role);
  const tries = [
    async () => savePolicy(actor, { text: "mode: manual", baseVersion: 1 }),
    async () => classifyName(actor, { kind: "tool", name: "x", score: 0 }),
    async () => replayDraft(actor, ""),
    async () => checkDraft(actor, ""),
    async () => addBoundariesToDraft(actor, { text: "", agentsMd: "" }),
  ];
  for (const attempt of tries) expect(await outcomeOf(attempt())).toBe("forbidden");
});
