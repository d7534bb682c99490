import { expect, it } from "vitest";
import { sha256 } from "@/lib/core/sha256";
import { db } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { newActor, withGate } from "@/test/gate";
import { machine } from "@/test/incident";
import { skillText } from "@/test/scratch-home";
import { proposeAction } from "../gate/propose";
import { recordReview } from "./review";

withGate();

it("takes only a run since it was opened as the canary's result, with what weakens it", async () => {
  const path = "skills/tried/SKILL.md";
  const home = await machine({ [path]: skillText("tried") });
  const incident = await home.open(path);
  const { id: actionId } = await proposeAction(await newActor("agent"), {
    tool: "terminal",
    args: { command: "rm -r build" },
  });
  const run = { passed: true, failures: [], denied: [], deniedCount: 0, newCount: 0, seconds: 1 };
  const [trialId, skills] = [newId(), ["tried"]];
  const taskSet = { version: "1", sha256: sha256("") };
  await db().canaryRun.create({
    data: {
      id: trialId,
      actionId,
      profileId: await home.report(),
      digest: "",
      skills,
      state: "finished",
      requestedBy: "lead",
      requestedAt: new Date(0),
      endedAt: new Date(0),
      report: {
        format: 1,
        taskSet,
        skills,
        tasks: [{ id: "a", before: run, after: run }],
        notes: ["No task loaded it."],
      },
    },
  });
  async function record() {
    await recordReview(home.lead, { id: incident.id, cause: "A typo.", canary: { trialId } });
    return (await incident.read()).canary!.summary;
  }
  await expect(record()).rejects.toMatchObject({ code: "conflict" });
  await db().canaryRun.updateMany({ data: { endedAt: new Date(Date.now() + 1000) } });
  expect(await record()).toMatch(/^1 of 1 .* No task loaded it. The write that it tried was not in place.$/);
  await db().action.update({ where: { id: actionId }, data: { state: "settled" } });
  expect(await record()).toMatch(/No task loaded it.$/);
});
