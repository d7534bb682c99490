import { rmSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { waitUntil } from "../launcher/processes";
import {
  noManager,
  RESTART_SECONDS,
  run,
  runOrRefuse,
  type ServiceManager,
  STOP_SECONDS,
  type Unit,
} from "./manager";

const LABEL = "countersign.console";

function string(text: string): string {
  return `<string>${text.replace(/[&<>]/g, (each) => `&#${each.codePointAt(0)};`)}</string>`;
}

function unitText({ mark, command, environment, log }: Unit): string {
  const variables = Object.entries(environment).map(([name, value]) => `<key>${name}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- ${mark} -->
<plist version="1.0">
<dict>
  <key>Label</key>${string(LABEL)}
  <key>ProgramArguments</key>
  <array>
    ${command.map(string).join("\n    ")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join("\n    ")}
  </dict>
  <key>StandardOutPath</key>${string(log)}
  <key>StandardErrorPath</key>${string(log)}
  <key>Umask</key><integer>${0o077}</integer>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>ThrottleInterval</key><integer>${RESTART_SECONDS}</integer>
  <key>ExitTimeOut</key><integer>${STOP_SECONDS}</integer>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`;
}

export function launchd(): ServiceManager {
  const { uid, username } = userInfo();
  const domain = `gui/${uid}`;
  const service = `${domain}/${LABEL}`;
  const unitFile = join(homedir(), "Library/LaunchAgents", `${LABEL}.plist`);
  const print = () => run("launchctl", ["print", service]);

  /** `bootout` may return before the job has ended, and until then it cannot be loaded again. */
  async function unload(): Promise<void> {
    if (!print().ok) return;
    const { cause } = run("launchctl", ["bootout", service]);
    if (!(await waitUntil(() => !print().ok, STOP_SECONDS + 5)))
      throw new Error(`launchd did not stop the console: ${cause}`);
  }

  return {
    name: "launchd",
    unitFile,
    unitText,
    restartCommand: `launchctl kickstart -k ${service}`,
    assertReachable() {
      const { ok, cause } = run("launchctl", ["print-disabled", domain]);
      if (ok) return;
      throw noManager(
        `launchd has no session for ${username} (${cause}). Log in at this Mac's screen, and run this without sudo.`,
      );
    },
    async start() {
      await unload();
      runOrRefuse("launchctl", ["enable", service]);
      runOrRefuse("launchctl", ["bootstrap", domain, unitFile]);
    },
    async remove() {
      await unload();
      rmSync(unitFile, { force: true });
    },
    isDown() {
      const { ok, stdout } = print();
      // A job that is only about to start has no process either, but has never ended.
      const hasEnded = /^\s*last (?:exit code = \d|terminating signal)/m.test(stdout);
      return !ok || (hasEnded && !/^\s*pid = \d/m.test(stdout));
    },
    outlastLogins: () => "macOS runs it from each login until you log out.",
  };
}
