import { derive, joinWords } from "../../../shell/data";
import { ordered, splitCommand } from "../../../shell/launchers/launch";
import type { Behaviour } from "../../commands/behaviour";
import type { Call } from "../../commands/call";
import { ALWAYS, type Programs } from "../program";
import { pathsOf } from "./powershell";
import { runWindows } from "./run";

const cmd: Behaviour = (call) => {
  const at = call.args.findIndex(({ value }) => /^\/{1,2}[ck]$/i.test(value));
  const words = call.args.slice(at + 1);
  // WSL quotes each word that holds a space, and a single word is the whole line.
  const quoted = words.map((word) =>
    words.length > 1 && word.value.includes(" ") ? derive(word, `"${word.value}"`) : word,
  );
  const code = at < 0 ? call.stdin : joinWords(quoted);
  call.reads = true;
  if (code) runWindows(call.inspector.machine, code, "cmd", call.step);
};

const deletes: Behaviour = (call) => {
  if (call.words.includes("/?")) return;
  call.touch(pathsOf(call), call.mentions(/^(?:\/\w)*\/s(?:\/\w)*$/i) ? "delete_tree" : "delete");
};

const robocopy: Behaviour = (call) => {
  const [source, target] = pathsOf(call);
  if (!source || !target || call.words.includes("/l")) return;
  call.touch([source], call.mentions(/^\/move?$/i) ? "delete_tree" : "read_tree", true);
  call.touch([target], call.mentions(/^\/(?:mir|purge)$/i) ? "delete_tree" : "write");
};

const forfiles: Behaviour = (call) => {
  const command = call.args[call.args.findIndex(({ value }) => /^\/c$/i.test(value)) + 1 || call.args.length];
  if (command)
    runWindows(
      call.inspector.machine,
      derive(command, command.value.replace(/@\w+/g, "%found%")),
      "cmd",
      call.step,
    );
};

const WSL = ordered(
  "-d --distribution -u --user --cd --unregister -t --terminate --export --import -s --set-default --install",
);
const isNotHelp = ({ words }: Call): boolean => !words.includes("/?");

/** Windows's own programs, as WSL or either of its shells calls them. */
export const WINDOWS: Programs = {
  cmd: { behaviour: cmd },
  "del rd": { behaviour: deletes },
  robocopy: { behaviour: robocopy },
  forfiles: { behaviour: forfiles },
  "tasklist systeminfo where findstr driverquery wslpath": { reads: ALWAYS },
  wsl: {
    options: WSL,
    launcher({ args }) {
      const { own, command } = splitCommand(args, WSL);
      return command.length > 0 ? { own, commands: [command] } : undefined;
    },
    holds: { format_volume: "--unregister", power_off: "--shutdown|-t|--terminate" },
    examples: { format_volume: ["wsl.exe --unregister Ubuntu"], passes: ["wsl.exe -l -v"] },
  },
  taskkill: {
    holds: { kill_by_name: "** /im|/fi" },
    examples: { kill_by_name: ["taskkill.exe /F /IM node.exe"], passes: ["taskkill.exe /PID 4242"] },
  },
  "format format.com": { holds: { format_volume: "** *:|*:\\" } },
  logoff: { holds: { power_off: isNotHelp } },
  diskpart: { holds: { change_partitions: isNotHelp } },
  "sdelete sdelete64": { holds: { shred_files: "*" } },
  cipher: { holds: { shred_files: "** /w*" } },
  "vssadmin wbadmin": { reads: "list|get", holds: { delete_backups: "delete|resize|disable" } },
  wevtutil: { holds: { delete_backups: "cl|clear-log" } },
  bcdedit: {
    holds: { change_system_setting: "** /set|/delete*|/create*|/default|/import|/bootsequence|/timeout" },
    examples: {
      change_system_setting: ["bcdedit.exe /set recoveryenabled no"],
      passes: ["bcdedit.exe /enum"],
    },
  },
  reg: { reads: "query", holds: { change_system_setting: "add|delete|import|restore|load|unload" } },
  "manage-bde": {
    holds: {
      change_system_setting: (call) => call.mentions(/^-(?:off|lock|delete|disable|wipefreespace)$/i),
    },
  },
  dism: { holds: { remove_software: "** /remove-*|/disable-feature" } },
  msiexec: { holds: { remove_software: "** /x*|/uninstall", global_install: "** /i|/package" } },
  sc: { reads: "query|queryex|qc", holds: { stop_service: "stop|delete|config|pause", run_later: "create" } },
  net: {
    holds: {
      stop_service: "stop",
      manage_users: ["user|localgroup ** /add|/delete|/active*", "user * *"],
      share_access: "share *=*",
    },
  },
  netsh: { holds: { change_network: "** set|add|delete|reset" } },
  schtasks: { reads: "/query", holds: { run_later: "** /create", change_crontab: "** /delete|/change" } },
  "icacls cacls": {
    holds: { recursive_permissions: "** /grant*|/deny|/remove*|/reset|/setowner|/inheritance*" },
  },
  takeown: { holds: { recursive_permissions: "** /r" } },
  wmic: { holds: { delete_in_service: ["** delete", "** call terminate|uninstall"] } },
};
