import { expect, it } from "vitest";
import { queueJob } from "@/lib/jobs/companion-queue";
import { transaction } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { newActor, withGate } from "@/test/gate";
import { reportProfile } from "./report";
import { takeJobs } from "./take-jobs";

withGate();

async function profileAt(home: string) {
  const host = await newActor("host");
  const report = { home, name: host.name, writeGates: null, files: null, records: [] };
  const address = { hostId: host.id!, profileId: (await reportProfile(host, report)).profileId };
  async function queue(withinSeconds?: number) {
    const id = newId();
    await transaction((tx) =>
      queueJob(tx, address, { id, body: { kind: "survey", places: [] }, withinSeconds }),
    );
    return id;
  }
  return { queue, take: async (poll: object) => (await takeJobs(host, poll)).map(({ id }) => id) };
}

it("hands out a job that someone waits for ahead of any backlog, and none that is in hand", async () => {
  const { queue, take } = await profileAt("/a");
  const backlog = [];
  for (let count = 0; count < 101; count++) backlog.push(await queue());
  const urgent = await queue(60);
  const first = await take({ home: "/a" });
  expect(first).toContain(urgent);
  expect([...first, ...(await take({ home: "/a", busy: first }))].sort()).toEqual(
    [...backlog, urgent].sort(),
  );
});

it("hands a job only to the companion of its home, also where a link puts the profile elsewhere", async () => {
  const { queue, take } = await profileAt("/elsewhere/sales");
  const id = await queue();
  expect(await take({ home: "/a", profiles: ["/a"] })).toEqual([]);
  expect(await take({ home: "/b", profiles: ["/b", "/elsewhere/sales"] })).toEqual([id]);
});
