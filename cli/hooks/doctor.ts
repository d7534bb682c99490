import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { HookAgent } from "@/lib/core/agents/agent";
import { actionSchema } from "@/lib/core/api/actions";
import type { Check } from "@/lib/core/hermes/probe-result";
import { parseOrRefuse } from "@/lib/core/refusal";
import { DOCTOR_PROBE_RULE } from "@/lib/core/risk/probe";
import { type HookHome, readHookConnection } from "@/lib/host/hooks/home";
import { hasFiles, readSettings } from "@/lib/host/hooks/install";
import { companionChecks } from "../companion/checks";
import { say } from "../connecting/dialogue";
import { Examination } from "../connecting/examination";
import { asAgent, namedConsole } from "../connecting/tokens";
import type { ConsoleClient } from "../console-client";
import {
  chosenHome,
  type HomeOptions,
  hookMembership,
  reportSetting,
  wantedEntries,
  wantedFiles,
  whyHooksAreOff,
} from "./setup";

/** Runs the hook as its agent would. A refusal alone proves nothing, so the console must have the record. */
async function probe(home: HookHome, client: ConsoleClient): Promise<Check> {
  const [event, { command: hook }] = Object.entries(wantedEntries(home))[0]!;
  const command = `echo countersign-doctor-probe ${randomUUID().slice(0, 8)}`;
  const input = JSON.stringify({
    hook_event_name: event,
    tool_name: home.agent.shellTool,
    tool_input: { command },
  });
  const { stdout, stderr } = spawnSync("/bin/sh", ["-c", hook], { input, encoding: "utf8", timeout: 60_000 });
  const id = /(?:"deny"|"block":true).*\(Countersign action ([\w-]+)\)/.exec(stdout)?.[1];
  const action = id ? parseOrRefuse(actionSchema, await client.request("GET", `/actions/${id}`)) : undefined;
  return action?.display === command && action.findings.some(({ rule }) => rule === DOCTOR_PROBE_RULE)
    ? { level: "ok", text: `The hook was given \`${command}\`, and the console blocked it.` }
    : { level: "problem", text: `The console did not block the probe. ${stderr || stdout}` };
}

/** Only the agent itself can tell whether it loads a plugin, since its settings may include other files. */
function checkLoading({ agent, path }: HookHome): Check[] {
  const { loadCheck, guarded, title } = agent;
  if (!loadCheck) return [];
  const command = [guarded.program, ...loadCheck.args].join(" ");
  const env = { ...process.env, [loadCheck.folderVariable]: path };
  const { stdout, error } = spawnSync(guarded.program, loadCheck.args, {
    env,
    encoding: "utf8",
    timeout: 120_000,
  });
  if (error)
    return [
      {
        level: "warning",
        text: `\`${command}\` could not be run, so it is not known whether ${title} loads the plugin.`,
      },
    ];
  return [
    loadCheck.prints.test(stdout)
      ? { level: "ok", text: `${title} loads the plugin.` }
      : { level: "problem", text: `${title} does not load the plugin. \`${command}\` says why.` },
  ];
}

async function examine(
  exam: Examination,
  home: HookHome,
  options: HomeOptions,
  reconnect: string,
): Promise<void> {
  const check = (isWell: boolean, well: string, problem: string): boolean => {
    exam.note(isWell ? { level: "ok", text: well } : { level: "problem", text: `${problem} ${reconnect}` });
    return isWell;
  };
  const connection = readHookConnection(home);
  if (!connection) return exam.problem(`It is not connected. ${reconnect}`);
  const settings = readSettings(home);
  const isCurrent = check(
    hasFiles(home, wantedFiles(home)),
    "The hook is installed and up to date.",
    "The hook's copy is missing, or differs from this version of Countersign.",
  );
  const isNamed = check(
    settings.has(wantedEntries(home)),
    `${home.agent.settings.name} runs it for every tool.`,
    `${home.settings} does not have the hooks as connect would write them.`,
  );
  const off = whyHooksAreOff(home, settings);
  if (off) exam.problem(off);
  const expected = namedConsole(options)?.url ?? connection.url;
  if (expected !== connection.url) exam.problem(`It is connected to ${connection.url}, not to ${expected}.`);

  const client = asAgent(connection);
  const { name, warnings } = await reportSetting(client, home, settings);
  exam.note({ level: "ok", text: `The console at ${client.url} knows this agent as ${name}.` });
  if (isCurrent && isNamed) exam.note(...checkLoading(home), await probe(home, client));
  exam.note(...(await companionChecks(hookMembership(home))));
  for (const text of [...warnings, home.agent.caveat]) exam.note({ level: "warning", text });
}

export async function doctor(agent: HookAgent, options: HomeOptions): Promise<void> {
  const home = chosenHome(agent, options);
  const reconnect = `Run \`countersign connect ${agent.id}\`.`;
  const exam = new Examination(reconnect);
  say(`Checking ${agent.title} in ${home.path}.`);
  await exam.attempt(() => examine(exam, home, options, reconnect));
  exam.conclude(
    `The hook works. The Agents page shows when a real call from ${agent.title} has come through it.`,
  );
}
