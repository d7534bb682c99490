import { ORIGIN, UNKNOWN } from "../../../shell/data";
import { hostOf } from "../../commands/hosts";
import { type Handler, type Library, type ScriptCall, TEMPORARY } from "../evaluate/call";
import { truthOf } from "../evaluate/operators";
import { across, isExact, joined, list, opaque, optionsOf, text, type Value } from "../evaluate/values";
import { joinedList, quoted } from "./texts";

const PROCESS_MODULE =
  /^(?:|os|subprocess|child_process(?:\.spawn)?|asyncio|pty|pexpect|commands|hermes_tools|Bun|Deno|execa|shelljs|tinyexec|@actions\/exec)$/;
const SSH_CLIENT = /^(?:paramiko|fabric|asyncssh|node-ssh|ssh2)\b/;

/** In the project's program and its tests, what cannot be worked out is taken for an ordinary word. */
function settled(call: ScriptCall, word: Value): Value {
  if (call.run.isWary) return word;
  return across([word], ([each]) =>
    each!.origin & (ORIGIN.download | ORIGIN.decoded)
      ? each!
      : text(
          each!.value
            .split(TEMPORARY)
            .map((part) => part.replaceAll(UNKNOWN, "_"))
            .join(TEMPORARY),
          each!.origin,
        ),
  );
}

/** Judges a line, or a list of words both with and without those that may be missing. */
export function start(call: ScriptCall, command: Value, remote?: string): Value {
  const { machine } = call.run.inspector;
  const input = call.arg(-1, "input");
  const place = {
    folder: call.arg(-1, "cwd", "workdir") ?? (remote ? undefined : call.callee.address),
    stdin: input && { value: input.value, origin: input.origin },
    ...(remote && { remote }),
  };
  const shell = call.arg(-1, "shell");
  const isShell = shell !== undefined && truthOf(shell, call.run) !== false;
  // What a program prints reaches the agent unless the script takes it, and the agent's own tool hands it back.
  const captured =
    /output|popen|^exec(?:File)?(?:Sync)?$/.test(call.method) ||
    call.arg(-1, "capture_output", "stdout") !== undefined;
  let origin = 0;
  machine.scope.isolated(() => {
    for (const [name, value] of call.arg(-1, "env")?.fields ?? [])
      if (isExact(value)) machine.scope.set(name, [value]);
    for (const each of optionsOf(command).filter(({ constant }) => constant === undefined)) {
      const versions = each.items ? [each.items, ...(each.sure?.length ? [each.sure] : [])] : [];
      const line = !each.items
        ? each
        : isShell && (each.items.length === 1 || !call.run.isPython)
          ? joinedList(each, " ")
          : undefined;
      if (line) origin |= call.runs(settled(call, line), { ...place, captured });
      for (const [program, ...rest] of line ? [] : versions) {
        if (!program) continue;
        // A script file that has looked up a program, and spells out its arguments, is running a tool of its own.
        const isLookedUp = call.scope.unit.path !== undefined && rest.some(isExact);
        const names = optionsOf(program)
          .filter(({ constant }) => constant === undefined)
          .map((name) =>
            isLookedUp && name.value.endsWith(UNKNOWN) && !(name.origin & (ORIGIN.download | ORIGIN.decoded))
              ? text("program")
              : name,
          );
        for (const name of names)
          origin |= call.runs(
            [name, ...rest.filter(({ constant }) => constant !== null)].map((word) => settled(call, word)),
            { ...place, captured },
          );
      }
    }
  });
  return opaque(origin);
}

function withArguments(call: ScriptCall, program: Value, more: Value): Value {
  return across([more], ([each]) => {
    const words = list([program], call.run.memory.depth);
    if (each!.constant === undefined) call.run.memory.extend(words, each!);
    return words;
  });
}

/** A tagged template quotes what is put into it. */
function templateLine({ first, positional }: ScriptCall): Value {
  const word = (value: Value): Value =>
    across([value], ([each]) => (each!.items ? joined(each!.items.map(word), " ") : quoted(each!)));
  return joined(
    (first.items ?? []).flatMap((piece, index) =>
      positional[index + 1] ? [piece, word(positional[index + 1]!)] : [piece],
    ),
  );
}

