import { grammar } from "../../../shell/options";
import { type Line, phrase, pick, the, type Wording } from "../../commands/wording";
import { hosted } from "../network/elsewhere";
import { ALWAYS, type Programs, singleDash, when } from "../program";
import { namesGate } from "./agents";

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

const VERB_FIRST: Wording = {
  flags: "--user --now",
  say: (line) => service(line, line.words[0], line.words.slice(1)),
};

const STOPS = "stop|restart|reload|delete|kill|shutdown|down";
const INIT_STOPS = "stop|restart|reload|force-reload";
const STOPS_GATE = when("stop|restart|kill|disable|mask|unload|bootout|kickstart|delete", namesGate);
const POWER = "reboot|poweroff|halt|kexec|suspend|hibernate|rescue|emergency|soft-reboot|terminate-*";
const STOPS_GUEST = "destroy|undefine|shutdown|stop|delete|unregistervm";

export const SERVICES: Programs = {
  systemctl: {
    options: grammar("-t --type -p --property -H --host -M -n -o -s --signal --state"),
    dispatches: true,
    machineWide: true,
    reads: "status|show|cat|list-*|is-*",
    holds: {
      stop_agent: STOPS_GATE,
      run_later: "enable|link|edit|set-default",
      stop_service:
        "stop|restart|try-restart|reload|reload-or-restart|force-reload|kill|disable|mask|isolate",
      power_off: POWER,
    },
    wording: VERB_FIRST,
    examples: {
      stop_agent: ["systemctl --user stop hermes-gateway"],
      run_later: ["systemctl --user enable --now x"],
      stop_service: ["systemctl --user restart api"],
      passes: ["systemctl is-enabled x", "systemctl status restart.service"],
    },
  },
  loginctl: { holds: { run_later: "enable-linger", power_off: POWER } },
  "service rc-service invoke-rc.d": {
    help: "",
    machineWide: true,
    reads: "* status",
    holds: { stop_service: `* ${INIT_STOPS}` },
    wording: { say: (line) => service(line, line.words[1], line.words.slice(0, 1)) },
    examples: { stop_service: ["service nginx stop"], passes: ["service nginx status"] },
  },
  "init.d": {
    holds: { stop_service: INIT_STOPS },
    examples: { stop_service: ["/etc/init.d/nginx restart"] },
  },
  launchctl: {
    help: "",
    machineWide: true,
    holds: {
      stop_agent: STOPS_GATE,
      run_later: "load|bootstrap|submit|enable",
      stop_service: "unload|bootout|stop|kill|remove|disable|kickstart",
    },
    examples: { run_later: ["launchctl load x.plist"], passes: ["launchctl list"] },
  },
  "pm2 supervisorctl": {
    holds: { stop_agent: STOPS_GATE, run_later: "startup", stop_service: STOPS },
    wording: VERB_FIRST,
    examples: { stop_service: ["pm2 delete all"], passes: ["pm2 list"] },
  },
  "monit sv": { holds: { stop_service: STOPS } },
  nginx: {
    options: singleDash(),
    holds: { stop_service: "-s" },
    examples: { stop_service: ["nginx -s stop"], passes: ["nginx -t"] },
  },
  "apachectl apache2ctl caddy pg_ctl postfix": { holds: { stop_service: "stop|restart|graceful|reload" } },
  pg_ctlcluster: { holds: { stop_service: "** stop|restart" } },
  "virsh qm pct vboxmanage": { verbs: "all", holds: { stop_service: STOPS_GUEST } },
  "lxc incus multipass": { verbs: "all", launcher: hosted, holds: { stop_service: STOPS_GUEST } },
  crontab: {
    options: grammar("-u"),
    machineWide: true,
    reads: "-l|--list",
    holds: { change_crontab: "!-l|-T|-V" },
    wording: {
      flags: "-r",
      say: (line) => (line.has("-r") ? "Remove all of this user's scheduled jobs" : undefined),
    },
    examples: {
      change_crontab: ["crontab -r", "(crontab -l; echo '@daily x') | crontab -", "crontab -u dana jobs.txt"],
      passes: ["crontab -l", "crontab -u dana -l"],
    },
  },
  at: {
    holds: { run_later: "* !-l|-c" },
    examples: { run_later: ["echo ./x | at now + 1 hour"], passes: ["at -l"] },
  },
  batch: { holds: { run_later: ALWAYS } },
  "systemd-run": { holds: { run_later: "--on-calendar|--on-active|--on-boot" } },
  "update-rc.d chkconfig": { holds: { run_later: "* *" } },
  defaults: { holds: { run_later: "write * loginhook|logouthook" } },
};
