import { z } from "zod";
import { nameSchema } from "@/lib/core/api/access";
import { parseConfig } from "@/lib/core/hermes/config";
import {
  type ConnectStep,
  type Edited,
  isIsolated,
  ISOLATED,
  planConnect,
  planWriteGates,
  settingWarnings,
} from "@/lib/core/hermes/gate-settings";
import { SAFE_MODE } from "@/lib/core/hermes/probe-result";
import { isRefusal, parseOrRefuse } from "@/lib/core/refusal";
import { companionHome, stateFolder } from "@/lib/host/companion/state";
import {
  defaultNames,
  type HermesHome,
  isInSafeMode,
  readConfigText,
  unconnectedProfiles,
} from "@/lib/host/hermes/home";
import { assertInstallable, install } from "@/lib/host/hermes/install";
import {
  type Connection,
  copyState,
  pluginSource,
  readOwnConnection,
  readReceipt,
} from "@/lib/host/hermes/plugin-copy";
import { hasHostToken, joinCompanion, namedWorkspaces, type WorkspaceOptions } from "../companion/setup";
import { ask, confirm, say, showCommand, showDiff, transportWarnings } from "../connecting/dialogue";
import { revoke } from "../connecting/tokens";
import { chooseConsole, enrol, type Enrolled, knownAgent } from "../connecting/enrol";
import { mayObserve, type ObserveOptions, offerObserve, showObserving } from "../connecting/observe";
import type { Prepared } from "../connecting/prepared";
import { packageRoot } from "../package-root";
import { hermesMembership, otherConsole } from "./companion-setup";
import { showDifferences } from "./gentle-start";
import { chosenHome, type ProfileOptions } from "./profile";

export interface ConnectOptions extends ProfileOptions, WorkspaceOptions, ObserveOptions {
  name?: string;
  keepSingleQuery?: boolean;
  writeGates?: boolean;
}

function showPlan(home: HermesHome, url: string, steps: ConnectStep[], needsHost: boolean): void {
  say(`Connecting the Hermes profile in ${home.path} to ${url}.`);
  console.log();
  const host = needsHost
    ? ` Start the companion, which keeps the copies for undo. Its token, which cannot approve either, is kept in ${stateFolder(companionHome(home))}.`
    : "";
  say(`Copy the plugin to ${home.plugin}, with a token that can ask but never approve.${host}`, "1. ");
  console.log();
  showSteps(steps, (index) => `${index + 2}. `);
}

function showSteps(steps: ConnectStep[], label: (index: number) => string): void {
  for (const [index, { why, before, after }] of steps.entries()) {
    say(`config.yaml: ${why}`, label(index));
    showDiff(before, after);
  }
}

function warningsFor(home: HermesHome, url: string, config: string, isNew: boolean): string[] {
  const { settings } = parseConfig(config);
  const warnings = [...settingWarnings(settings), ...(isIsolated(settings) ? [ISOLATED] : [])];
  if (isNew) warnings.push(`${home.path} has no config.yaml yet. Check that it is Hermes's folder.`);
  if (isInSafeMode(home)) warnings.push(SAFE_MODE);
  return [...warnings, ...transportWarnings(url)];
}

/** The write gates change how Hermes works, so they need a yes of their own. */
async function offerWriteGates(config: Edited, options: ConnectOptions): Promise<ConnectStep[]> {
  let steps: ConnectStep[];
  try {
    steps = planWriteGates(config);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    say(`The write gates cannot be turned on. ${error.message}`, "Warning: ");
    return [];
  }
  if (steps.length === 0) return [];
  if (options.yes || !process.stdin.isTTY) {
    say(
      "Hermes's write gates are left as they are. To review skill and memory writes as diffs, add --write-gates.",
    );
    return [];
  }
  showSteps(steps, () => "Optional: ");
  return (await ask("Turn on the write gates?")) ? steps : [];
}

function showOtherProfiles(home: HermesHome): void {
  const others = unconnectedProfiles(home);
  if (others.length === 0) return;
  say("Each profile is a separate agent. These are not connected, so nothing checks their calls:");
  for (const other of others) showCommand("connect hermes", other);
}

