import { z } from "zod";
import { nameSchema } from "@/lib/core/api/access";
import type { HookAgent } from "@/lib/core/hooks/agents";
import { parseOrRefuse } from "@/lib/core/refusal";
import { type HookHome, readHookConnection } from "@/lib/host/hooks/home";
import { hasScript, install, readSettings } from "@/lib/host/hooks/install";
import { namesFor } from "@/lib/host/names";
import { confirm, say, showCommand, showDiff, transportWarnings } from "../connecting/dialogue";
import { chooseConsole, enrol, knownAgent } from "../connecting/enrol";
import { mayObserve, type ObserveOptions, offerObserve, showObserving } from "../connecting/observe";
import { asAgent, revoke } from "../connecting/tokens";
import {
  chosenHome,
  type HomeOptions,
  reportSetting,
  shippedScript,
  wantedEntries,
  whyHooksAreOff,
} from "./setup";

export interface HookConnectOptions extends HomeOptions, ObserveOptions {
  name?: string;
}

function showPlan({ agent, path, ours }: HookHome, url: string, before: string, after: string): void {
  say(`Connecting ${agent.title} in ${path} to ${url}.`);
  console.log();
  say(`Copy the hook to ${ours}, with a token that can ask but never approve.`, "1. ");
  console.log();
  if (before === after) return;
  const trust = agent.id === "codex" ? " Mark these hooks as trusted, since Codex skips any other." : "";
  say(
    `${agent.settingsFile}: Ask before each tool call, wait out a hold, and report how the call ended.${trust}`,
    "2. ",
  );
  showDiff(before, after);
}

function showPrompts({ id, title }: HookAgent): void {
  const approved =
    id === "gemini"
      ? "No hook can answer its prompts, so it may ask again about a call that a person approved."
      : "It does not ask again about a call that a person approved.";
  say(`${title}'s own permissions still apply to low-risk calls. ${approved}`);
}

export async function connect(agent: HookAgent, options: HookConnectOptions): Promise<void> {
  const { name } = parseOrRefuse(z.object({ name: nameSchema.optional() }), options);
  const home = chosenHome(agent, options);
  const script = shippedScript();
  const before = readSettings(home);
  const after = before.with(wantedEntries(home));
  const saved = readHookConnection(home);
  const client = chooseConsole(options, saved);
  const known = await knownAgent(client.url, options, saved);
  const canObserve = await mayObserve(client.url, options, known);

  const isSameToken = known?.connection.token === saved?.token && saved?.url === client.url;
  const isCurrent = known && isSameToken && after === before.text && hasScript(home, script);
  if (!isCurrent) showPlan(home, client.url, before.text, after);
  for (const warning of [whyHooksAreOff(home, before), ...transportWarnings(client.url)]) {
    if (warning) say(warning, "Warning: ");
  }
  if (isCurrent) {
    await reportSetting(asAgent(known.connection), home, before);
    return say(`${home.path} is already connected to ${client.url} as ${known.name}. Nothing was changed.`);
  }
  if (!options.yes) await confirm();
  const observe = canObserve && (await offerObserve(options));

  const request = { code: options.code, agent: name ?? namesFor(agent.id, home.path).agent, observe };
  const { connection, name: enrolled } = known ?? (await enrol(client, request));
  let backup: string | undefined;
  try {
    backup = install(home, { script, connection, before, after });
  } catch (error) {
    if (!known) await revoke(connection);
    throw error;
  }

  say(`Connected as ${enrolled}.${backup ? ` The earlier settings are saved as ${backup}.` : ""}`);
  if (observe) showObserving(client.url, enrolled);
  const stillValid = saved && saved.token !== connection.token && (await revoke(saved));
  if (stillValid) say(`The earlier token was not revoked. ${stillValid}`, "Warning: ");
  const { warnings } = await reportSetting(asAgent(connection), home, before);
  for (const warning of [...warnings, agent.caveat]) say(warning, "Warning: ");
  showPrompts(agent);
  say(`Restart ${agent.title}. Then prove that the hook works:`);
  showCommand(`doctor ${agent.id}`, home.path);
}
