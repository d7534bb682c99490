import { createInterface } from "node:readline";
import { z } from "zod";
import { nameSchema } from "@/lib/core/api/access";
import { parseConfig } from "@/lib/core/hermes/config";
import { type ConnectStep, planConnect, settingWarnings } from "@/lib/core/hermes/gate-settings";
import { SAFE_MODE } from "@/lib/core/hermes/probe-result";
import { isRefusal, parseOrRefuse, Refusal } from "@/lib/core/refusal";
import {
  defaultNames,
  type HermesHome,
  isInSafeMode,
  readConfigText,
  unconnectedProfiles,
} from "@/lib/host/hermes/home";
import { assertInstallable, install } from "@/lib/host/hermes/install";
import { type Connection, copyState, pluginSource, readOwnConnection } from "@/lib/host/hermes/plugin-copy";
import { type ConsoleClient, openConsole } from "../console-client";
import { packageRoot } from "../package-root";
import { enrol, type Enrolled, identify } from "./enrol";
import { chosenHome, namedConsole, type ProfileOptions, revoke, say, showCommand, showDiff } from "./profile";

export interface ConnectOptions extends ProfileOptions {
  yes?: boolean;
  code?: string;
  name?: string;
  keepSingleQuery?: boolean;
}

/** With no console named, a connected profile stays with its own, so that running this again updates the plugin. */
function chooseConsole(options: ConnectOptions, saved: Connection | undefined): ConsoleClient {
  const named = namedConsole(options);
  if (named || !saved) return named ?? openConsole(options);
  try {
    const local = openConsole(options);
    if (local.url === saved.url) return local;
  } catch (error) {
    if (!isRefusal(error)) throw error;
  }
  return openConsole({ ...options, url: saved.url });
}

/** An agent that needs no enrolling: the one whose token was given, or the one that this profile already is. */
async function knownAgent(
  url: string,
  options: ConnectOptions,
  saved?: Connection,
): Promise<Enrolled | undefined> {
  const given =
    options.token === undefined ? undefined : await identify({ url, token: options.token.trim() });
  const known = given ?? (saved?.url === url ? await identify(saved) : undefined);
  return options.name === undefined || options.name.trim() === known?.name ? known : undefined;
}

function showPlan(home: HermesHome, url: string, steps: ConnectStep[]): void {
  say(`Connecting the Hermes profile in ${home.path} to ${url}.`);
  console.log();
  say(`Copy the plugin to ${home.plugin}, with a token that can ask but never approve.`, "1. ");
  console.log();
  for (const [index, { why, before, after }] of steps.entries()) {
    say(`config.yaml: ${why}`, `${index + 2}. `);
    showDiff(before, after);
  }
}

function showWarnings(home: HermesHome, url: string, config: string | undefined): void {
  const warnings = settingWarnings(parseConfig(config ?? "").settings);
  if (config === undefined)
    warnings.push(`${home.path} has no config.yaml yet. Check that it is Hermes's folder.`);
  if (isInSafeMode(home)) warnings.push(SAFE_MODE);
  if (/^http:\/\/(?!(?:localhost|127\.[\d.]+|\[::1\])(?:[:/]|$))/.test(url)) {
    warnings.push(
      `${url} is plain HTTP, so anyone on the network between can read calls and forge a release.`,
    );
  }
  for (const warning of warnings) say(warning, "Warning: ");
  if (warnings.length > 0) console.log();
}

async function confirm(): Promise<void> {
  if (!process.stdin.isTTY) {
    throw new Refusal(
      "invalid",
      "Nothing was changed: there is no terminal to ask in. Add --yes to make these changes.",
    );
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await new Promise<string>((resolve) => {
    terminal.on("close", () => resolve("")).question("Make these changes? [y/N] ", resolve);
  });
  terminal.close();
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new Refusal("invalid", "Nothing was changed.");
}

function showOtherProfiles(home: HermesHome): void {
  const others = unconnectedProfiles(home);
  if (others.length === 0) return;
  say("Each profile is a separate agent. These are not connected, so nothing checks their calls:");
  for (const other of others) showCommand("connect hermes", other);
}

export async function connect(options: ConnectOptions): Promise<void> {
  const { name } = parseOrRefuse(z.object({ name: nameSchema.optional() }), options);
  const home = chosenHome(options);
  const source = pluginSource(packageRoot);
  const original = readConfigText(home);
  const steps = planConnect(original ?? "", options);
  const saved = readOwnConnection(home);
  const client = chooseConsole(options, saved);
  const known = await knownAgent(client.url, options, saved);

  if (known && known.connection === saved && steps.length === 0 && copyState(home, source) === "current") {
    showWarnings(home, client.url, original);
    say(`${home.path} is already connected to ${client.url} as ${known.name}. Nothing was changed.`);
    return showOtherProfiles(home);
  }
  showPlan(home, client.url, steps);
  showWarnings(home, client.url, original);
  if (!options.yes) await confirm();

  assertInstallable(home, original);
  const names = defaultNames(home);
  const agent = known ?? (await enrol(client, { ...names, code: options.code, agent: name ?? names.agent }));
  let backup: string | undefined;
  try {
    backup = install(home, { source, connection: agent.connection, original, steps });
  } catch (error) {
    if (!known) await revoke(agent.connection);
    throw error;
  }

  say(`Connected as ${agent.name}.${backup ? ` The earlier config is saved as ${backup}.` : ""}`);
  const stillValid = saved && saved.token !== agent.connection.token && (await revoke(saved));
  if (stillValid) say(`The earlier token was not revoked. ${stillValid}`, "Warning: ");
  say("Restart Hermes, and its gateway if one runs: plugins load at start. Then prove that the gate works:");
  showCommand("doctor", home.path);
  showOtherProfiles(home);
}
