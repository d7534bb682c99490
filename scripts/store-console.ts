// Writes a used console into test/stored/, named after the last migration. Run it at each release that adds one:
//   npx tsx scripts/store-console.ts
import { execFileSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { claimFolder } from "@/cli/launcher/claim-folder";
import { storedSecret } from "@/cli/launcher/secret";
import { packageRoot } from "@/cli/package-root";
import { listKeys } from "@/lib/features/audit/keys";
import { prepareConsole } from "@/lib/features/startup/prepare-console";
import { OPERATOR } from "@/lib/services/auth/actor";
import { dumpDatabase } from "@/lib/services/backup/dump";
import { closeDb } from "@/lib/services/db/client";
import { readMigrations, withConnection } from "@/lib/services/db/migrate";
import { startBrokerage } from "@/test/brokerage";
import { createTestDatabase, MIGRATIONS, startTestPostgres } from "@/test/postgres";
import { ADMIN, SKILL, workInConsole } from "@/test/used-console";

const folder = join(packageRoot, "test/stored", readMigrations(MIGRATIONS).at(-1)!.name);
if (existsSync(folder))
  throw new Error(`${folder} exists. Once released, a stored console is never written again.`);

const stopPostgres = await startTestPostgres();
const crm = await startBrokerage();
try {
  const [url, data] = [await createTestDatabase(), await claimFolder(join(folder, "data"), false)];
  data.rememberStorage("cluster");
  data.release();
  rmSync(join(data.path, "lock"), { recursive: true });
  const secret = await storedSecret(data.path, url);
  Object.assign(process.env, {
    DATABASE_URL: url,
    COUNTERSIGN_SECRET: secret,
    COUNTERSIGN_PUBLIC_URL: "http://127.0.0.1:7411",
    COUNTERSIGN_DATA: data.path,
  });
  await prepareConsole();
  const { tokens, actions } = await workInConsole(crm);
  const facts = { admin: ADMIN, skill: SKILL, tokens, actions, keys: await listKeys(OPERATOR) };
  writeFileSync(join(folder, "facts.json"), `${JSON.stringify(facts, null, 2)}\n`);
  // As text, which unlike a cluster's files opens under any version of PostgreSQL.
  await withConnection(url, (client) =>
    writeFile(join(folder, "database.jsonl"), dumpDatabase(client, { secret, checkpoint: null })),
  );
  // Formatted as the repository's own checks want it.
  execFileSync("npx", ["oxfmt", folder], { cwd: packageRoot });
  console.log(`Wrote ${folder}`);
} catch (error) {
  rmSync(folder, { recursive: true, force: true });
  throw error;
} finally {
  await closeDb();
  await crm.stop();
  await stopPostgres();
}
