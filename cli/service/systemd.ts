import { rmSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { isAbsolute, join } from "node:path";
import {
  noManager,
  RESTART_SECONDS,
  run,
  runOrRefuse,
  type ServiceManager,
  STOP_SECONDS,
  type Unit,
} from "./manager";

const UNIT = "countersign.service";
/** systemd takes no quote or backslash in a program's path, and has no quoting for a log's. A shell takes any. */
const WITH_LOG = ["/bin/sh", "-c", 'log=$1; shift; exec "$@" >>"$log" 2>&1', "countersign"];

/** systemd expands `%` in every setting. */
function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replace(/%/g, "%%")}"`;
}

/** In a command it expands `$` too. */
function commandWord(word: string): string {
  return /^[\w./=-]+$/.test(word) ? word : quoted(word.replace(/\$/g, "$&$&"));
}

function unitText({ mark, command, environment, log }: Unit): string {
  return `# ${mark}

[Unit]
Description=Countersign, the approval console for AI agents
# Its database may be away for long, and no agent can act until the console is back.
StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart=${[...WITH_LOG, log, ...command].map(commandWord).join(" ")}
${Object.entries(environment)
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join("\n")}
UMask=0077
Restart=always
RestartSec=${RESTART_SECONDS}
# Only the console gets SIGTERM, so that it stops a private database last.
KillMode=mixed
TimeoutStopSec=${STOP_SECONDS}

[Install]
WantedBy=default.target
`;
}

export function systemd(): ServiceManager {
  const { uid, username } = userInfo();
  const { XDG_CONFIG_HOME: moved = "", XDG_RUNTIME_DIR: runtime } = process.env;
  const unitFile = join(isAbsolute(moved) ? moved : join(homedir(), ".config"), "systemd/user", UNIT);
  // `su` and `sudo` leave this unset, though the user's manager may be running.
  const env = { ...process.env, XDG_RUNTIME_DIR: runtime || `/run/user/${uid}` };
  const ask = (...args: string[]) => run("systemctl", ["--user", ...args], env);
  const order = (...args: string[]): void => runOrRefuse("systemctl", ["--user", ...args], env);
  const linger = `sudo loginctl enable-linger ${username}`;

  return {
    name: "systemd",
    unitFile,
    unitText,
    restartCommand: "systemctl --user restart countersign",
    assertReachable() {
      const { ok, cause } = ask("show", "--property=Version");
      if (ok) return;
      throw noManager(
        `No systemd answers for ${username} (${cause}). If this machine runs systemd, \`${linger}\` starts one.`,
      );
    },
    async start() {
      order("daemon-reload");
      order("enable", UNIT);
      order("restart", UNIT);
    },
    async remove() {
      // A unit that systemd never loaded cannot be disabled, and has nothing to stop.
      const { ok, cause } = ask("disable", "--now", UNIT);
      if (!ok && ask("is-active", UNIT).ok) throw new Error(`systemd did not stop the console: ${cause}`);
      rmSync(unitFile, { force: true });
      ask("daemon-reload");
    },
    isDown: () => !ask("is-active", UNIT).ok,
    outlastLogins() {
      if (run("loginctl", ["show-user", username, "--property=Linger"]).stdout.includes("=yes")) return;
      const { ok, cause } = run("loginctl", ["--no-ask-password", "enable-linger", username]);
      if (ok) return;
      return `It runs only while you are logged in, since lingering was refused (${cause}). Run \`${linger}\`.`;
    },
  };
}
