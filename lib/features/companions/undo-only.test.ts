import { expect, it } from "vitest";
import { listProfiles } from "@/lib/profiles/list-hosts";
import { OPERATOR } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { newActor, withGate } from "@/test/gate";
import { proposeAction } from "../gate/propose";
import { readAgentPosture } from "../posture/read";
import { createToken } from "../tokens/create";
import { reportProfile } from "./report";

withGate();

async function served(name: string) {
  const [host, { token }] = [await newActor("host"), await createToken(OPERATOR, { role: "agent", name })];
  const report = (home: string, agentToken = token) =>
    reportProfile(host, {
      home,
      name,
      agentToken,
      undoOnly: true,
      writeGates: null,
      files: null,
      records: [],
    });
  return { agent: await authenticate(token), report, first: await report("/companion/agents/a") };
}

it("shows an agent with hooks as no Hermes profile", async () => {
  const { agent } = await served("claude");
  expect([await listProfiles(OPERATOR), (await readAgentPosture(OPERATOR, agent.id!)).profile]).toEqual([
    [],
    null,
  ]);
});

it("takes the agent's own token, and follows it to another folder", async () => {
  const { report, first } = await served("codex");
  await expect(report("/companion/agents/b", "csa_unknown")).rejects.toMatchObject({ code: "forbidden" });
  expect(await report("/companion/agents/b")).toEqual(first);
});

it("labels a call by its adapter's word that the companion cannot start", async () => {
  const { agent } = await served("gemini");
  const call = { tool: "terminal", args: { command: "rm -r old" }, cwd: "/srv/site", companionDown: true };
  expect((await proposeAction(agent, call)).undo).toEqual({
    extent: "none",
    why: expect.stringContaining("companion cannot start"),
  });
});
