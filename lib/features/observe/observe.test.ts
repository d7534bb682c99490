import { expect, it } from "vitest";
import { withAgentMode } from "@/lib/core/grants/agent-mode";
import { DEFAULT_POLICY_TEXT } from "@/lib/core/policy";
import { OPERATOR } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { db } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { enrol, issueEnrolmentCode, readEnrolmentTerms } from "../agents/enrol";
import { listAlerts } from "../alerts/list";
import { proposeAction } from "../gate/propose";
import { createGrant } from "../grants/create";
import { watchObservedAgents } from "./jobs";
import { stopObserving } from "./mode";
import { readObserveReport } from "./report";

withGate();

async function observedAgent(name: string) {
  const { code } = await issueEnrolmentCode(await newActor("security"), { allowsObserve: true });
  return authenticate((await enrol({ code, host: "laptop", agent: name, observe: true })).agent.token);
}

it("switches observe mode on only with a code that allows it, and does not spend one that does not", async () => {
  for (const role of ["approver", "auditor", "agent"] as const)
    expect(await outcomeOf(issueEnrolmentCode(await newActor(role)))).toBe("forbidden");
  const { code } = await issueEnrolmentCode(await newActor("security"));
  expect(await readEnrolmentTerms({ code })).toEqual({ allowsObserve: false });
  expect(await outcomeOf(enrol({ code, host: "laptop", agent: "strict", observe: true }))).toBe("forbidden");
  const strict = await authenticate((await enrol({ code, host: "laptop", agent: "strict" })).agent.token);
  expect(await outcomeOf(readEnrolmentTerms({ code }))).toBe("unauthenticated");

  const agents = [strict, ...(await Promise.all(["one", "two: #2"].map(observedAgent)))];
  const actions = await Promise.all(agents.map((agent) => proposeAction(agent, shell("rm -r build"))));
  expect(actions.map(({ state }) => state)).toEqual(["held", "released", "released"]);
});

it("reports the prompts there would have been, their rules, and the grants that would remove most", async () => {
  const [agent, lead] = [await observedAgent("sales"), await newActor("security")];
  const commands = [
    "ls",
    "git status",
    ...Array(3).fill("rm -r build"),
    "rm -r dist",
    ...Array(2).fill("systemctl restart web"),
  ];
  for (const command of commands) await proposeAction(agent, shell(command));
  await proposeAction(agent, shell("git reset --hard", { context: "cron" }));

  const report = await readObserveReport(await newActor("auditor"), agent.id!);
  expect(report).toMatchObject({ observing: true, calls: 9, prompts: 6, refused: 1, granted: 0 });
  expect(report.rules.map(({ rule, calls }) => [rule, calls])).toEqual([
    ["recursive_delete", 4],
    ["stop_service", 2],
    ["discard_changes", 1],
  ]);
  expect(report.grants).toMatchObject([
    { pattern: "rm -r build", paths: ["/home/agent/project"], calls: 3, destructive: true },
    { pattern: "systemctl restart web", calls: 2, destructive: false },
  ]);

  await createGrant(lead, {
    pattern: "systemctl restart web",
    agentId: agent.id,
    subagents: false,
    minutes: 60,
  });
  expect(await readObserveReport(lead, agent.id!)).toMatchObject({
    prompts: 4,
    granted: 2,
    grants: [{ calls: 3 }],
  });

  expect(await outcomeOf(stopObserving(await newActor("approver"), agent.id!))).toBe("forbidden");
  await stopObserving(lead, agent.id!);
  expect((await proposeAction(agent, shell("rm -r build"))).state).toBe("held");
  expect(await readObserveReport(lead, agent.id!)).toMatchObject({ observing: false, prompts: 4 });
});

it("raises one alert after an agent's first day, also when the policy set the mode", async () => {
  await setPolicy("agents: { late: { mode: observe } }");
  const agent = await newActor("agent", "late");
  await watchObservedAgents();
  await proposeAction(agent, shell("rm -r build"));
  expect(await listAlerts(OPERATOR)).toEqual([]);

  await db().$executeRaw`UPDATE "Observation" SET "startedAt" = "startedAt" - interval '25 hours'`;
  await Promise.all([watchObservedAgents(), watchObservedAgents()]);
  expect(await listAlerts(OPERATOR)).toMatchObject([
    { message: expect.stringMatching(/^late .* 1 call would/), occurrences: 1 },
  ]);
});

it.each([
  DEFAULT_POLICY_TEXT,
  "",
  "# Ours\nagents:\n",
  "\uFEFF# Ours\r\nagents:\r\n  old: { mode: manual } # kept\r\n",
])("keeps the comments of policy %#", (text) => {
  const amended = withAgentMode(text, "sales", "observe");
  for (const comment of text.match(/#[^\r\n]*/g) ?? []) expect(amended).toContain(comment);
  expect(amended).toMatch(/sales[^]*observe/);
});
