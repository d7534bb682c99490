import { execFile, spawnSync } from "node:child_process";
import { chmodSync, chownSync, copyFileSync, existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { packageRoot } from "@/cli/package-root";
import { scratchFolder, startForTest } from "@/test/launcher";
import { PART_NAMES, build } from "./build/parts.js";

const run = promisify(execFile);
const NOBODY = { uid: 65534, gid: 65534 };

/** Root tries it as an ordinary user, unless its Node is somewhere only root can reach. */
function ordinaryAccount() {
  if (process.getuid?.() !== 0) return undefined;
  return spawnSync(process.execPath, ["--version"], { ...NOBODY, cwd: "/" }).status === 0
    ? NOBODY
    : undefined;
}

it("the packed package runs for an ordinary user, with no build tools", { timeout: 600_000 }, async () => {
  await build(PART_NAMES);
  const folder = scratchFolder();
  chmodSync(folder, 0o755);
  const packed = await run("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", folder], {
    cwd: packageRoot,
  });
  await run("tar", ["-xzf", packed.stdout.trim(), "--no-same-owner"], { cwd: folder });
  const installed = join(folder, "package");
  copyFileSync(join(packageRoot, "package-lock.json"), join(installed, "package-lock.json"));
  await run(
    "npm",
    ["ci", "--omit=dev", "--omit=optional", "--ignore-scripts", "--prefer-offline", "--no-audit"],
    { cwd: installed },
  );
  expect(existsSync(join(installed, "scripts"))).toBe(false);

  const account = ordinaryAccount();
  const data = join(folder, "data");
  mkdirSync(data);
  if (account) chownSync(data, account.uid, account.gid);
  const running = await startForTest({ bin: join(installed, "bin/countersign.js"), data, account });
  expect(running.output()).toContain(`  countersign connect hermes --data ${data}`);
  if (account) expect(statSync(join(data, "postgres")).uid).toBe(account.uid);

  const page = await (await fetch(running.setupUrl!)).text();
  const script = /"(\/_next\/static\/[^"]+\.js)"/.exec(page)?.[1];
  expect((await fetch(`${running.url}${script}`)).status).toBe(200);
  expect(await running.stop()).toBe(0);
});
