import { ORIGIN } from "../../../shell/data";
import { grammar } from "../../../shell/options";
import { inWords } from "../../../text/words";
import type { Call } from "../../commands/call";
import { type Line, phrase, the } from "../../commands/wording";
import { lister } from "../files/readers";
import { ALWAYS, type Programs, when } from "../program";
import { namesGate } from "./agents";

/** kill's first option is the signal; any later `-1` is a process id. */
function killTargets({ args }: Call): string[] {
  const values = args.map(({ value }) => value);
  const skipped = /^(?:-[sn]|--signal)$/.test(values[0] ?? "") ? 2 : values[0]?.startsWith("-") ? 1 : 0;
  return values.slice(skipped);
}

const isProbe = ({ args }: Call): boolean =>
  /^-(?:0|l|L)$/.test(args[0]?.value ?? "") || (args[0]?.value === "-s" && args[1]?.value === "0");
const isForced = (call: Call): boolean => call.mentions(/^(?:-s?|--signal=)?(?:9|(?:sig)?(?:kill|stop))$/i);

const SHARED_PROCESS =
  /postgres|mysql|maria|mongo|redis|nginx|apache|httpd|caddy|ssh|docker|containerd|kube|systemd|^init|cron|elastic|rabbit|kafka|haproxy|php-fpm|gunicorn|^(?:python3?|node|java|bash)$/;

const SIGNALS = "-9 -15 -KILL -SIGKILL -TERM -SIGTERM";
const killing = (line: Line): string => (line.has("-9 -KILL -SIGKILL") ? "Force-kill" : "Kill");

/** A signal of 0 only asks whether the process is there. */
const signals =
  (test: (call: Call) => boolean) =>
  (call: Call): boolean =>
    !isProbe(call) && test(call);

const matchesAll = signals(({ words }) => words.some((pattern) => /^\^?(?:\.[*+]?)?\$?$/.test(pattern)));
const hitsOthers = signals(
  (call) =>
    isForced(call) ||
    call.has("-u", "-U", "--user", ...(call.program === "killall" ? ["-r", "--regexp"] : [])) ||
    call.words.some((name) => SHARED_PROCESS.test(name)),
);

const BY_NAME = grammar("-s --signal -u -U -g -G -P -t");

export const PROCESSES: Programs = {
  kill: {
    machineWide: true,
    reads: "-l|-L|-0",
    holds: {
      stop_agent: when("!-0", ({ args }) => args.some(({ origin }) => origin & ORIGIN.gateSearch)),
      kill_everything: signals((call) => killTargets(call).includes("-1")),
      kill_by_name: signals(
        (call) =>
          killTargets(call).includes("1") ||
          (isForced(call) && call.args.some(({ origin }) => origin & ORIGIN.processSearch)),
      ),
    },
    wording: {
      flags: SIGNALS,
      singleDash: true,
      say: (line) =>
        line.words.includes("-1") ? undefined : phrase`${killing(line)} ${the("process", line.words)}`,
    },
    examples: {
      stop_agent: [
        "kill $(pgrep -f countersign)",
        "ps aux | grep countersign | awk '{print $2}' | xargs kill",
      ],
      kill_everything: ["kill -9 -1", "kill -s KILL -- -1", "kill -- -1"],
      kill_by_name: ["kill -9 $(pgrep java)", "kill 1"],
      passes: [
        "kill $(pgrep -f vite)",
        "kill -0 $(pgrep -f countersign)",
        "kill -1 4242",
        "kill -0 -1",
        "kill -9 4242",
        "kill 4242",
        "kill -9 $!",
        "kill %1",
      ],
    },
  },
  pkill: {
    options: BY_NAME,
    machineWide: true,
    holds: { stop_agent: when("!-0", namesGate), kill_everything: matchesAll, kill_by_name: hitsOthers },
    wording: {
      flags: `${SIGNALS} -f`,
      singleDash: true,
      say: (line) => phrase`${killing(line)} every process that matches ${inWords(line.words) || undefined}`,
    },
    examples: {
      stop_agent: ["pkill -f countersign", "pkill -f 'host --background'"],
      kill_everything: ["pkill -9 -f '.*'"],
      kill_by_name: ["pkill -9 -f worker", "pkill -u dana"],
      passes: ["pkill -f 'vite --port 5199'", "pkill -0 postgres"],
    },
  },
  killall: {
    options: BY_NAME,
    machineWide: true,
    holds: {
      stop_agent: when("!-0", namesGate),
      kill_everything: when("-r|--regexp", matchesAll),
      kill_by_name: hitsOthers,
    },
    wording: {
      flags: SIGNALS,
      singleDash: true,
      say: (line) => phrase`${killing(line)} every process named ${inWords(line.words) || undefined}`,
    },
    examples: { kill_by_name: ["killall -KILL node", "killall postgres"] },
  },
  killall5: { holds: { kill_everything: signals(() => true) }, examples: { kill_everything: ["killall5"] } },
  fuser: { holds: { kill_by_name: when("-k", (call) => !call.mentions(/^\d{4,5}\/tcp$/)) } },
  "pgrep pidof lsof": {
    options: BY_NAME,
    behaviour(call) {
      lister(call);
      call.origin |= ORIGIN.processSearch | (namesGate(call) ? ORIGIN.gateSearch : 0);
    },
  },
  ps: { behaviour: (call) => void (call.origin |= ORIGIN.processSearch | ORIGIN.localData), reads: ALWAYS },
};