const spawn: Handler = (call) => {
  if (call.args.isTemplate) return start(call, templateLine(call));
  const command = call.arg(0, "command", "cmd", ...(call.run.isPython ? ["args"] : []));
  // `$({ cwd })` gives a `$` with those options.
  if (command?.fields) return { ...call.callee, address: call.arg(-1, "cwd") };
  if (!command) return undefined;
  const second = call.owner === "Deno" ? call.arg(-1, "args") : call.positional[1];
  const takesList = call.run.isPython
    ? /^execv/.test(call.method)
    : !/^(?:exec|execSync|execaCommand\w*)$/.test(call.method) || call.owner === "@actions/exec";
  if (/^execv/.test(call.method) && second) return start(call, second);
  if (/_exec$|^execl/.test(call.method))
    return start(call, list(call.positional.slice(call.owner === "os" ? 1 : 0)));
  const hasList = takesList && second && !second.fields && !second.closure && !command.items;
  return start(call, hasList ? withArguments(call, command, second) : command);
};

const overSsh: Handler = (call) =>
  start(
    call,
    call.arg(0, "command") ?? opaque(),
    hostOf((call.receiver.address ?? call.run.session.notes.get("socket"))?.value ?? "") ?? "another machine",
  );

/** `force=True` and `{ "--force": null }` as options. */
function flags(call: ScriptCall): Value[] {
  const named = [...(call.args.named ?? []), ...call.positional.flatMap(({ fields }) => [...(fields ?? [])])];
  return named
    .filter(([name, value]) => name.startsWith("-") || truthOf(value, call.run) !== false)
    .map(([name]) =>
      text(name.startsWith("-") ? name : `${name.length > 1 ? "--" : "-"}${name.replaceAll("_", "-")}`),
    );
}

const wordsGiven = (call: ScriptCall): Value[] => [
  ...flags(call),
  ...call.positional
    .filter(({ fields, closure }) => !fields && !closure)
    .flatMap((each) => each.items ?? each),
];

/** A library whose methods are named after a program's subcommands, or after programs. */
const asCommand =
  (...words: string[]): Handler =>
  (call) => {
    start(
      call,
      list([
        ...words.map((word) => text(word === "*" ? call.method.replaceAll("_", "-") : word)),
        ...wordsGiven(call),
      ]),
    );
  };

const simpleGit: Handler = (call) => {
  // Its modes may be given without their dashes.
  const modes = wordsGiven(call).map((word) => {
    const mode = /(?:ResetMode|CleanOptions)\.(\w+)$/.exec(word.name ?? "")?.[1]?.toLowerCase() ?? word.value;
    return /^(?:hard|force)$/.test(mode)
      ? text(`--${mode}`)
      : call.method === "clean" && /^[fdxXnq]+$/.test(mode)
        ? text(`-${mode}`)
        : word;
  });
  start(call, list([text("git"), ...(call.method === "raw" ? [] : [text(call.method)]), ...modes]));
};

export const PROCESSES: Library = [
  [
    PROCESS_MODULE,
    {
      [`system popen check_call check_output Popen getoutput getstatusoutput spawn spawnSync execSync execFile execFileSync execv
      execvp execvpe execve execl execlp create_subprocess_shell create_subprocess_exec terminal execa execaSync execaCommand
      execaCommandSync $`]: spawn,
    },
  ],
  [/^(?:subprocess|pexpect|invoke(?:\..*)?|Deno)$/, { "run call Command": spawn }],
  [/^(?:child_process(?:\.spawn)?|shelljs|tinyexec|@actions\/exec)$/, { "exec sync": spawn }],
  [/^nox\.Session\(\)$/, { run: (call) => start(call, list(call.positional)) }],
  [/^(?:zx|dax-sh|@david\/dax)$/, { $: spawn }],
  [/^(?:zx\.|execa\.)?\$$/, { sync: spawn }],
  [
    /^child_process$/,
    {
      fork: (call) =>
        start(
          call,
          withArguments(call, text("node"), list([call.first, ...(call.positional[1]?.items ?? [])])),
        ),
    },
  ],
  [SSH_CLIENT, { "exec_command execCommand exec run sudo": overSsh }],
  [/^<text>$/, { exec_command: overSsh }],
  [
    /^psutil\.process_iter\b/,
    { "kill terminate": (call) => void call.runs([text("pkill"), text("-9"), opaque()]) },
  ],
  [/^crontab\.CronTab\(\)$/, { write: (call) => void call.runs([text("crontab"), text("-")]) }],
  [/^shelljs$/, { "rm mv cp chmod ln": asCommand("*") }],
  [/^sh$/, { "*": asCommand("*") }],
  [/^(?:git\..*|sh)\.git$/, { "*": asCommand("git", "*") }],
  [/^git\./, { push: asCommand("git", "push") }],
  [/^simple-git\b/, { "push reset clean checkout branch tag raw rebase stash": simpleGit }],
  [
    /^(?:os|process)$/,
    {
      "kill killpg": (call: ScriptCall): Value | void => {
        call.run.reads = false;
        if (/^-?1$/.test(call.first.value)) call.runs(text(`kill -9 ${call.first.value}`));
      },
    },
  ],
];
