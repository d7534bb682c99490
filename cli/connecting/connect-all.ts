// `countersign connect` with no agent named: find them, show one summary, ask once, connect, and prove it.
import { HOOK_AGENTS } from "@/lib/core/agents/all";
import { Refusal } from "@/lib/core/refusal";
import { orUndefined } from "@/lib/host/files";
import { openConsole } from "../console-client";
import { resolveTypedPath } from "../data-folder";
import { causeOf, inertLine } from "../terminal";
import { typedCommand } from "../typed-command";
import { choose } from "./choose";
import { say } from "./dialogue";
import { identify, splitCode } from "./enrol";
import {
  type AgentOptions,
  findAgents,
  type FoundAgent,
  isSameFolder,
  whyHermesIsLeftOut,
} from "./find-agents";
import { mayObserve } from "./observe";
import type { Prepared } from "./prepared";
import { namedConsole } from "./tokens";

export interface ConnectAllOptions extends AgentOptions {
  skip?: string[];
}

interface Ready {
  agent: FoundAgent;
  prepared: Prepared;
}

interface Failed {
  agent: FoundAgent;
  cause: string;
}

const KNOWN = [{ id: "hermes", title: "Hermes", aliases: [] }, ...HOOK_AGENTS];
const LIST = new Intl.ListFormat("en-GB");

const nameOf = ({ title, home }: FoundAgent): string => `${title} in ${home}`;

function withoutSkipped(found: FoundAgent[], skip: string[]): FoundAgent[] {
  const skipped = skip.flatMap((word) => {
    const kind = KNOWN.find(({ id, aliases }) => [id, ...aliases].includes(word.trim().toLowerCase()));
    const named = found.filter(({ id, home }) =>
      kind ? id === kind.id : isSameFolder(home, resolveTypedPath(word)),
    );
    if (kind || named.length > 0) return named;
    const ids = KNOWN.map(({ id }) => id).join(", ");
    throw new Refusal("invalid", `--skip ${word} is neither an agent's folder nor one of ${ids}.`);
  });
  return found.filter((agent) => !skipped.includes(agent));
}

function chosenAgents(skip: string[]): FoundAgent[] {
  const found = findAgents();
  const agents = withoutSkipped(found, skip);
  if (agents.length > 0) return agents;
  if (found.length > 0) throw new Refusal("invalid", "--skip leaves out every agent that was found.");
  throw new Refusal(
    "not_found",
    whyHermesIsLeftOut() ??
      `No agent was found, in its usual folder or on PATH. This looks for ${LIST.format(KNOWN.map(({ title }) => title))}. ` +
        `Run it as the user who runs the agent, or name one that is elsewhere: ${typedCommand(["connect", "AGENT", "--home", "DIR"])}`,
  );
}

/** With no console named, the one that this machine's agents use, unless one runs here and no code says otherwise. */
function withUsualConsole(options: AgentOptions, agents: FoundAgent[]): AgentOptions {
  const [url, another] = new Set(agents.flatMap((agent) => agent.consoleUrl() ?? []));
  if (!url || another || namedConsole(options)) return options;
  const runsHere = orUndefined(() => openConsole(options)) !== undefined;
  return runsHere && options.code === undefined ? options : { ...options, url };
}

/** Refuses what would be wrong for every agent, before anything is shown. */
async function checkOptions(options: AgentOptions, agents: FoundAgent[]): Promise<void> {
  const { token, code, observe } = options;
  namedConsole(options);
  if (token !== undefined && agents.length > 1) {
    const holder = await identify({ url: openConsole(options).url, token: token.trim() });
    if (holder) {
      throw new Refusal(
        "invalid",
        `That is the token of ${holder.name}, and each agent needs its own. Name the agent to connect, or give --code.`,
      );
    }
  }
  if (observe && code !== undefined) await mayObserve(openConsole(options).url, options, undefined);
}

function showSummary(changing: Ready[], current: Ready[], failed: Failed[], options: AgentOptions): void {
  const url = orUndefined(() => openConsole(options).url);
  const isNamed = namedConsole(options) !== undefined;
  const showAgent = ({ agent, prepared }: Ready, label: string): void => {
    const own = agent.consoleUrl();
    const elsewhere = own && own !== url ? ` (${isNamed ? "leaves" : "stays with"} ${own})` : "";
    say(prepared.summary + elsewhere, label);
    for (const warning of prepared.warnings) say(warning, "     Warning: ");
  };
  say(`Found on this machine${url ? `, for the console at ${url}` : ""}:`);
  console.log();
  for (const [index, each] of changing.entries()) showAgent(each, `${index + 1}. `.padStart(5));
  for (const each of current) showAgent(each, "   - ");
  for (const { agent, cause } of failed) say(`${nameOf(agent)} cannot be connected. ${cause}`, "   ! ");
  const unready = whyHermesIsLeftOut();
  if (unready) say(unready, "   ! ");
  console.log();
  if (changing.length === 0) return;
  say(
    `Each gets a token that can ask but never approve, and its settings are saved first. ${
      options.observe
        ? "A new one starts in observe mode, where risky calls run without asking."
        : "Its risky calls then wait for a person."
    }`,
  );
}

