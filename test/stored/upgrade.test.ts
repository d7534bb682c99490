import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { ConsoleClient } from "@/cli/console-client";
import { socketUrl } from "@/cli/launcher/database/running-database";
import { verifyNow } from "@/lib/features/audit/check";
import { readLogStatus } from "@/lib/features/audit/status";
import { listHistory } from "@/lib/features/history/list";
import { readFullReceipt } from "@/lib/features/history/receipt";
import { signIn } from "@/lib/features/people/sign-in";
import { readPolicy } from "@/lib/features/policy/read";
import { readStagedFiles } from "@/lib/features/staged/review";
import { listVersions, readVersion } from "@/lib/features/versions/read";
import { OPERATOR } from "@/lib/services/auth/actor";
import { checkBackup } from "@/lib/services/backup/read";
import { closeDb } from "@/lib/services/db/client";
import { forgetLog } from "../audit-log";
import { shell } from "../calls";
import { runCli } from "../cli";
import { stateOf } from "../gate";
import { scratchFolder, startForTest } from "../launcher";
import { rebuildCluster } from "./cluster";
import { STORED_CONSOLES } from "./consoles";

const LASTING_STATES = {
  settled: "settled",
  failed: "failed",
  rejected: "rejected",
  blocked: "blocked",
  undone: "undone",
  applied: "settled",
  staged: "held",
};

it.each(STORED_CONSOLES)("today's console opens the data folder of $name", async ({ folder, database }) => {
  const { admin, skill, tokens, actions, keys } = JSON.parse(
    readFileSync(join(folder, "facts.json"), "utf8"),
  );
  const [scratch, backup] = [scratchFolder(), await checkBackup(database)];
  const data = join(scratch, "data");
  cpSync(join(folder, "data"), data, { recursive: true });
  await rebuildCluster(data, backup);
  const { url, setupUrl } = await startForTest({ data });
  expect(setupUrl).toBeUndefined();

  const [agent, lead] = [new ConsoleClient(url, tokens.agent), new ConsoleClient(url, tokens.lead)];
  expect(await agent.request("POST", "/actions", shell("ls"))).toMatchObject({ state: "released" });
  const { items } = await lead.request<{ items: { id: string; nonce: string }[] }>("GET", "/approvals");
  const { nonce } = items.find(({ id }) => id === actions.staged)!;

  const [log, kept] = [join(scratch, "log.jsonl"), join(folder, "data/audit-checkpoint.json")];
  writeFileSync(join(scratch, "keys"), keys.join("\n"));
  expect(await runCli(["audit", "export", "-o", log, "--data", data])).toMatchObject({ code: 0 });
  expect(
    await runCli(["audit", "verify", log, "--key", join(scratch, "keys"), "--checkpoint", kept]),
  ).toMatchObject({ code: 0 });
  const copied = await runCli(["backup", join(scratch, "backup"), "--data", data]);
  expect(copied.stdout).toContain("Backed up the running private cluster");
  expect((await checkBackup(join(scratch, "backup"))).rows).toBeGreaterThan(backup.rows);

  // From here on, this process is a second replica.
  Object.assign(process.env, {
    DATABASE_URL: socketUrl(join(data, "postgres")),
    COUNTERSIGN_SECRET: backup.header.secret,
    COUNTERSIGN_PUBLIC_URL: url,
  });
  forgetLog();
  onTestFinished(closeDb);
  await signIn({ ...admin, address: "test" });
  expect((await readPolicy(OPERATOR)).text).toContain("set_price");
  for (const [name, state] of Object.entries(LASTING_STATES))
    expect(await stateOf(actions[name]), name).toBe(state);
  for (const id of Object.values<string>(actions))
    expect((await readFullReceipt(OPERATOR, id)).card.display).not.toBe("");
  expect((await listHistory(OPERATOR, { q: "marmalade" })).items).toMatchObject([{ id: actions.settled }]);
  const versions = (await listVersions(OPERATOR, { search: skill.path })).items.reverse();
  const views = await Promise.all(versions.map(({ id }) => readVersion(OPERATOR, id)));
  expect(views).toMatchObject(
    skill.versions.map((text: string) => ({ after: expect.stringContaining(text.trim()) })),
  );
  expect((await readStagedFiles(OPERATOR, actions.staged)).files).toMatchObject([{ after: "Fee: none\n" }]);
  expect(
    await lead.request("POST", `/approvals/${actions.staged}`, { decision: "approve", nonce }),
  ).toMatchObject({ state: "approved" });
  await verifyNow(OPERATOR);
  expect(await readLogStatus(OPERATOR)).toMatchObject({ condition: "verified", findings: [] });
});