export async function prepare(
  options: ConnectOptions,
): Promise<Prepared & { offerWriteGates(): Promise<void> }> {
  const { name } = parseOrRefuse(z.object({ name: nameSchema.optional() }), options);
  const home = chosenHome(options);
  const member = hermesMembership(home);
  const workspaces = namedWorkspaces(member, options);
  const source = pluginSource(packageRoot);
  const original = readConfigText(home);
  const start: Edited = { after: original ?? "", records: readReceipt(home)?.edits ?? [] };
  const steps = planConnect(start, options);
  const edited = (): Edited => steps.at(-1) ?? start;
  if (options.writeGates) steps.push(...planWriteGates(edited()));
  const saved = readOwnConnection(home);
  const client = chooseConsole(options, saved);
  const known = await knownAgent(client.url, options, saved);
  const canObserve = await mayObserve(client.url, options, known);
  const elsewhere = otherConsole(home, client.url);
  const needsHost = !elsewhere && !(await hasHostToken(member, client.url));
  const joining = { client, code: options.code, needsHost, workspaces };

  const isCurrent =
    known &&
    known.connection === saved &&
    steps.length === 0 &&
    copyState(home, source) === "current" &&
    !needsHost;

  const carryOut: Prepared["carryOut"] = async ({ observe, isBrief }) => {
    if (isCurrent && steps.length === 0) {
      const nothing = options.workspace || options.forgetWorkspaces ? "Nothing else" : "Nothing";
      await joinCompanion(member, { ...joining, agent: known });
      say(`${home.path} is already connected to ${client.url} as ${known.name}. ${nothing} was changed.`);
      return isBrief ? undefined : showOtherProfiles(home);
    }

    assertInstallable(home, original);
    const names = defaultNames(home);
    const agent: Enrolled & { host?: Connection } =
      known ?? (await enrol(client, { ...names, code: options.code, agent: name ?? names.agent, observe }));
    let backup: string | undefined;
    try {
      backup = install(home, { source, connection: agent.connection, original, steps });
    } catch (error) {
      if (!known) await revoke(agent.connection);
      if (agent.host) await revoke(agent.host, "host");
      throw error;
    }

    say(`Connected as ${agent.name}.${backup ? ` The earlier config is saved as ${backup}.` : ""}`);
    if (observe) showObserving(client.url, agent.name);
    const stillValid = saved && saved.token !== agent.connection.token && (await revoke(saved));
    if (stillValid) say(`The earlier token was not revoked. ${stillValid}`, "Warning: ");
    await joinCompanion(member, { ...joining, agent });
    if (isBrief) return;
    say(
      "Restart Hermes, and its gateway if one runs: plugins load at start. Then prove that the gate works:",
    );
    showCommand("doctor", home.path);
    showOtherProfiles(home);
  };

  const change = `${saved ? "update" : "add"} the plugin${steps.length > 0 ? ", and change config.yaml" : ""}`;
  return {
    agent: "hermes",
    home: home.path,
    summary: `Hermes in ${home.path}: ${isCurrent ? "already connected" : change}`,
    isCurrent: Boolean(isCurrent),
    warnings: [
      ...warningsFor(home, client.url, edited().after, original === undefined),
      ...(elsewhere
        ? [`This home's companion reports to ${elsewhere}, so staged writes are reviewed there.`]
        : []),
    ],
    canObserve,
    showChanges() {
      if (!isCurrent) showPlan(home, client.url, steps, needsHost);
      if (!saved) showDifferences(home, original ?? "");
    },
    offerWriteGates: async () => void steps.push(...(await offerWriteGates(edited(), options))),
    carryOut,
  };
}

export async function connect(options: ConnectOptions): Promise<void> {
  const prepared = await prepare(options);
  prepared.showChanges();
  for (const warning of prepared.warnings) say(warning, "Warning: ");
  if (prepared.warnings.length > 0) console.log();
  if (!prepared.isCurrent && !options.yes) await confirm();
  await prepared.offerWriteGates();
  await prepared.carryOut({ observe: prepared.canObserve && (await offerObserve(options)) });
}
