import { type Arg, baseName, derive, joinWords, ORIGIN, unknownData } from "../../../shell/data";
import type { Behaviour } from "../../commands/behaviour";
import type { Call } from "../../commands/call";
import type { Access } from "../../paths/access";
import { ALWAYS, type Programs } from "../program";
import { posixPath, runWindows, runWindowsFile } from "./run";

/** PowerShell takes any case, and any start of a parameter's name. */
const isParameter = ({ value }: Arg, name: string, shortest = 1): boolean =>
  /^[-/]/.test(value) &&
  value.length > shortest &&
  name.startsWith(value.slice(1).split(":", 1)[0]!.toLowerCase());

const has = (call: Call, name: string): boolean => call.args.some((arg) => isParameter(arg, name));
const isReal = (call: Call): boolean => !call.args.some((arg) => isParameter(arg, "whatif", 2));

function valueOf({ args }: Call, name: string, shortest = 2): Arg | undefined {
  const at = args.findIndex((arg) => isParameter(arg, name, shortest));
  return at < 0 ? undefined : args[at + 1];
}

const NOT_A_PATH = /^-(?:fi|in|ex|e[rna]|va|it|ty|na|to|ta|cr|st|de(?!s))/i;
const REGISTRY = /^(?:HK\w+:|Registry::)/i;

/** The paths among a command's arguments, as WSL sees them. */
export const pathsOf = ({ args }: Call): Arg[] =>
  args
    .filter(
      ({ value }, at) =>
        !/^-|^(?:\/[a-z?-](?::\S*)?)+$/i.test(value) && !NOT_A_PATH.test(args[at - 1]?.value ?? ""),
    )
    .filter(({ value }) => !REGISTRY.test(value) && !/^(?:env|variable|alias|function):/i.test(value))
    .map((arg) => ({ ...arg, value: posixPath(arg.value) }));

const inRegistry = (call: Call): boolean => isReal(call) && call.mentions(REGISTRY);

const onFirstPath =
  (access: Access): Behaviour =>
  (call) => {
    call.reads = access === "read" || !isReal(call);
    if (isReal(call)) call.touch(pathsOf(call).slice(0, 1), access);
  };

const removeItem: Behaviour = (call) => {
  if (!isReal(call)) return void (call.reads = true);
  const paths = pathsOf(call);
  // What is piped in is a listing, which may hold anything.
  if (paths.length === 0 && call.stdin)
    return call.touch(
      [{ ...derive(call.step.name, unknownData().value), text: "what is piped in" }],
      "delete_tree",
    );
  call.touch(paths, has(call, "recurse") ? "delete_tree" : "delete");
};

const carries =
  (access: Access): Behaviour =>
  (call) => {
    const paths = isReal(call) ? pathsOf(call) : [];
    call.touch(paths.slice(0, -1), access, true);
    if (paths.length > 1) call.touch(paths.slice(-1), "write");
  };

/** It is judged as the same request made with curl. */
const webRequest: Behaviour = (call) => {
  const { name, frame, range } = call.step;
  const given = (parameter: string, option: string, prefix = ""): Arg[] => {
    const value = valueOf(call, parameter);
    const isFile = parameter.endsWith("file");
    return value
      ? [derive(name, option), derive(value, prefix + (isFile ? posixPath(value.value) : value.value))]
      : [];
  };
  const address =
    valueOf(call, "uri") ??
    call.args.find(({ value }, at) => value.includes("://") || (at === 0 && value[0] !== "-"));
  const words = [
    derive(name, "curl"),
    ...given("method", "-X"),
    ...given("body", "-d"),
    ...given("infile", "-T"),
    ...given("outfile", "-o"),
  ];
  call.origin |= call.inspector.machine.command(
    [...words, address ?? derive(name, unknownData().value)],
    frame,
    range,
  ).origin;
  call.reads = true;
};

const startProcess: Behaviour = (call) => {
  const file = valueOf(call, "filepath") ?? call.args[0];
  const list = call.args.filter(
    (arg, at) =>
      arg !== file &&
      !/^-(?:file|arg|wait|nonew|pass|verb|wi|wo)/i.test(arg.value) &&
      !/^-(?:verb|wi|wo)/i.test(call.args[at - 1]?.value ?? ""),
  );
  if (file)
    runWindows(
      call.inspector.machine,
      joinWords([derive(file, `"${file.value}"`), ...list]),
      "cmd",
      call.step,
    );
};

