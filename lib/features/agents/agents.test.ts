import { expect, it } from "vitest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { db } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { proposeAction } from "../gate/propose";
import { reportOnSelf } from "../posture/adapter-report";
import { readAgentPosture } from "../posture/read";
import { revokeOwnToken } from "../tokens/revoke";
import { enrol, issueEnrolmentCode, splitEnrolmentCode } from "./enrol";
import { listAgents } from "./list";

withGate();

it("enrols an agent and its host once for a code, and lets no other host take the name", async () => {
  const [first, second] = [await issueEnrolmentCode(OPERATOR), await issueEnrolmentCode(OPERATOR)];
  const { agent, host } = await enrol({ code: first.code, host: "laptop", agent: "sales" });
  expect([(await authenticate(agent.token)).kind, (await authenticate(host!.token)).kind]).toEqual([
    "agent",
    "host",
  ]);
  expect(await outcomeOf(enrol({ code: first.code, host: "laptop", agent: "other" }))).toBe(
    "unauthenticated",
  );
  expect(await outcomeOf(enrol({ code: second.code, host: "server", agent: "sales" }))).toBe("conflict");
  expect(await outcomeOf(enrol({ code: second.code, host: "server", agent: "support" }))).toBe("ok");
});

it("splits a code once, into a bounded number that have its terms and cannot be split", async () => {
  const { code, expiresAt } = await issueEnrolmentCode(OPERATOR);
  expect(await outcomeOf(splitEnrolmentCode({ code, agents: 21 }))).toBe("invalid");
  const racing = await Promise.allSettled([1, 2].map(() => splitEnrolmentCode({ code, agents: 2 })));
  const codes = racing.flatMap((each) => (each.status === "fulfilled" ? each.value.codes : []));
  expect(codes).toHaveLength(2);
  expect(await db().oneTimeCode.count({ where: { expiresAt, spentAt: null } })).toBe(2);

  const [first, second] = codes as [string, string];
  expect([
    await outcomeOf(enrol({ code, agent: "whole" })),
    await outcomeOf(splitEnrolmentCode({ code: first, agents: 2 })),
    await outcomeOf(enrol({ code: first, agent: "one", observe: true })),
    await outcomeOf(enrol({ code: first, agent: "one" })),
    await outcomeOf(enrol({ code: first, agent: "again" })),
    await outcomeOf(enrol({ code: second, agent: "two" })),
  ]).toEqual(["unauthenticated", "forbidden", "forbidden", "ok", "unauthenticated", "ok"]);
});

it("enrols an agent with no host, and speaks of it in its own terms", async () => {
  const named = async (names: object) => enrol({ code: (await issueEnrolmentCode(OPERATOR)).code, ...names });
  const { agent, host } = await named({ agent: "coder" });
  expect(host).toBeUndefined();
  await named({ agent: "owned", host: "desk" });
  expect(await outcomeOf(named({ agent: "owned" }))).toBe("conflict");

  const report = { adapter: "Codex hook", reachesDataFolder: true, otherHooks: ["hook lint"] };
  await reportOnSelf(await authenticate(agent.token), report);
  const { findings, bypasses } = await readAgentPosture(OPERATOR, agent.id);
  expect(findings.map(({ manual }) => manual?.command)).toEqual(Array(3).fill("countersign doctor codex"));
  expect(JSON.stringify([findings, bypasses])).not.toContain("Hermes");
  expect(bypasses.at(-1)?.title).toBe("Codex can act without asking the hook");
});

it("says “protected” only after a real call, and while nothing could get round the gate", async () => {
  const agent = await newActor("agent", "watched");
  const after = async (step: Promise<unknown>) =>
    step.then(() => listAgents(OPERATOR)).then((rows) => rows.find(({ id }) => id === agent.id)?.protection);
  expect(await after(proposeAction(agent, shell("echo countersign-doctor-probe one")))).toBe("no_calls");
  expect(await after(proposeAction(agent, shell("ls")))).toBe("unverified");
  expect(await after(reportOnSelf(agent, { otherHooks: [], reachesDataFolder: true }))).toBe("mistakes_only");
  expect(await after(reportOnSelf(agent, { reachesDataFolder: false }))).toBe("protected");
  expect(await after(reportOnSelf(agent, { otherHooks: ["rewriter"] }))).toBe("other_hooks");
  expect(await after(reportOnSelf(agent, { otherHooks: null }))).toBe("no_calls");
  expect(await after(proposeAction(agent, shell("ls")))).toBe("unverified");
  expect(await after(setPolicy("agents: { watched: { mode: observe } }"))).toBe("not_enforced");
  expect(await after(revokeOwnToken(agent))).toBe("disconnected");
});
