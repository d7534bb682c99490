// Plays systemctl, loginctl or launchctl, whichever is its first argument. It really runs the unit's command, with
// only the unit's environment, and keeps its state in $HOME/manager.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const [program, ...args] = process.argv.slice(2);
const home = process.env.HOME;
const state = (name) => join(home, "manager", name);
const verb = args.find((word) => !word.startsWith("--"));
fs.appendFileSync(state("calls"), `${program} ${args.join(" ")}\n`);

function pid() {
  try {
    const id = Number(fs.readFileSync(state("pid"), "utf8"));
    const status = execFileSync("/bin/ps", ["-o", "stat=", "-p", String(id)], { encoding: "utf8" });
    return status.startsWith("Z") ? undefined : id;
  } catch {
    return undefined;
  }
}

async function stop() {
  if (pid()) process.kill(pid());
  while (pid()) await sleep(50);
  fs.rmSync(state("pid"), { force: true });
}

function start([file, ...words], env, output = "ignore") {
  const stdio = ["ignore", output, output];
  const child = spawn(file, words, { env: { HOME: home, ...env }, cwd: "/", stdio, detached: true });
  fs.writeFileSync(state("pid"), String(child.pid));
  child.unref();
}

function wordsOf(line) {
  return [...line.matchAll(/"((?:\\.|[^"])*)"|\S+/g)].map(([word, quoted]) =>
    (quoted ?? word).replace(/\\(.)/g, "$1").replaceAll("%%", "%"),
  );
}

function startUnit() {
  const unit = fs.readFileSync(join(home, ".config/systemd/user/countersign.service"), "utf8");
  const values = (key) => [...unit.matchAll(new RegExp(`^${key}=(.*)`, "gm"))].flatMap(([, v]) => wordsOf(v));
  const command = values("ExecStart").map((word) => word.replaceAll("$$", "$"));
  start(command, Object.fromEntries(values("Environment").map((each) => each.split(/=(.*)/))));
}

function startPlist(file) {
  const script = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
  const job = JSON.parse(execFileSync(process.env.TEST_PYTHON, ["-c", script, file], { encoding: "utf8" }));
  start(job.ProgramArguments, job.EnvironmentVariables, fs.openSync(job.StandardOutPath, "a"));
}

if (fs.existsSync(state(`refuse-${verb}`))) {
  console.error(fs.readFileSync(state(`refuse-${verb}`), "utf8"));
  process.exit(1);
}
if (["restart", "disable", "bootout"].includes(verb)) await stop();
if (verb === "restart") startUnit();
if (verb === "bootstrap") startPlist(args[2]);
if (verb === "is-active" && !pid()) process.exit(3);
if (verb === "print" && !fs.existsSync(state("pid"))) process.exit(113);
if (verb === "print") console.log(pid() ? `\tpid = ${pid()}` : "\tlast exit code = 2");