async function agreeOn(changing: Ready[], { yes }: AgentOptions): Promise<Ready[]> {
  if (changing.length === 0) return [];
  const showDiffs = (): void => changing.forEach(({ prepared }) => prepared.showChanges());
  if (!yes && process.stdin.isTTY) return choose(changing, showDiffs);
  console.log();
  showDiffs();
  if (yes) return changing;
  throw new Refusal(
    "invalid",
    "Nothing was changed: there is no terminal to ask in. Add --yes to make these changes, and --skip AGENT to leave one out.",
  );
}

/** It is prepared again, since an agent before it may have set up the companion that they share. */
async function carryOut({ agent, prepared }: Ready, options: AgentOptions): Promise<void> {
  const observe = options.observe === true && prepared.canObserve;
  await (await agent.prepare({ ...options, observe })).carryOut({ observe, isBrief: true });
}

/** A doctor gives its verdict as the exit code. */
async function passesDoctor(agent: FoundAgent, options: AgentOptions): Promise<boolean> {
  process.exitCode = 0;
  try {
    await agent.doctor(options);
  } catch (error) {
    say(causeOf(error), "problem  ");
    return false;
  }
  return process.exitCode === 0;
}

function showNext(
  failed: Failed[],
  unproved: FoundAgent[],
  connected: FoundAgent[],
  options: AgentOptions,
): void {
  const restart = LIST.format(new Set(connected.map(({ title }) => title)));
  const gateway = connected.some(({ id }) => id === "hermes") ? " (Hermes's gateway too, if one runs)" : "";
  const [failure] = failed;
  const [doubtful] = unproved;
  if (failure || doubtful) {
    if (restart) say(`Nothing is checked in ${restart} until a restart${gateway}.`);
    for (const { agent, cause } of failed) say(`${nameOf(agent)}. ${cause}`, "Failed: ");
    for (const agent of unproved) say(`${nameOf(agent)}. Its problems are above.`, "Not proved: ");
  }
  if (failure) {
    const { url, data, code } = options;
    const flags = [url && ["--url", url], data && ["--data", data], code && ["--code", "NEW_CODE"]];
    say("mend that, and run this again. What is connected stays so.", "Next: ");
    console.log(`    ${typedCommand(["connect", ...flags.flatMap((flag) => flag || [])])}`);
  } else if (doubtful) {
    say("mend that, and check it again.", "Next: ");
    console.log(`    ${typedCommand(["doctor", doubtful.id, "--home", doubtful.home])}`);
  } else if (restart) {
    const url = connected[0]!.consoleUrl();
    const trial = options.observe
      ? `After a day's work, read the report at ${url}/allowlist/observe`
      : `Ask for \`rm -r\` of a folder that you can spare, and answer at ${url}`;
    say(`restart ${restart}${gateway} in a project. ${trial}`, "Next: ");
  } else say("Each of these was connected already, and its gate works. There is nothing to do.");
}

export async function connectAll({ skip = [], ...given }: ConnectAllOptions): Promise<void> {
  const agents = chosenAgents(skip);
  const options = withUsualConsole(given, agents);
  await checkOptions(options, agents);
  const ready: Ready[] = [];
  const failed: Failed[] = [];
  for (const agent of agents) {
    try {
      ready.push({ agent, prepared: await agent.prepare({ ...options, observe: undefined }) });
    } catch (error) {
      failed.push({ agent, cause: causeOf(error) });
    }
  }
  // Such as a console that is not running, or a code that has expired.
  if (ready.length === 0 && new Set(failed.map(({ cause }) => cause)).size === 1)
    throw new Refusal("unavailable", failed[0]!.cause);

  const current = ready.filter(({ prepared }) => prepared.isCurrent);
  const changing = ready.filter(({ prepared }) => !prepared.isCurrent);
  showSummary(changing, current, failed, options);
  const chosen = await agreeOn(changing, options);
  const codes = await splitCode(options, chosen.length);

  const connected: FoundAgent[] = [];
  const toProve: FoundAgent[] = [];
  for (const [index, each] of [...chosen, ...current].entries()) {
    const { agent } = each;
    console.log(inertLine(`${nameOf(agent)}:`));
    try {
      await carryOut(each, { ...options, code: codes[index] });
      toProve.push(agent);
      if (index < chosen.length) connected.push(agent);
    } catch (error) {
      failed.push({ agent, cause: causeOf(error) });
      say(causeOf(error), "Failed: ");
    }
    console.log();
  }
  // Only now, since a doctor warns of each profile that is not connected.
  const unproved: FoundAgent[] = [];
  for (const agent of toProve) {
    if (!(await passesDoctor(agent, options))) unproved.push(agent);
    console.log();
  }
  showNext(failed, unproved, connected, options);
  process.exitCode = failed.length > 0 ? 2 : Math.min(unproved.length, 1);
}
