// An installation that a release left in the middle of its work, upgraded as the changelog says.
import fs from "node:fs";
import { join } from "node:path";
import type { ClientBase } from "pg";
import { describe, expect, it, onTestFinished } from "vitest";
import { askCompanion } from "@/cli/companion/control";
import { companionFolder } from "@/lib/host/companion/folder";
import { checkBackup } from "@/lib/services/backup/read";
import { apiClient } from "@/test/api";
import { runCli } from "@/test/cli";
import { endOf, heldWrites, startCompanion, until } from "@/test/companion";
import { stopCompanion } from "@/test/companion-folder";
import { scratchFolder, startForTest } from "@/test/launcher";
import { rebuildCluster } from "../cluster";
import { at, layOutFiles, takeMachine } from "./files";
import { HOMES, SETTINGS, SKILLS, WORK } from "./story";

const RELEASES = fs.readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name));
/** So that no deadline passes while a busy machine starts everything. */
const SPARE_MS = 300_000;

const read = (path: string) => fs.readFileSync(at(path), "utf8");
const textsIn = (folder: string) =>
  Object.fromEntries(
    fs
      .readdirSync(at(folder), { recursive: true, encoding: "utf8" })
      .map((name) => join(folder, name))
      .filter((path) => fs.statSync(at(path)).isFile())
      .map((path) => [path, read(path)]),
  );

/** Moves each deadline that was still to come, as if no time had passed since. */
async function moveDeadlines(client: ClientBase, takenAt: string, ms: number) {
  const { rows } = await client.query(
    `SELECT table_name, column_name FROM information_schema.columns
     WHERE table_schema = current_schema() AND column_name IN ('dueAt', 'expiresAt', 'undoUntil')`,
  );
  for (const { table_name: table, column_name: column } of rows) {
    await client.query(
      `UPDATE "${table}" SET "${column}" = "${column}" + $2 * interval '1 ms' WHERE "${column}" > $1`,
      [takenAt, ms],
    );
  }
  // An undo is given up an hour after it began.
  await client.query(`UPDATE "Undo" SET "createdAt" = now() WHERE "endedAt" IS NULL`);
}

async function run(...args: string[]) {
  const { code, stdout, stderr } = await runCli(args);
  expect({ code, stderr }, args.join(" ")).toEqual({ code: 0, stderr: "" });
  return stdout;
}

// Elsewhere /tmp is a link, and what was stored names real paths.
describe.runIf(process.platform === "linux").each(RELEASES)("a machine connected at %s", (release) => {
  const stored = (name: string) => join(import.meta.dirname, release, name);
  const facts = JSON.parse(fs.readFileSync(stored("facts.json"), "utf8"));
  const { deleted, overwritten, applied, waiting, halfUndone, halfApplied, approved } = facts.actions;

  async function layOut(url: string, ms: number) {
    onTestFinished(await takeMachine());
    process.env.COUNTERSIGN_COMPANION_DIR = at("companion");
    onTestFinished(() => stopCompanion(at("companion")));
    layOutFiles(stored("files.jsonl"), (text) =>
      text.replaceAll(facts.url, url).replace(/(?<="keepUntil":)\d+/, (time) => String(Number(time) + ms)),
    );
  }

  it("finishes what was open, undoes what could be undone, and disconnects to the byte", async () => {
    const [data, backup] = [join(scratchFolder(), "data"), await checkBackup(stored("database.jsonl"))];
    const ms = Date.now() - Date.parse(backup.header.takenAt) + SPARE_MS;
    fs.cpSync(stored("data"), data, { recursive: true });
    await rebuildCluster(data, backup, (client) => moveDeadlines(client, backup.header.takenAt, ms));
    const { url } = await startForTest({ data });
    await layOut(url, ms);
    const lead = apiClient(url, facts.lead);
    const undone = (id: string) => until(async () => (await lead.state(id)) === "undone");

    for (const [home, agent] of Object.entries(HOMES)) {
      const settings = join(home, agent === "hermes" ? "plugins" : "", "countersign/settings.json");
      const { token } = JSON.parse(read(settings));
      await run("connect", agent, "--home", at(home), "--data", data, "--yes");
      expect(JSON.parse(read(settings)).token, home).toBe(token);
    }
    const { agents } = (await askCompanion(companionFolder(), { op: "status" }))!;
    expect(agents.map(({ state }) => state)).toEqual(Object.keys(HOMES).map(() => "connected"));

    await undone(halfUndone);
    for (const id of [deleted, overwritten, applied]) {
      expect((await lead.post(`/actions/${id}/undo`)).status).toBe(202);
      await undone(id);
    }
    expect(textsIn("work")).toEqual(WORK);

    expect((await lead.decide(waiting, "approve")).status).toBe(200);
    for (const id of [waiting, halfApplied, approved]) expect(await endOf(lead, id)).toBe("settled");
    const edited = (path: keyof typeof SKILLS, from: string, to: string) => ({
      [path]: SKILLS[path].replace(from, to),
    });
    expect({ ...textsIn("hermes/skills"), ...textsIn("other-hermes/skills") }).toEqual({
      ...SKILLS,
      ...edited("hermes/skills/viewings/SKILL.md", "Mondays", "Fridays"),
      ...edited("other-hermes/skills/calls/SKILL.md", "2 days", "1 day"),
      ...edited("other-hermes/skills/keys/SKILL.md", "At the desk", "In the safe"),
      "other-hermes/skills/calls/references/hours.md": "9 to 5\n",
    });

    for (const [home, agent] of Object.entries(HOMES)) await run("disconnect", agent, "--home", at(home));
    for (const [path, text] of Object.entries(SETTINGS)) expect(read(path), path).toBe(text);
  }, 300_000);

  it("has its backup restored, with the staged write up for review again and no undo left open", async () => {
    const data = join(scratchFolder(), "data");
    expect(await run("restore", stored("database.jsonl"), "--data", data)).toContain("1 running undo");
    const site = await startForTest({ data });
    const { digest } = await site.operator().request<{ digest: string }>("GET", "/access");
    await site.operator().request("POST", "/access/confirm", { digest });
    await layOut(site.url, 0);
    const lead = apiClient(site.url, facts.lead);

    for (const id of [deleted, overwritten, applied]) expect(await lead.state(id)).toBe("settled");
    expect((await lead.post(`/actions/${deleted}/undo`)).status).toBe(410);
    startCompanion(at("hermes"), []);
    const { id } = (await heldWrites(lead, "viewings"))[0]!;
    await lead.decide(id, "approve");
    expect([await lead.state(waiting), await endOf(lead, id)]).toEqual(["cancelled", "settled"]);
    expect(read("hermes/skills/viewings/SKILL.md")).toContain("Fridays");
  }, 300_000);
});
