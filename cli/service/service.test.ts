import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runCli } from "@/test/cli";
import { scratchFolder, startForTest } from "@/test/launcher";
import { scratchHome } from "@/test/scratch-home";
import { openConsole } from "../console-client";
import { readOperator } from "../data-folder";
import { checkAddress } from "../launcher/address";
import { waitUntil } from "../launcher/processes";
import { packageRoot } from "../package-root";
import { logFile, trimLog } from "./log";

const UNIT = ".config/systemd/user/countersign.service";
const PLIST = "Library/LaunchAgents/countersign.console.plist";
const SECRET = "a secret of more than thirty-two characters, with $ and %";
const PYTHON = execFileSync("python3", ["-c", "import sys; print(sys.executable)"]).toString().trim();

/** A home whose PATH has only stand-ins for these programs, so that no test reaches a real service manager. */
function machine(...programs: string[]) {
  const home = scratchHome({ "manager/calls": "" });
  fs.chmodSync(home.path, 0o755);
  const standIn = join(packageRoot, "test/stand-ins/service-manager.mjs");
  for (const program of programs) {
    home.write(`bin/${program}`, `#!/bin/sh\nexec '${process.execPath}' '${standIn}' ${program} "$@"\n`);
    fs.chmodSync(home.at(`bin/${program}`), 0o755);
  }
  const base = { HOME: home.path, PATH: home.at("bin"), XDG_CONFIG_HOME: undefined, TEST_PYTHON: PYTHON };
  const service = (args: string[], env = {}) => runCli(["service", ...args], { env: { ...base, ...env } });
  onTestFinished(async () => void (home.has("manager/pid") && (await service(["uninstall"]))));
  return { ...home, service };
}

const freePort = async () => String((await checkAddress("127.0.0.1", 0)).port);
const modeOf = (path: string) => fs.statSync(path).mode & 0o777;
const isHealthy = async (data: string) => Boolean(await openConsole({ data }).request("GET", "/access"));

test("under systemd it runs with private settings, keeps them across installs, and leaves its data", async () => {
  const { service, at, read, has, write } = machine("systemctl", "loginctl");
  const data = at(`my 100% $data & "more"`);
  const port = await freePort();
  write(
    "connectors.yaml",
    "crm: { http: 'http://127.0.0.1:" + port + "', headers: { x-key: '${CRM_KEY}' } }",
  );
  const env = { COUNTERSIGN_SECRET: SECRET, CRM_KEY: "crm-key-1", UNRELATED: "not ours" };
  const flags = ["--data", data, "--port", port, "--connectors", at("connectors.yaml")];

  const first = await service(["install", ...flags], env);
  expect(first).toMatchObject({ code: 0, stderr: "" });
  expect(first.stdout).toMatch(new RegExp(`one-time link:\n  http://127.0.0.1:${port}/join/`));
  expect(first.stdout).toContain(`Log:      ${logFile(data)}`);
  expect(read("manager/calls")).toMatch(/--user enable countersign.service\n[^]*enable-linger/);
  expect(await isHealthy(data)).toBe(true);
  expect(first.stdout + read(UNIT) + read("manager/calls")).not.toMatch(/thirty-two|crm-key-1/);
  expect([join(data, "service.json"), logFile(data)].map(modeOf)).toEqual([0o600, 0o600]);
  expect(fs.readFileSync(join(data, "service.json"), "utf8")).not.toContain("UNRELATED");
  const variables = expect.objectContaining({ COUNTERSIGN_SECRET: SECRET, CRM_KEY: "crm-key-1" });
  const stored = () => JSON.parse(fs.readFileSync(join(data, "service.json"), "utf8"));
  const settings = { flags: { port, connectors: at("connectors.yaml") }, variables };
  expect(stored()).toEqual(settings);

  const broken = await service(["install", "--policy", at("none.yaml")]);
  expect(broken).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/earlier settings again.*none\.yaml/),
  });
  expect(stored()).toEqual(settings);
  await waitUntil(() => fs.readFileSync(logFile(data), "utf8").includes("It runs as a service"), 60);
  expect(await isHealthy(data)).toBe(true);
  expect((await service(["install", "--data", at("other")])).stderr).toContain("service uninstall");

  expect(await service(["uninstall"])).toMatchObject({ code: 0, stderr: "" });
  expect([has(UNIT), readOperator(data)]).toEqual([false, undefined]);
  expect(fs.readdirSync(data)).toContain("countersign.json");
  expect(stored()).toEqual({ flags: {}, variables });
  expect((await service(["uninstall"])).stdout).toContain("No service is installed");
});

