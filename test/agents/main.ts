// npm run agents -- [NAME[@VERSION]...]: installs real agents outside the checkout, and runs the checks with no network.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { PROGRAMS } from "./programs";

const folder = process.env.AGENTS_FOLDER ?? join(homedir(), ".cache/countersign-agents");
const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PROGRAMS);

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

function run(program: string, args: string[], env = {}): void {
  const { status, error } = spawnSync(program, args, { stdio: "inherit", env: { ...process.env, ...env } });
  if (status !== 0) fail(error ? `${program} could not be run: ${error.message}` : `${program} failed.`);
}

/** OpenClaw needs a newer Node than the console does. */
const PATH = [process.env.AGENTS_NODE_BIN, process.env.PATH].filter(Boolean).join(":");

const names = asked.map((word) => {
  const [name, version] = word.split("@");
  const { npm } =
    PROGRAMS[name] ??
    fail(`There is no check for ${name}. Choose from: ${Object.keys(PROGRAMS).join(", ")}.`);
  const node = spawnSync("node", ["-p", "parseInt(process.versions.node)"], {
    env: { PATH },
    encoding: "utf8",
  });
  if (name === "openclaw" && Number(node.stdout) < 24)
    fail(
      "OpenClaw needs Node 24.16 or later. Set AGENTS_NODE_BIN to a folder that holds one, or name the other agents.",
    );
  fs.mkdirSync(join(folder, name), { recursive: true });
  const wanted = version ? npm.replace(/[^@]+$/, version) : npm;
  run("npm", ["install", "--prefix", join(folder, name), "--no-audit", "--no-fund", wanted], { PATH });
  return name;
});

run(process.execPath, ["scripts/build.js", "--if-stale"]);
const isolate = process.getuid() === 0 ? ["--net"] : ["--net", "--map-current-user", "--keep-caps"];
const checks = 'ip link set lo up && exec npx vitest run --config test/agents/vitest.config.ts "$@"';
const only = process.env.ONLY ? ["-t", process.env.ONLY] : [];
run("unshare", [...isolate, "sh", "-c", checks, "sh", ...only], {
  AGENTS: names.join(),
  AGENTS_FOLDER: folder,
  AGENTS_PATH: PATH,
});
