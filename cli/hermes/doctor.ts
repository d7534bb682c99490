import { agentSelfSchema } from "@/lib/core/api/access";
import { actionSchema } from "@/lib/core/api/actions";
import { parseConfig } from "@/lib/core/hermes/config";
import { isIsolated, ISOLATED, missingChanges, settingWarnings } from "@/lib/core/hermes/gate-settings";
import {
  actionIdIn,
  type Check,
  isolationChecks,
  loadingChecks,
  whyUnproven,
} from "@/lib/core/hermes/probe-result";
import { parseOrRefuse } from "@/lib/core/refusal";
import { type HermesHome, readConfigText, unconnectedProfiles } from "@/lib/host/hermes/home";
import { copyState, pluginSource, readConnection, readOwnConnection } from "@/lib/host/hermes/plugin-copy";
import { runProbe } from "@/lib/host/hermes/probe";
import { findPython } from "@/lib/host/hermes/python";
import { say } from "../connecting/dialogue";
import { asAgent, namedConsole } from "../connecting/tokens";
import { Examination } from "../connecting/examination";
import type { ConsoleClient } from "../console-client";
import { companionChecks } from "../companion/checks";
import { resolveTypedPath } from "../data-folder";
import { packageRoot } from "../package-root";
import { hermesMembership, writeGateChecks } from "./companion-setup";
import { chosenHome, type ProfileOptions } from "./profile";

export interface DoctorOptions extends ProfileOptions {
  python?: string;
}

const CONNECT = "Run `countersign connect hermes`.";
const COPY_PROBLEMS = {
  missing: "The plugin is not installed, so no call is checked.",
  link: "The plugin's folder is a link, for which Hermes registers no hooks.",
  outdated: "The plugin's copy differs from this version of Countersign.",
};

function configChecks(home: HermesHome): Check[] {
  const { settings } = parseConfig(readConfigText(home) ?? "");
  const missing = missingChanges(settings).map(({ essential, without }): Check =>
    essential ? { level: "problem", text: `${without} ${CONNECT}` } : { level: "warning", text: without },
  );
  if (isIsolated(settings)) missing.push({ level: "problem", text: `${ISOLATED} Set it to in_process.` });
  const warnings = settingWarnings(settings).map((text): Check => ({ level: "warning", text }));
  return [
    ...(missing.length > 0
      ? missing
      : [{ level: "ok", text: "config.yaml has every setting it needs." } as const]),
    ...warnings,
  ];
}

/** A refusal alone proves nothing, since an unreachable gate refuses too. The console must have the record. */
async function proofOf(
  agent: ConsoleClient | undefined,
  command: string,
  toolResults: string[],
): Promise<Check> {
  for (const toolResult of toolResults) {
    const id = actionIdIn(toolResult);
    const action =
      agent && id ? parseOrRefuse(actionSchema, await agent.request("GET", `/actions/${id}`)) : undefined;
    const proven =
      action?.state === "blocked" &&
      action.display.includes(command) &&
      action.findings.some(({ rule }) => rule === "doctor_probe");
    if (!proven) return { level: "problem", text: whyUnproven(toolResult) };
  }
  return { level: "ok", text: `Hermes dispatched \`${command}\`, and the console blocked it.` };
}

async function examine(exam: Examination, home: HermesHome, options: DoctorOptions): Promise<void> {
  const source = pluginSource(packageRoot);
  const copy = copyState(home, source);
  if (copy === "current") exam.note({ level: "ok", text: "The plugin is installed and up to date." });
  else exam.problem(`${COPY_PROBLEMS[copy]} ${CONNECT}`);
  if (copy === "missing") return;
  await exam.attempt(() => exam.note(...configChecks(home)));

  const connection = readConnection(home);
  if (!connection)
    exam.problem(`The plugin's settings.json is missing or damaged, so it blocks every call. ${CONNECT}`);
  else if (!readOwnConnection(home))
    exam.problem(`This profile is a clone, and uses the original's token. ${CONNECT}`);
  const expected = await exam.attempt(() => namedConsole(options)?.url);
  if (connection && expected && expected !== connection.url) {
    exam.problem(`This profile is connected to ${connection.url}, not to ${expected}.`);
  }
  const agent = connection && asAgent(connection);
  const self =
    agent &&
    (await exam.attempt(async () => parseOrRefuse(agentSelfSchema, await agent.request("GET", "/agent"))));
  if (self) exam.note({ level: "ok", text: `The console at ${agent.url} knows this agent as ${self.name}.` });

  const typed = options.python?.includes("/") ? resolveTypedPath(options.python) : options.python;
  const python = findPython(home, typed);
  if (!python)
    return exam.problem("Hermes's Python was not found, so nothing is proven. Name it with --python.");
  const dataFolder = self?.dataFolder ?? null;
  const probe = await exam.attempt(() => runProbe(home, python, { source, dataFolder }));
  if (!probe) return;

  const { command, result } = probe;
  exam.note(...loadingChecks(result));
  const toolResults =
    result.middleware === null ? [result.dispatched] : [result.dispatched, result.middleware];
  await exam.attempt(async () => exam.note(await proofOf(self && agent, command, toolResults)));
  exam.note(...isolationChecks(result, dataFolder));
  if (self && result.report) await exam.attempt(() => agent.request("PATCH", "/agent", result.report));
}

export async function doctor(options: DoctorOptions): Promise<void> {
  const home = chosenHome(options);
  const exam = new Examination(CONNECT);
  say(`Checking the Hermes profile in ${home.path}.`);
  await examine(exam, home, options);
  await exam.attempt(async () =>
    exam.note(...(await companionChecks(hermesMembership(home))), ...writeGateChecks(home)),
  );
  for (const other of unconnectedProfiles(home)) {
    exam.note({ level: "warning", text: `The profile in ${other} is not connected.` });
  }

  exam.conclude("The gate works. A Hermes started before connecting needs a restart.");
}