test("under launchd it takes over from a console in a terminal, at the same address", async () => {
  const terminal = await startForTest({ secret: SECRET, args: ["--public-url", "https://approve.example"] });
  const { data, url } = terminal;
  const { service, has } = machine("launchctl");
  const lacking = await service(["install", "--data", data]);
  expect(lacking).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("with COUNTERSIGN_SECRET, which"),
  });

  const { code, stdout } = await service(["install", "--data", data], { COUNTERSIGN_SECRET: SECRET });
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("takes over as soon as") });
  expect(await isHealthy(data)).toBe(true);
  expect(await terminal.kill("SIGINT")).toBe(0);
  await waitUntil(() => fs.readFileSync(logFile(data), "utf8").includes("It runs as a service"), 60);
  expect(fs.readFileSync(logFile(data), "utf8")).toContain(
    `https://approve.example (on this machine, ${url})`,
  );

  expect((await service(["uninstall"])).code).toBe(0);
  expect([has(PLIST), readOperator(data)]).toEqual([false, undefined]);
});

test("a console that cannot start leaves no service, and the cause is given", async () => {
  const { service, at, has, read } = machine("systemctl", "loginctl");
  const failed = await service(["install", "--data", at("data")], { COUNTERSIGN_SECRET: "short" });
  expect(failed.code).toBe(2);
  expect(failed.stderr).toMatch(/no service was installed\. COUNTERSIGN_SECRET has 5 characters/);
  expect([has(UNIT), has("data/service.json"), read("manager/calls").includes("linger")]).not.toContain(true);
});

test("refused lingering is said, with the command that grants it", async () => {
  const { data } = await startForTest();
  const { service, write } = machine("systemctl", "loginctl");
  write("manager/refuse-enable-linger", "Access denied");
  const { code, stdout } = await service(["install", "--data", data]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/only while you are logged in.*Access denied.*sudo loginctl enable-linger/);
});

test.for<[string, string[], Record<string, string>, string[], RegExp]>([
  ["no manager", [], {}, [], /has no service manager/],
  ["no user's systemd", ["systemctl"], { "manager/refuse-show": "No medium found" }, [], /No medium found/],
  ["another's unit", ["systemctl"], { [UNIT]: "[Service]\n" }, [], /was not written by this command/],
  ["a port that changes", ["systemctl"], {}, ["--port", "0"], /needs a fixed --port/],
  ["a demo", ["systemctl"], { "data/countersign.json": '{"demo":true}' }, [], /holds a demo/],
  ["damaged settings", ["systemctl"], { "data/service.json": "{" }, [], /service.json is damaged/],
])("it refuses %s, and changes nothing", async ([, programs, files, flags, message]) => {
  const { service, at, write, tree } = machine(...programs);
  for (const [name, text] of Object.entries(files)) write(name, text);
  const before = tree([".config", "data"]);
  const refused = await service(["install", "--data", at("data"), ...flags]);
  expect(refused).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
  expect(tree([".config", "data"])).toEqual(before);
});

test("a long log is set aside, and the console goes on appending to it", () => {
  const data = scratchFolder();
  const open = fs.openSync(logFile(data), "a", 0o600);
  fs.writeSync(open, Buffer.alloc(17 * 1024 * 1024, "x"));
  trimLog(data);
  fs.writeSync(open, "next\n");
  fs.closeSync(open);
  expect(fs.readFileSync(logFile(data), "utf8")).toBe("next\n");
  expect([fs.statSync(`${logFile(data)}.1`).size, modeOf(`${logFile(data)}.1`)]).toEqual([
    17 * 2 ** 20,
    0o600,
  ]);
});
