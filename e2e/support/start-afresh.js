// Loaded into a worker's shared console, whose code takes longer to load than most tests take to run. On SIGUSR2 it
// keeps that code and nothing else: the database and the memory go back to what they were at the first signal.
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import pg from "pg";
import { forgetSingletons } from "../../test/singletons.js";

const require = createRequire(import.meta.url);
let starts = 0;

async function resetDatabase() {
  const name = new URL(process.env.DATABASE_URL).pathname.slice(1);
  const cluster = new pg.Client({ connectionString: process.env.TEST_CLUSTER_URL });
  await cluster.connect();
  if (starts === 0) {
    await cluster.query(`CREATE DATABASE ${name}_fresh TEMPLATE ${name}`);
  } else {
    await cluster.query(`DROP DATABASE ${name} WITH (FORCE)`);
    await cluster.query(`CREATE DATABASE ${name} TEMPLATE ${name}_fresh`);
  }
  await cluster.end();
}

process.on("SIGUSR2", async () => {
  await globalThis[Symbol.for("countersign.web app")].app.shutDown();
  await resetDatabase();
  rmSync(join(process.env.COUNTERSIGN_DATA, "audit-checkpoint.json"), { force: true });
  forgetSingletons();
  // What Next calls when it starts.
  await (await require("../../dist/web/.next/server/instrumentation.js")).register();
  console.log(`Fresh start ${++starts}.`);
});
