// INSTALL_FROM=git installs the last commit from a git URL instead, which builds it and takes minutes.
import { execFile, spawnSync } from "node:child_process";
import { chmodSync, chownSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { packageRoot } from "@/cli/package-root";
import { apiClient } from "@/test/api";
import { runCli } from "@/test/cli";
import { until } from "@/test/companion";
import { scratchFolder, startForTest } from "@/test/launcher";
import { scratchHome } from "@/test/scratch-home";
import { PART_NAMES, build } from "./build/parts.js";

const run = promisify(execFile);
const NOBODY = { uid: 65534, gid: 65534 };

/** The command is only proposed. The stand-in's tool removes the folder itself, if the plugin lets it. */
const AGENT = `
import shutil, sys
from pathlib import Path
from stand_in_hermes import OK, StandInHermes
hermes = StandInHermes()
hermes.load(Path(sys.argv[1], "plugins/countersign"))
call = {"command": "rm -r drafts", "workdir": sys.argv[2]}
print(hermes.call("terminal", call, lambda: shutil.rmtree(Path(sys.argv[2], "drafts")) or OK))`;

/** Root tries it as an ordinary user, unless its Node is somewhere only root can reach. */
function ordinaryAccount() {
  if (process.getuid?.() !== 0) return undefined;
  return spawnSync(process.execPath, ["--version"], { ...NOBODY, cwd: "/" }).status === 0
    ? NOBODY
    : undefined;
}

async function source(folder: string) {
  if (process.env.INSTALL_FROM === "git") return `git+file://${packageRoot}`;
  await build(PART_NAMES);
  const flags = ["--silent", "--ignore-scripts", "--pack-destination", folder];
  return join(folder, (await run("npm", ["pack", ...flags], { cwd: packageRoot })).stdout.trim());
}

it(
  "installs outside the checkout, and holds, releases and undoes a delete",
  { timeout: 900_000 },
  async () => {
    const folder = scratchFolder();
    chmodSync(folder, 0o755);
    writeFileSync(join(folder, "package.json"), "{}");
    await run("npm", ["install", "--prefer-offline", "--no-audit", await source(folder)], { cwd: folder });
    const bin = join(folder, "node_modules/.bin/countersign");
    for (const buildTool of ["countersign/scripts", "next", "esbuild"])
      expect(existsSync(join(folder, "node_modules", buildTool)), buildTool).toBe(false);

    const account = ordinaryAccount();
    const data = join(folder, "data");
    mkdirSync(data);
    if (account) chownSync(data, account.uid, account.gid);
    const running = await startForTest({ bin, data, account });
    expect(running.output()).toContain(`  countersign connect --data ${data}`);
    if (account) expect(statSync(join(data, "postgres")).uid).toBe(account.uid);
    const page = await (await fetch(running.setupUrl!)).text();
    const script = /"(\/_next\/static\/[^"]+\.js)"/.exec(page)?.[1];
    expect((await fetch(`${running.url}${script}`)).status).toBe(200);

    const [home, work] = [scratchHome({ "config.yaml": "" }), scratchHome({ "drafts/offer.txt": "Offer" })];
    const connect = ["connect", "hermes", "--home", home.path, "--data", data, "--yes"];
    expect(await runCli(connect, { bin })).toMatchObject({ code: 0, stderr: "" });

    const env = { ...process.env, PYTHONPATH: join(packageRoot, "integrations/hermes/tests") };
    const agent = run("python3", ["-B", "-c", AGENT, home.path, work.path], { env });
    const approver = apiClient(running.url, await running.token("approver", "approver@example.com"));
    const { id } = await until(async () => (await approver.get("/approvals")).body.items[0]);
    expect(existsSync(work.at("drafts"))).toBe(true);
    await approver.decide(id, "approve");
    expect((await agent).stdout).toContain('"exit_code": 0');
    expect([await approver.state(id), existsSync(work.at("drafts"))]).toEqual(["settled", false]);

    expect((await approver.post(`/actions/${id}/undo`)).status).toBe(202);
    await until(async () => (await approver.state(id)) === "undone");
    expect(work.read("drafts/offer.txt")).toBe("Offer");
    expect(await running.stop()).toBe(0);
  },
);
