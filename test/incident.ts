import type { JobKind } from "@/lib/core/api/companion-jobs";
import { secondsAfter } from "@/lib/core/time";
import { listAlerts } from "@/lib/features/alerts/list";
import { proposeAction } from "@/lib/features/gate/propose";
import { settleAction } from "@/lib/features/gate/settle";
import type { Connection } from "@/lib/host/companion/connection";
import { ProfileReporter } from "@/lib/host/companion/profile-reporter";
import { openHome } from "@/lib/host/hermes/home";
import type { Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { newActor } from "./gate";
import { hostOf } from "./host-requests";
import { scratchHome } from "./scratch-home";
import { receiveContents, reportProfile } from "@/lib/features/companions/report";
import { answerJob } from "@/lib/features/companions/answer-job";
import { claimJob } from "@/lib/features/companions/claim-job";
import { takeJobs } from "@/lib/features/companions/take-jobs";
import { advanceIncident } from "@/lib/features/incidents/steps/advance";
import { openIncident } from "@/lib/features/incidents/open";
import { liftSteps, quarantineSkill } from "@/lib/features/incidents/quarantine";
import { readIncident } from "@/lib/features/incidents/read";
import { assessIncident } from "@/lib/features/incidents/assess";
import { previewRollback, rollBack } from "@/lib/features/incidents/roll-back";

export const jobsFile = (...jobs: object[]) => JSON.stringify({ jobs });
export const job = (id: string, skills: string[], more: object = {}) => ({
  id,
  name: id,
  skills,
  enabled: true,
  ...more,
});

/** A Hermes home, and the companion's own code to report it and do its jobs, with no HTTP between. */
export async function machine(files: Record<string, string>, allow: string[] = []) {
  const home = scratchHome({ "config.yaml": "", ...files });
  const [actor, lead] = [await newActor("host"), await newActor("security")];
  const { ask, context } = hostOf(home.path, [], { allow });
  const name = `${actor.name}-agent`;

  let reporter = new ProfileReporter(context.bounds, openHome(home.path));
  let profileId = "";
  const connection = {
    client: { url: "http://127.0.0.1:7411" },
    async post(path: string, body: object) {
      if (path === "/contents") return receiveContents(actor, body);
      const reply = await reportProfile(actor, { ...body, name });
      profileId = reply.profileId;
      return reply;
    },
  } as unknown as Connection;

  const report = () => reporter.send(connection, reporter.look()).then(() => profileId);
  const look = () => reporter.look();
  const restart = () => void (reporter = new ProfileReporter(context.bounds, openHome(home.path)));

  /** Moves all that the console knows of this profile's files into the past. */
  async function wait(seconds: number) {
    const back = (time: Date) => secondsAfter(time, -seconds);
    const { listedAt } = await db().profile.findUniqueOrThrow({ where: { id: profileId } });
    await db().profile.update({ where: { id: profileId }, data: { listedAt: back(listedAt!) } });
    for (const { id, at } of await db().fileVersion.findMany({ where: { profileId } }))
      await db().fileVersion.update({ where: { id }, data: { at: back(at) } });
  }

  let agent: Actor | undefined;
  async function call(session: string, tool: string, args: object, more = {}) {
    agent ??= await newActor("agent", name);
    const place = { cwd: "/srv/app", agentHome: home.path, context: "interactive" };
    const { id } = await proposeAction(agent, { tool, args, session, ...place, ...more });
    return settleAction(agent, id, { status: "ok" });
  }

  const versions = (path: string) =>
    db().fileVersion.findMany({ where: { profileId, path }, orderBy: [{ at: "desc" }, { id: "desc" }] });
  const alerts = async () =>
    (await listAlerts(lead)).map(({ message }) => message).filter((message) => message.includes(name));

  /** Until nothing is left to do. The kinds in `unknown` are refused. */
  async function serve(unknown: JobKind[] = []) {
    for (;;) {
      await advanceIncident();
      const items = await takeJobs(actor, { home: home.path });
      if (items.length === 0) return void (await report());
      for (const { id, body } of items) {
        await claimJob(actor, id);
        const answer = unknown.includes(body.kind)
          ? { status: "refused", reason: "Update it." }
          : await ask(body, id);
        await answerJob(actor, id, answer);
      }
    }
  }

  await report();

  async function open(path: string) {
    await report();
    const version = await db().fileVersion.findFirstOrThrow({
      where: { profileId, path },
      orderBy: { at: "desc" },
    });
    return incidentOf(lead, await openIncident(lead, { versionId: version.id }), version.id);
  }

  async function contain(path: string) {
    const incident = await open(path);
    await incident.quarantine();
    await serve();
    return incident;
  }
  const jobs = (): Record<string, unknown>[] => JSON.parse(home.read("cron/jobs.json")).jobs;
  const companion = { report, look, restart, serve };
  return {
    ...home,
    ...companion,
    lead,
    name,
    hostId: actor.id!,
    wait,
    call,
    versions,
    alerts,
    open,
    contain,
    jobs,
  };
}

function incidentOf(lead: Actor, id: string, changeId: string) {
  const read = () => readIncident(lead, id);
  const step = async (title: string) => (await read()).steps.find((each) => each.title.startsWith(title))!;
  return {
    id,
    changeId,
    read,
    step,
    assess: () => assessIncident(lead, id),
    async rollBack() {
      const preview = await previewRollback(lead, { id, changeId });
      await rollBack(lead, { id, changeId, shown: preview.shown });
      return preview;
    },
    quarantine: () => quarantineSkill(lead, { id }),
    statuses: async () =>
      Object.fromEntries((await read()).steps.map(({ title, status }) => [title, status])),
    async liftSettings() {
      const steps = (await read()).steps.filter(({ kind, lifts }) => !lifts && !/job|find|roll/.test(kind));
      await liftSteps(lead, { id, stepIds: steps.map((each) => each.id) });
    },
    async resume(...names: string[]) {
      const steps = await Promise.all(names.map((each) => step(`Pause the job ${each}`)));
      await liftSteps(lead, { id, stepIds: steps.map((each) => each.id) });
    },
  };
}
