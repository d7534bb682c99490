import { randomBytes } from "node:crypto";
import { once } from "node:events";
import {
  chownSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { RESTORING_FILE } from "@/cli/data-folder";
import { claimFolder } from "@/cli/launcher/claim-folder";
import { withAction } from "@/lib/actions/transition";
import { listAlerts } from "@/lib/features/alerts/list";
import { verifyNow } from "@/lib/features/audit/check";
import { listKeys } from "@/lib/features/audit/keys";
import { sealEverything } from "@/lib/features/audit/seal";
import { readLogStatus } from "@/lib/features/audit/status";
import { confirmAccess, listAccess } from "@/lib/features/backup/access";
import { claimAction } from "@/lib/features/gate/claim";
import { proposeAction } from "@/lib/features/gate/propose";
import { settleAction } from "@/lib/features/gate/settle";
import { describeLink } from "@/lib/features/people/join";
import { signIn } from "@/lib/features/people/sign-in";
import { readStagedFiles } from "@/lib/features/staged/review";
import { beginUndo } from "@/lib/features/undo/begin";
import { startUndo } from "@/lib/features/undo/start";
import { recordEvent } from "@/lib/services/audit/record";
import { OPERATOR, SYSTEM, type PersonActor } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { readHindrances, readObjects } from "@/lib/services/backup/catalog";
import { dumpDatabase } from "@/lib/services/backup/dump";
import { checkBackup } from "@/lib/services/backup/read";
import { restoreDatabase } from "@/lib/services/backup/restore";
import { closeDb, db } from "@/lib/services/db/client";
import { migrate, readMigrations, UNFINISHED_RESTORE, withConnection } from "@/lib/services/db/migrate";
import { forgetLog, verifiedEntries } from "@/test/audit-log";
import { startBrokerage } from "@/test/brokerage";
import { shell } from "@/test/calls";
import { runCli, spawnCli } from "@/test/cli";
import { decide, outcomeOf, stateOf, withGate } from "@/test/gate";
import { refusalOfStart, scratchFolder } from "@/test/launcher";
import { createEmptyDatabase, MIGRATIONS, query } from "@/test/postgres";
import { STORED_CONSOLES } from "@/test/stored/consoles";
import { ADMIN, workInConsole, writeManyEvents } from "@/test/used-console";

withGate();

const folder = mkdtempSync(join(tmpdir(), "countersign-test-"));
const file = join(folder, "console.backup");
const migrations = readMigrations(MIGRATIONS);
let used: Awaited<ReturnType<typeof workInConsole>>;
let source: { DATABASE_URL: string; COUNTERSIGN_SECRET: string };
let printed: string;

async function run(args: string[], env?: Record<string, string>) {
  const { code, stdout, stderr } = await runCli(args, { env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout;
}

async function refusalOf(args: string[], env?: Record<string, string>) {
  const { code, stderr } = await runCli(args, { env });
  expect(code).toBe(2);
  return stderr;
}

/** Every row as a backup has it, in no particular order. */
function rowsIn(url: string) {
  return withConnection(url, async (client) => {
    let text = "";
    for await (const piece of dumpDatabase(client, { secret: "", checkpoint: null })) text += piece;
    return text.split("\n").slice(1, -2).sort();
  });
}

async function databaseOfOrdinaryOwner() {
  const [url, name] = [new URL(await createEmptyDatabase()), `owner_${randomBytes(4).toString("hex")}`];
  const database = url.pathname.slice(1);
  await query(
    url.href,
    `CREATE ROLE ${name} LOGIN; ALTER DATABASE ${database} OWNER TO ${name};
    ALTER ROLE ${name} SET DateStyle = 'ISO, DMY'; ALTER ROLE ${name} SET TimeZone = 'Asia/Tokyo'`,
  );
  url.username = name;
  return url.href;
}

beforeAll(async () => {
  process.env.COUNTERSIGN_DATA = folder;
  const crm = await startBrokerage();
  used = await workInConsole(crm).finally(crm.stop);
  await withAction(used.actions.undoable, (locked) => beginUndo(locked, used.lead as PersonActor, {}));
  await decide(used.lead, used.actions.staged, "approve");
  await writeManyEvents(1001, "freeze.set");
  await recordEvent(db(), { type: "freeze.set", actor: SYSTEM, content: { text: "é\0\n".repeat(100_000) } });
  source = { DATABASE_URL: process.env.DATABASE_URL!, COUNTERSIGN_SECRET: process.env.COUNTERSIGN_SECRET! };
  printed = await run(["backup", file, "--data", folder], source);
});
afterAll(() => rmSync(folder, { recursive: true }));

it("writes one private file, says that it holds the keys, and replaces nothing", async () => {
  expect(printed).toContain("holds the console's keys");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await refusalOf(["backup", file, "--data", folder], source)).toContain("already exists");
  const other = ["backup", join(folder, "other"), "--data", folder];
  expect(await refusalOf(other, { ...source, COUNTERSIGN_SECRET: "x".repeat(32) })).toContain(
    "another secret",
  );
  expect(await refusalOf(other)).toContain("No console");
  expect(readdirSync(folder).sort()).toEqual(["audit-checkpoint.json", "console.backup"]);
});

it("loads every row, trigger, key and index as an ordinary owner, and lets no console start meanwhile", async () => {
  const url = await databaseOfOrdinaryOwner();
  const finish = async () =>
    expect(await withConnection(url, readObjects)).toContainEqual({
      kind: "TABLE",
      name: UNFINISHED_RESTORE,
    });
  await restoreDatabase(url, await checkBackup(file), { migrations, finish });
  expect(await rowsIn(url)).toEqual(await rowsIn(source.DATABASE_URL));
  const guardsOf = async (of: string) => (await withConnection(of, readHindrances)).putBack.sort();
  expect(await guardsOf(url)).toEqual(await guardsOf(source.DATABASE_URL));

  // As a restore that was killed leaves it.
  await query(url, `CREATE TABLE ${UNFINISHED_RESTORE} ()`);
  await expect(migrate(url, MIGRATIONS)).rejects.toThrow("did not finish");
  const failing = restoreDatabase(url, await checkBackup(file), {
    migrations,
    finish: () => Promise.reject(new Error("The disk is full")),
  });
  await expect(failing).rejects.toThrow("The disk is full");
  expect(await withConnection(url, readObjects)).toEqual([]);
});

it("takes one snapshot while others write", async () => {
  const url = source.DATABASE_URL;
  await withConnection(url, async (client) => {
    const dump = dumpDatabase(client, { secret: "", checkpoint: null });
    await dump.next();
    await query(url, `INSERT INTO "UnknownTool" VALUES ('latecomer', 1, now())`);
    for await (const piece of dump) expect(piece).not.toContain("latecomer");
  });
});

it("changes nothing when it refuses a restore", async () => {
  const [data, cut] = [join(scratchFolder(), "data"), join(scratchFolder(), "cut")];
  writeFileSync(cut, readFileSync(file).subarray(0, -100));
  expect(await refusalOf(["restore", cut, "--data", data])).toContain("cut off");
  expect(await refusalOf(["restore", file, "--data", data], source)).toContain("The database is not empty");
  expect(existsSync(data)).toBe(false);
  const taken = scratchFolder();
  writeFileSync(join(taken, "secret"), "x".repeat(32));
  expect(await refusalOf(["restore", file, "--data", taken])).toContain("belongs to another console");
  expect(readdirSync(taken)).toEqual(["secret"]);
});

it("keeps off an embedded database that is in use or another user's, and restores nothing beside it", async () => {
  const data = scratchFolder();
  const running = await claimFolder(data, false);
  running.rememberStorage("pglite");
  mkdirSync(join(data, "pglite"));
  const backUp = () => refusalOf(["backup", join(data, "copy"), "--data", data]);
  expect(await backUp().finally(running.release)).toContain("Stop the console");
  expect(await refusalOf(["restore", file, "--data", data], source)).toContain("a database of its own");
  if (process.getuid?.() !== 0) return;
  chownSync(join(data, "pglite"), 65534, 65534);
  expect(await backUp()).toContain("Run the backup as that user");
});

it("loads an older backup into a private cluster and upgrades it, after a restore that was killed at once", async () => {
  const data = scratchFolder();
  const args = ["restore", STORED_CONSOLES[0]!.database, "--data", data];
  // A folder is all that it has made while it waits for a database that never answers.
  const silent = createServer().listen(0, "127.0.0.1");
  await once(silent, "listening");
  const DATABASE_URL = `postgresql://127.0.0.1:${(silent.address() as AddressInfo).port}/none`;
  const { child, ended } = spawnCli(args, { env: { DATABASE_URL } });
  const [socket] = await once(silent, "connection");
  child.kill("SIGKILL");
  await ended;
  socket.destroy();
  silent.close();
  expect(await refusalOfStart(["--data", data])).toContain("did not finish");
  const restored = await run(args);
  expect(readdirSync(data)).not.toContain(RESTORING_FILE);
  expect(restored).toMatch(/into a private PostgreSQL.*\nUpgraded it with 0004/);
  expect(restored).toContain("4 open actions");
});

it("moves a console through PGlite to PostgreSQL, where all works and nothing can happen twice", async () => {
  const { actions, agent, lead, host, tokens } = used;
  const [embedded, data, moved] = [scratchFolder(), scratchFolder(), join(scratchFolder(), "moved")];
  const keys = await listKeys(OPERATOR);
  const first = await run(["restore", file, "--data", embedded], { COUNTERSIGN_DATABASE: "pglite" });
  // One window is that of the undo that was done, which could be undone in turn.
  expect(first).toContain(
    "4 open actions, 1 running undo, 2 undo windows, 1 counted grant, 1 one-time code.",
  );
  expect(await run(["backup", moved, "--data", embedded])).toContain("Backed up the embedded database");
  const url = await databaseOfOrdinaryOwner();
  expect(await run(["restore", moved, "--data", data], { DATABASE_URL: url })).not.toContain("will not seal");
  expect(readFileSync(join(data, "secret"), "utf8").trim()).toBe(source.COUNTERSIGN_SECRET);

  await closeDb();
  forgetLog();
  Object.assign(process.env, { DATABASE_URL: url, COUNTERSIGN_DATA: data });
  await signIn({ ...ADMIN, address: "test" });
  expect(await confirmAccess(OPERATOR, await listAccess(OPERATOR))).toEqual({ frozen: false });
  expect(await authenticate(tokens.agent)).toEqual(agent);
  expect((await readStagedFiles(lead, actions.staged)).files).toMatchObject([{ after: "Fee: none\n" }]);

  const open = [actions.held, actions.approved, actions.staged, actions.released, actions.undoable];
  expect(await Promise.all(open.map(stateOf))).toEqual([
    "cancelled",
    "cancelled",
    "cancelled",
    "unknown",
    "settled",
  ]);
  expect(await outcomeOf(claimAction(agent, actions.approved, shell("rm -r cache")))).toBe("conflict");
  expect(await outcomeOf(startUndo(lead, actions.undoable))).toBe("expired");
  expect(await db().undo.count({ where: { endedAt: null } })).toBe(0);
  expect(await host.jobs()).toEqual([]);
  expect(await describeLink(used.invitation)).toBeUndefined();
  expect(await db().grant.findMany({ where: { revokedAt: null } })).toMatchObject([{ maxUses: null }]);
  expect(await settleAction(agent, actions.released, { status: "ok" })).toMatchObject({ state: "settled" });
  await used.report();
  expect(await Promise.all((await host.actionsFor("aa02")).map(stateOf))).toEqual(["cancelled", "held"]);

  const { id } = await proposeAction(agent, shell("ls"));
  const entries = await verifiedEntries();
  expect(entries).toHaveLength(await db().auditEvent.count());
  expect(entries.filter(({ type }) => type === "backup.restored")).toHaveLength(2);
  expect(entries.at(-2).id).toBe(id);
  expect(await listKeys(OPERATOR)).toEqual(keys);
  await verifyNow(OPERATOR);
  expect(await readLogStatus(OPERATOR)).toMatchObject({ condition: "verified" });
  expect(await listAlerts(OPERATOR)).toContainEqual(expect.objectContaining({ type: "backup.restored" }));
});

it("keeps a later checkpoint that the folder has, and says that the log will not seal", async () => {
  const data = scratchFolder();
  writeFileSync(
    join(data, "audit-checkpoint.json"),
    `${JSON.stringify({ checkpoint: (await sealEverything()).note })}\n`,
  );
  const restored = await run(["restore", file, "--data", data], {
    DATABASE_URL: await createEmptyDatabase(),
  });
  expect(restored).toMatch(/will not seal.*restored from a backup.*audit restart/);
});
