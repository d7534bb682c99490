import type { HostRequestKind } from "@/lib/core/api/host-requests";
import { readWriteGates } from "@/lib/host/companion/profiles";
import { readTracked, Scanner } from "@/lib/host/companion/scan";
import { openHome } from "@/lib/host/hermes/home";
import type { Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { newActor } from "./gate";
import { hostOf } from "./host-requests";
import { scratchHome } from "./scratch-home";
import { receiveContents, reportProfile } from "@/lib/features/hosts/report";
import { answerRequest, takeRequests } from "@/lib/features/hosts/requests";
import { advanceIncident } from "@/lib/features/incidents/steps/advance";
import { openIncident } from "@/lib/features/incidents/open";
import { liftSteps, quarantineSkill } from "@/lib/features/incidents/quarantine";
import { readIncident } from "@/lib/features/incidents/read";

export const jobsFile = (...jobs: object[]) => JSON.stringify({ jobs });
export const job = (id: string, skills: string[], more: object = {}) => ({
  id,
  name: id,
  skills,
  enabled: true,
  ...more,
});

/** A Hermes home, and the companion's own code to report it and carry requests out, with no HTTP between. */
export async function machine(files: Record<string, string>, allow: string[] = []) {
  const home = scratchHome({ "config.yaml": "", ...files });
  const [actor, lead] = [await newActor("host"), await newActor("security")];
  const { ask, shop } = hostOf(home.path, [], { allow });
  const name = `${actor.name}-agent`;

  async function report() {
    const profile = openHome(home.path);
    const listed = new Scanner(shop.bounds, profile).scan().files!;
    const contents = listed.map((file) => Buffer.from(readTracked(shop.bounds, file)!).toString("base64"));
    await receiveContents(actor, { contents });
    const writeGates = readWriteGates(profile);
    return (
      await reportProfile(actor, {
        home: home.path,
        name,
        writeGates,
        files: listed.map((file) => ({ ...file, ageSeconds: 0 })),
        records: [],
      })
    ).profileId;
  }

  /** Until nothing is left to do. An older companion does not know some kinds. */
  async function serve(unknown: HostRequestKind[] = []) {
    for (;;) {
      await advanceIncident();
      const { items } = await takeRequests(actor, { home: home.path });
      if (items.length === 0) return void (await report());
      for (const { id, body } of items) {
        const answer = unknown.includes(body.kind)
          ? { status: "refused", reason: "Update it." }
          : await ask(body, id);
        await answerRequest(actor, id, answer);
      }
    }
  }

  const profileId = await report();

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
  return { ...home, lead, name, hostId: actor.id!, report, serve, open, contain, jobs };
}

function incidentOf(lead: Actor, id: string, changeId: string) {
  const read = () => readIncident(lead, id);
  const step = async (title: string) => (await read()).steps.find((each) => each.title.startsWith(title))!;
  return {
    id,
    changeId,
    read,
    step,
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
