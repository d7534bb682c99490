import fs from "node:fs";
import { expect, it } from "vitest";
import { SYSTEM } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { currentPolicy } from "@/lib/services/policies";
import { newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { scratchHome, skillText } from "@/test/scratch-home";
import { listAlerts } from "../alerts/list";
import { proposeAction } from "../gate/propose";
import { inEachOpen } from "./incident";
import { job, jobsFile, machine } from "@/test/incident";
import { recordLapses } from "./steps/lapses";
import { openIncident } from "./open";
import { liftSteps, quarantineSkill, retryStep } from "./quarantine";
import { closeIncident, recordReview } from "./review";
import { previewRollback, rollBack } from "./roll-back";

withGate();

const at = (name: string) => `skills/${name}/SKILL.md`;
const skills = (...names: string[]) => Object.fromEntries(names.map((name) => [at(name), skillText(name)]));
const quarantined = async () => (await currentPolicy()).policy.quarantinedSkills;

it("contains a skill in every profile, says done only once read back, and puts back byte for byte", async () => {
  const config = "# Mine.\r\nmodel: x\r\nmemory:\r\n  write_approval: true\r\n";
  const cron = jobsFile(
    job("a", ["ops/mailer"]),
    job("b", ["other"]),
    job("c", ["mailer"], { enabled: false }),
  );
  const first = await machine({ "config.yaml": config, "cron/jobs.json": cron, ...skills("mailer") });
  const second = await machine({ [at("ops/mailer")]: skillText("renamed") });
  const bystander = await machine(skills("mailer_2"));
  const incident = await first.open(at("mailer"));
  await incident.quarantine();
  expect(await incident.statuses()).toMatchObject({
    "Block mailer at the gate": "done",
    "Disable mailer": "waiting",
  });
  const viewing = await proposeAction(await newActor("agent"), {
    tool: "skill_view",
    args: { name: "renamed" },
  });
  expect(viewing.state).toBe("blocked");

  for (const each of [first, second]) await each.serve();
  const { steps, agents, missing } = await incident.read();
  expect([new Set(steps.map(({ status }) => status)), agents, missing]).toEqual([
    new Set(["done"]),
    [first.name, second.name],
    [],
  ]);
  expect(second.read("config.yaml")).toMatch(/- mailer\n.*- renamed/);
  expect(first.jobs().map(({ enabled }) => enabled)).toEqual([false, true, false]);
  expect(await db().fileVersion.count({ where: { source: "outside" } })).toBe(0);

  await incident.liftSettings();
  expect(await outcomeOf(incident.resume("a", "c"))).toBe("conflict");
  await incident.resume("a");
  expect(await outcomeOf(incident.resume("c"))).toBe("conflict");
  for (const each of [first, second]) await each.serve();
  await incident.resume("c");
  expect([first, second, bystander].map((each) => each.read("config.yaml"))).toEqual([config, "", ""]);
  expect(first.jobs().map(({ enabled }) => enabled)).toEqual([true, true, false]);
  expect(await incident.statuses()).toMatchObject({ "Resume the job a": "done", "Resume the job c": "left" });
  expect(await quarantined()).toEqual([]);
});

it("leaves a skill disabled that was, and keeps what someone changed meanwhile", async () => {
  const home = await machine({
    "config.yaml": "skills:\n  disabled: [old]\n",
    "cron/jobs.json": jobsFile(job("a", ["old"])),
    ...skills("old"),
  });
  const incident = await home.contain(at("old"));
  home.write("config.yaml", `${home.read("config.yaml")}model: later\n`);
  home.write("cron/jobs.json", jobsFile({ ...home.jobs()[0], paused_reason: "Month end" }));
  await home.report();
  await incident.liftSettings();
  await incident.resume("a");
  await home.serve();
  expect(home.read("config.yaml")).toBe("skills:\n  disabled: [old]\nmodel: later\n");
  expect(home.jobs()).toMatchObject([{ enabled: false, paused_reason: "Month end" }]);
  expect(await incident.statuses()).toMatchObject({ "Enable old again": "left", "Resume the job a": "left" });
});

it.each([
  ["first", "second"],
  ["fourth", "third"],
])("keeps what another incident needs until that one lets go too: %s, then %s", async (earlier, later) => {
  const names = earlier === "first" ? [earlier, later] : [later, earlier];
  const home = await machine({ "cron/jobs.json": jobsFile(job("both", names)), ...skills(...names) });
  const incidents = new Map([
    [names[0], await home.open(at(names[0]!))],
    [names[1], await home.open(at(names[1]!))],
  ]);
  for (const incident of incidents.values()) await incident.quarantine();
  await home.serve();
  async function lift(name: string) {
    await incidents.get(name)!.liftSettings();
    await incidents.get(name)!.resume("both");
    await home.serve();
  }
  await lift(earlier);
  expect(home.read("config.yaml").match(/write_approval: true/g)).toHaveLength(2);
  expect([home.read("config.yaml").includes(earlier), home.jobs()[0]!.enabled]).toEqual([false, false]);
  expect(await quarantined()).toEqual([later]);
  await lift(later);
  expect(home.read("config.yaml")).not.toMatch(new RegExp(`write_approval|${later}`));
  expect(home.jobs()[0]!.enabled).toBe(true);
});

it("stops saying done when the policy, the config or a job no longer holds, and alerts once", async () => {
  const home = await machine({ "cron/jobs.json": jobsFile(job("a", ["drifter"])), ...skills("drifter") });
  const incident = await home.contain(at("drifter"));
  await setPolicy("mode: smart\n");
  home.write("config.yaml", "skills: { write_approval: true }\nmemory: { write_approval: true }\n");
  home.write("cron/jobs.json", jobsFile(job("a", ["drifter"]), job("new", ["drifter"])));
  await home.report();
  const failed = async () =>
    (await incident.read()).steps.filter(({ status }) => status === "failed").map(({ kind }) => kind);
  expect(await failed()).toEqual(["block_loading", "disable_skill", "pause_job"]);
  expect((await incident.read()).missing).toEqual([{ title: "Pause the job new", agent: home.name }]);
  for (let round = 0; round < 2; round++) await inEachOpen(recordLapses);
  expect((await listAlerts(home.lead)).filter(({ incidentId }) => incidentId === incident.id)).toMatchObject([
    { occurrences: 3 },
  ]);

  await incident.quarantine();
  await home.serve();
  expect([await failed(), await quarantined()]).toEqual([[], ["drifter"]]);
  expect(home.jobs().map(({ enabled }) => enabled)).toEqual([false, false]);
});

it("makes a step manual with an older companion or a broken config, and failed when the file has moved on", async () => {
  const home = await machine({
    "config.yaml": "a: [",
    "cron/jobs.json": jobsFile(job("a1", ["stuck"])),
    ...skills("stuck"),
  });
  const incident = await home.open(at("stuck"));
  await incident.quarantine();
  await home.serve(["pause_job"]);
  const [pausing, disabling] = [await incident.step("Pause"), await incident.step("Disable")];
  expect(pausing).toMatchObject({
    status: "manual",
    byHand: expect.stringContaining("hermes cron pause a1"),
  });
  expect(disabling).toMatchObject({ status: "manual", note: expect.stringContaining("config.yaml, line 1") });

  home.write("config.yaml", "a: 1\n");
  await home.report();
  home.write("config.yaml", "a: 2\n");
  const retry = async ({ id: stepId }: { id: string }) => {
    await retryStep(home.lead, { id: incident.id, stepId });
    await home.serve();
  };
  await retry(disabling);
  expect([(await incident.step("Disable")).status, home.read("config.yaml")]).toEqual(["failed", "a: 2\n"]);
  for (const step of [disabling, pausing]) await retry(step);
  expect(await incident.statuses()).toMatchObject({ "Disable stuck": "done", "Pause the job a1": "done" });
});

it("makes a shared folder read-only, rolls back inside it, and puts its modes back", async () => {
  const shared = scratchHome({ "team/SKILL.md": skillText("team") });
  const config = `skills:\n  external_dirs: [${shared.path}]\n`;
  const home = await machine({ "config.yaml": config }, [shared.path]);
  const modes = () => ["", "team", "team/SKILL.md"].map((path) => fs.statSync(shared.at(path)).mode & 0o777);
  const before = modes();
  shared.write("team/SKILL.md", skillText("team", "Bad.\n"));
  const incident = await home.contain(shared.at("team/SKILL.md"));
  // No mode stops root, and the step says so.
  expect((await incident.step("Make the shared")).status).toBe(process.getuid!() === 0 ? "manual" : "done");
  expect(await quarantined()).toContain(shared.at("team"));

  const choice = { id: incident.id, changeId: incident.changeId };
  await rollBack(home.lead, { ...choice, shown: (await previewRollback(home.lead, choice)).shown });
  await home.serve();
  expect([shared.read("team/SKILL.md"), modes()]).toEqual([
    skillText("team"),
    before.map((mode) => mode & ~0o222),
  ]);
  await incident.liftSettings();
  await home.serve();
  expect([modes(), home.read("config.yaml")]).toEqual([before, config]);
});

it("closes without a host that is gone, but not without a cause, and then changes no more", async () => {
  const home = await machine(skills("late"));
  const incident = await home.open(at("late"));
  const { id } = incident;
  await incident.quarantine();
  expect(await outcomeOf(closeIncident(home.lead, { id }))).toBe("invalid");
  await recordReview(home.lead, { id, cause: "A typo." });
  expect(await outcomeOf(closeIncident(home.lead, { id }))).toBe("conflict");
  await db().host.update({ where: { id: home.hostId }, data: { lastSeenAt: new Date(0) } });
  expect(await incident.step("Disable")).toMatchObject({
    status: "waiting",
    note: expect.stringContaining("offline"),
  });
  await closeIncident(home.lead, { id });
  expect((await incident.step("Disable")).status).toBe("manual");
  expect(await outcomeOf(incident.liftSettings())).toBe("conflict");
  expect((await home.open(at("late"))).id).not.toBe(id);
});

it("lets only a security lead act, opens one incident for a skill, and none for other files", async () => {
  const home = await machine({ ...skills("one"), "skills/one/references/x/SKILL.md": "An example.\n" });
  const { id, changeId } = await home.open(at("one"));
  expect((await home.open("skills/one/references/x/SKILL.md")).id).toBe(id);
  expect(await outcomeOf(home.open("config.yaml"))).toBe("invalid");
  const input = { id, changeId, versionId: changeId, stepId: id, stepIds: [id], cause: "x", shown: "" };
  const works = [
    openIncident,
    quarantineSkill,
    retryStep,
    liftSteps,
    previewRollback,
    rollBack,
    recordReview,
    closeIncident,
  ];
  for (const actor of [
    await newActor("auditor"),
    await newActor("approver"),
    await newActor("agent"),
    SYSTEM,
  ])
    for (const work of works) expect(await outcomeOf(work(actor, input))).toBe("forbidden");
});