const VALUED = [
  "executionpolicy",
  "ep",
  "windowstyle",
  "workingdirectory",
  "wd",
  "inputformat",
  "outputformat",
  "configurationname",
];

function decoded(encoded: Arg): Arg {
  const text = Buffer.from(encoded.value, "base64").toString("utf16le");
  // Whatever does not come out as plain text was not meant to be read.
  return /^[\t\r\n -\u024f]+$/.test(text)
    ? derive(encoded, text)
    : { ...encoded, origin: encoded.origin | ORIGIN.decoded };
}

const powershell: Behaviour = (call) => {
  const { args, step, inspector, stdin } = call;
  const { machine } = inspector;
  call.reads = true;
  let at = 0;
  const starts = (name: string): boolean => at < args.length && isParameter(args[at]!, name);
  const isEncoded = (): boolean => starts("encodedcommand") || /^-ec$/i.test(args[at]?.value ?? "");
  while (/^-./.test(args[at]?.value ?? "") && !starts("command") && !starts("file") && !isEncoded())
    at += VALUED.some((name) => isParameter(args[at]!, name)) ? 2 : 1;
  const [first, second] = args.slice(at);
  if (second && isEncoded()) return runWindows(machine, decoded(second), "powershell", step);
  const file = starts("file")
    ? second
    : /\.ps1$/i.test(first?.value ?? "") && !/\s/.test(first!.value)
      ? first
      : undefined;
  if (file && file.value !== "-") {
    const name = derive(file, posixPath(file.value));
    // Unseen, it is judged by its name and arguments, as any other script is.
    if (!runWindowsFile(machine, { ...step, name }, "powershell"))
      machine.command(
        [derive(name, baseName(name.value)), ...args.slice(args.indexOf(file) + 1)],
        step.frame,
        step.range,
      );
    return;
  }
  const words = args
    .slice(starts("command") || starts("file") ? at + 1 : at)
    .filter(({ value }) => value !== "-");
  const code = words.length > 0 ? joinWords(words) : stdin;
  if (code) runWindows(machine, code, "powershell", step);
};

/** PowerShell and those of its commands that their verb does not explain. */
export const POWERSHELL: Programs = {
  "pwsh powershell": { behaviour: powershell },
  "invoke-expression iex": {
    behaviour: (call) =>
      runWindows(
        call.inspector.machine,
        call.args.at(-1) ?? call.stdin ?? unknownData(),
        "powershell",
        call.step,
      ),
  },
  "invoke-webrequest invoke-restmethod iwr irm": { behaviour: webRequest },
  "start-process": { behaviour: startProcess },
  "remove-item": { behaviour: removeItem, holds: { change_system_setting: inRegistry } },
  "get-content": { behaviour: onFirstPath("read") },
  "set-content clear-content out-file export-csv": { behaviour: onFirstPath("write") },
  "add-content": { behaviour: onFirstPath("append") },
  "new-item": { behaviour: onFirstPath("create"), holds: { change_system_setting: inRegistry } },
  "copy-item compress-archive expand-archive": { behaviour: carries("read") },
  "move-item": { behaviour: carries("move") },
  "set-itemproperty new-itemproperty remove-itemproperty": { holds: { change_system_setting: inRegistry } },
  "set-mppreference add-mppreference": { holds: { change_system_setting: ALWAYS } },
  "set-executionpolicy": { holds: { change_system_setting: (call) => !call.mentions(/^process$/i) } },
  "stop-process": {
    holds: { kill_by_name: (call) => isReal(call) && (has(call, "name") || call.stdin !== undefined) },
    examples: {
      kill_by_name: ["pwsh -c 'Get-Process node | kill'"],
      passes: ["pwsh -c 'Stop-Process -Id 4242'"],
    },
  },
  "stop-service restart-service set-service remove-service": { holds: { stop_service: isReal } },
  "stop-computer restart-computer": { holds: { power_off: isReal } },
  "format-volume clear-disk initialize-disk remove-partition": { holds: { format_volume: isReal } },
  [`new-localuser set-localuser remove-localuser enable-localuser disable-localuser rename-localuser remove-localgroup
    add-localgroupmember remove-localgroupmember`]: { holds: { manage_users: isReal } },
  "register-scheduledtask": { holds: { run_later: isReal } },
  // Stands for a .NET call such as `[IO.Directory]::Delete($path)`.
  ".delete()": {
    holds: { powershell_destroys: ALWAYS },
    examples: { powershell_destroys: ["pwsh -c '[IO.Directory]::Delete($p, $true)'"] },
  },
};
