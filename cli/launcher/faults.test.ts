import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { spawnCli } from "@/test/cli";
import { refusalOfStart, scratchFolder } from "@/test/launcher";
import { createEmptyDatabase, createTestDatabase, query } from "@/test/postgres";
import { waitUntil } from "./processes";

const refusal = (args: string[], env = {}) => refusalOfStart(["--data", scratchFolder(), ...args], env);

/** A port whose owner hangs up on every caller. */
async function takePort(): Promise<number> {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

it("refuses a busy port before making a database", async () => {
  const port = await takePort();
  const data = scratchFolder();
  expect(await refusalOfStart(["--data", data, "--port", String(port)])).toContain(`Port ${port} is in use`);
  expect(readdirSync(data)).not.toContain("postgres");
});

it("names an unreachable database, without its password", async () => {
  const port = await takePort();
  const line = await refusal([], { DATABASE_URL: `postgresql://console:s3cret@127.0.0.1:${port}/approvals` });
  expect(line).toContain(`Cannot connect to the database approvals at 127.0.0.1:${port}`);
  expect(line).not.toContain("s3cret");
});

it.each([
  "mysql://console:s3cret@localhost/x",
  "postgresql://localhost:1/s3cret@localhost/x",
  "postgres://a:s3cret@[/x",
])("refuses the malformed %s without quoting it", async (DATABASE_URL) => {
  const line = await refusal([], { DATABASE_URL });
  expect(line).toContain("DATABASE_URL must look like");
  expect(line).not.toContain("s3cret");
});

it("refuses a database that is from a newer version, or is not UTF-8", async () => {
  const newer = await createTestDatabase();
  await query(
    newer,
    "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('1', '', '9999_next', now())",
  );
  expect(await refusal([], { DATABASE_URL: newer })).toContain("newer Countersign");

  await query(newer, "CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'");
  const latin = Object.assign(new URL(newer), { pathname: "latin" }).href;
  expect(await refusal([], { DATABASE_URL: latin })).toContain("has the encoding LATIN1");
});

it("refuses a bad policy, naming its line", async () => {
  const policy = join(scratchFolder(), "policy.yaml");
  writeFileSync(policy, "hold_seconds: 60\nmode: sometimes\n");
  const line = await refusal(["--policy", policy], { DATABASE_URL: await createEmptyDatabase() });
  expect(line).toMatch(/policy\.yaml.*line 2/i);
});

it.each([
  [["--port", "http"], {}, "--port must be a number"],
  [["--port", "70000"], {}, "--port must be a number"],
  [["--host", ""], {}, "--host is empty"],
  [["--data", ""], {}, "empty path"],
  [["--public-url", "https://example.com/console"], {}, "with no path"],
  [["--policy", "missing.yaml"], {}, "missing.yaml: there is no such file"],
  [[], { COUNTERSIGN_SECRET: "short" }, "a secret needs 32"],
  [[], { COUNTERSIGN_DATABASE: "sqlite" }, "must be cluster or pglite"],
  [[], { DATABASE_URL: "postgresql://localhost:1/x?schema=other" }, "uses only public"],
])("refuses %j %j", async (args, env, cause) => {
  expect(await refusal(args, env)).toContain(cause);
});

it("leaves alone a data folder that is a file, another program's, or damaged", async () => {
  const data = scratchFolder();
  writeFileSync(join(data, "file"), "");
  expect(await refusalOfStart(["--data", join(data, "file")])).toContain("it is a file");
  mkdirSync(join(data, "postgres"));
  expect(await refusalOfStart(["--data", data])).toContain("is not Countersign's");
  writeFileSync(join(data, "countersign.json"), "{");
  expect(await refusalOfStart(["--data", data])).toContain("countersign.json is damaged");
});

it("leaves no database running when it is stopped while starting", async () => {
  const data = scratchFolder();
  const { child, ended } = spawnCli(["start", "--port", "0", "--data", data]);
  await waitUntil(() => existsSync(join(data, "postgres.log")), 60);
  child.kill("SIGINT");
  expect(await ended).toBe(0);
  expect(readdirSync(join(data, "postgres"))).not.toContain("postmaster.pid");
});
