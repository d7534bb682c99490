import { join } from "node:path";
import { z } from "zod";
import type { HookAgent } from "@/lib/core/agents/agent";
import { nameSchema } from "@/lib/core/api/access";
import type { HookSettings } from "@/lib/core/hooks/settings/hook-settings";
import { parseOrRefuse } from "@/lib/core/refusal";
import { type HookHome, readHookConnection } from "@/lib/host/hooks/home";
import { hasFiles, install, readSettings } from "@/lib/host/hooks/install";
import { namesFor } from "@/lib/host/names";
import {
  hasHostToken,
  hostName,
  joinCompanion,
  namedWorkspaces,
  type WorkspaceOptions,
} from "../companion/setup";
import { confirm, say, showCommand, showDiff, transportWarnings } from "../connecting/dialogue";
import { chooseConsole, enrol, type Enrolled, knownAgent } from "../connecting/enrol";
import { mayObserve, type ObserveOptions, offerObserve, showObserving } from "../connecting/observe";
import type { Prepared } from "../connecting/prepared";
import { asAgent, type Connection, revoke } from "../connecting/tokens";
import {
  chosenHome,
  type HomeOptions,
  hookMembership,
  reportSetting,
  wantedEntries,
  wantedFiles,
  whyHooksAreOff,
} from "./setup";

export interface HookConnectOptions extends HomeOptions, ObserveOptions, WorkspaceOptions {
  name?: string;
  /** From the agent's own `keepFlag`. */
  keepBypass?: boolean;
}

function showPlan({ agent, path, ours }: HookHome, url: string, before: HookSettings, after: string): void {
  const { title, extension, settings } = agent;
  say(`Connecting ${title} in ${path} to ${url}.`);
  console.log();
  const also = extension ? ` Make ${join(path, extension.folder)}. ${extension.purpose}` : "";
  say(
    `Copy the hook to ${ours}, with a token that can ask but never approve.${also} Start the companion, which keeps the copies for undo.`,
    "1. ",
  );
  console.log();
  if (before.text === after) return;
  const { bypass } = settings;
  const closes = bypass && before.openBypass() && after.includes(`${bypass.feature} = false`);
  const changes = [
    `${settings.name}: Ask before each tool call, wait out a hold, and report how the call ended.`,
    settings.summary,
    closes &&
      `Switch off ${bypass.feature}, with which it can ${bypass.effect}. ${bypass.keepFlag} leaves that on.`,
  ];
  say(changes.filter(Boolean).join(" "), "2. ");
  showDiff(before.text, after);
}

export async function prepare(agent: HookAgent, options: HookConnectOptions): Promise<Prepared> {
  const { name } = parseOrRefuse(z.object({ name: nameSchema.optional() }), options);
  const home = chosenHome(agent, options);
  const member = hookMembership(home);
  const workspaces = namedWorkspaces(member, options);
  const files = wantedFiles(home);
  const before = readSettings(home);
  const after = before.with(wantedEntries(home), options);
  const saved = readHookConnection(home);
  const client = chooseConsole(options, saved);
  const known = await knownAgent(client.url, options, saved);
  const canObserve = await mayObserve(client.url, options, known);
  const needsHost = !(await hasHostToken(member, client.url));
  const joining = { client, code: options.code, needsHost, workspaces };

  const isSameToken = known?.connection.token === saved?.token && saved?.url === client.url;
  const isCurrent = known && isSameToken && after === before.text && hasFiles(home, files);

  const carryOut: Prepared["carryOut"] = async ({ observe, isBrief }) => {
    if (isCurrent) {
      const { warnings } = await reportSetting(asAgent(known.connection), home, before);
      for (const warning of warnings) say(warning, "Warning: ");
      await joinCompanion(member, { ...joining, agent: known });
      const nothing = needsHost || options.workspace || options.forgetWorkspaces ? "Nothing else" : "Nothing";
      return say(
        `${home.path} is already connected to ${client.url} as ${known.name}. ${nothing} was changed.`,
      );
    }

    const request = { code: options.code, agent: name ?? namesFor(agent.id, home.path).agent, observe };
    const joined: Enrolled & { host?: Connection } =
      known ?? (await enrol(client, { ...request, host: hostName(member) }));
    const { connection, name: enrolled } = joined;
    let backup: string | undefined;
    try {
      backup = install(home, { files, connection, before, after });
    } catch (error) {
      if (!known) await revoke(connection);
      if (joined.host) await revoke(joined.host, "host");
      throw error;
    }

    say(`Connected as ${enrolled}.${backup ? ` The earlier settings are saved as ${backup}.` : ""}`);
    if (observe) showObserving(client.url, enrolled);
    const stillValid = saved && saved.token !== connection.token && (await revoke(saved));
    if (stillValid) say(`The earlier token was not revoked. ${stillValid}`, "Warning: ");
    await joinCompanion(member, { ...joining, agent: joined });
    const { warnings } = await reportSetting(asAgent(connection), home, readSettings(home));
    for (const warning of [...warnings, agent.caveat]) say(warning, "Warning: ");
    if (isBrief) return;
    say(`${agent.title}'s own permissions still apply to low-risk calls. ${agent.ownPrompts}`);
    say(`Restart ${agent.title}. Then prove that the hook works:`);
    showCommand(`doctor ${agent.id}`, home.path);
  };

  const change = `${saved ? "update" : "add"} the hook${after === before.text ? "" : `, and change ${agent.settings.name}`}`;
  return {
    agent: agent.id,
    home: home.path,
    summary: `${agent.title} in ${home.path}: ${isCurrent ? "already connected" : change}`,
    // A one-time code is spent on the companion's token, which is a change too.
    isCurrent: Boolean(isCurrent) && !(needsHost && options.code !== undefined),
    warnings: [whyHooksAreOff(home, before) ?? [], transportWarnings(client.url)].flat(),
    canObserve,
    showChanges: () => (isCurrent ? undefined : showPlan(home, client.url, before, after)),
    carryOut,
  };
}

export async function connect(agent: HookAgent, options: HookConnectOptions): Promise<void> {
  const prepared = await prepare(agent, options);
  prepared.showChanges();
  for (const warning of prepared.warnings) say(warning, "Warning: ");
  if (!prepared.isCurrent && !options.yes) await confirm();
  await prepared.carryOut({ observe: prepared.canObserve && (await offerObserve(options)) });
}
