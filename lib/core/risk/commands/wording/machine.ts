import { inWords } from "../../../text/words";
import { type Line, phrase, pick, the, type Wording } from "./line";

const SERVICE_VERBS = {
  stop: "Stop",
  restart: "Restart",
  reload: "Reload",
  kill: "Kill",
  delete: "Stop and remove",
  disable: "Disable",
  enable: "Enable",
  mask: "Bar any start of",
};

function service(line: Line, verb: string | undefined, names: string[]): string | undefined {
  const now = line.has("--now") ? (verb === "enable" ? "Start and " : "Stop and ") : "";
  const does = pick(SERVICE_VERBS, verb);
  const what = names[0] === "all" ? `every service of ${line.program}` : the("service", names);
  return phrase`${now}${now ? does?.toLowerCase() : does} ${what}`;
}

const SIGNALS = "-9 -15 -KILL -SIGKILL -TERM -SIGTERM";
const killing = (line: Line): string => (line.has("-9 -KILL -SIGKILL") ? "Force-kill" : "Kill");

function filesOf(line: Line): string | undefined {
  const files = line.words.slice(1);
  return files.length > 0
    ? inWords(files) + (line.has("-R --recursive") ? " and everything inside" : "")
    : undefined;
}

const PACKAGE_VERBS = { install: "Install", remove: "Remove", uninstall: "Remove", purge: "Purge" };

export const MACHINE: Record<string, Wording> = {
  "systemctl pm2 supervisorctl": {
    flags: "--user --now",
    say: (line) => service(line, line.words[0], line.words.slice(1)),
  },
  service: { say: (line) => service(line, line.words[1], line.words.slice(0, 1)) },
  pkill: {
    flags: `${SIGNALS} -f`,
    singleDash: true,
    say: (line) => phrase`${killing(line)} every process that matches ${inWords(line.words) || undefined}`,
  },
  killall: {
    flags: SIGNALS,
    singleDash: true,
    say: (line) => phrase`${killing(line)} every process named ${inWords(line.words) || undefined}`,
  },
  kill: {
    flags: SIGNALS,
    singleDash: true,
    say: (line) =>
      line.words.includes("-1") ? undefined : phrase`${killing(line)} ${the("process", line.words)}`,
  },
  chmod: {
    byFolder: true,
    flags: "-R --recursive -v",
    say(line) {
      const [mode = ""] = line.words;
      if (/^0?[0-7]{2}[2367]$|^[oa]\+[rwxX]*w[rxX]*$/.test(mode))
        return phrase`Let everyone write to ${filesOf(line)} (mode ${mode})`;
      if (/^0?4[0-7]{2}[0145]$|^u\+s$/.test(mode))
        return phrase`Let ${filesOf(line)} run as its owner (mode ${mode})`;
      return phrase`Set mode ${mode} on ${filesOf(line)}`;
    },
  },
  chown: {
    byFolder: true,
    flags: "-R --recursive -v",
    say: (line) => phrase`Make ${line.words[0]} the owner of ${filesOf(line)}`,
  },
  crontab: {
    flags: "-r",
    say: (line) => (line.has("-r") ? "Remove all of this user's scheduled jobs" : undefined),
  },
  "apt apt-get dnf yum brew": {
    flags: "-y --yes -q --no-install-recommends",
    say({ program, words: [verb, ...names] }) {
      if (names.length === 0) return undefined;
      return phrase`${pick(PACKAGE_VERBS, verb)} ${inWords(names)} with ${program}, for the whole machine`;
    },
  },
};
