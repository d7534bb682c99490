import {
  agentSelfSchema,
  enrolmentCodeSchema,
  enrolmentSchema,
  enrolRequestSchema,
  MOST_AGENTS_PER_CODE,
  splitCodesSchema,
} from "@/lib/core/api/access";
import { isRefusal, parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { ConsoleClient, type ConsoleOptions, openConsole } from "../console-client";
import { asAgent, type Connection, isBarred, isUnknownToken, namedConsole } from "./tokens";

export interface Enrolled {
  connection: Connection;
  name: string;
}

/** The agent that a token belongs to, or undefined when it is revoked or is not an agent's. */
export async function identify(connection: Connection): Promise<Enrolled | undefined> {
  try {
    const { name } = parseOrRefuse(agentSelfSchema, await asAgent(connection).request("GET", "/agent"));
    return { connection, name };
  } catch (error) {
    if (isBarred(error)) return undefined;
    throw error;
  }
}

/** With no console named, a connected agent stays with its own, so that running this again updates its adapter. */
export function chooseConsole(options: ConsoleOptions, saved: Connection | undefined): ConsoleClient {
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

/** An agent that needs no enrolling: the one whose token was given, or the one that is connected here already. */
export async function knownAgent(
  url: string,
  options: ConsoleOptions & { name?: string },
  saved?: Connection,
): Promise<Enrolled | undefined> {
  const given =
    options.token === undefined ? undefined : await identify({ url, token: options.token.trim() });
  const known = given ?? (saved?.url === url ? await identify(saved) : undefined);
  return options.name === undefined || options.name.trim() === known?.name ? known : undefined;
}

async function makeCode(client: ConsoleClient, allowsObserve?: boolean): Promise<string> {
  try {
    return parseOrRefuse(enrolmentCodeSchema, await client.request("POST", "/enrolments", { allowsObserve }))
      .code;
  } catch (error) {
    if (!isUnknownToken(error)) throw error;
    throw new Refusal(
      "unauthenticated",
      `${client.url} needs --code, with a one-time code from a security lead, or a working --token of theirs.`,
    );
  }
}

/** Trades a one-time code for the agent's token, and for the host's if one is named. */
export async function enrol(
  client: ConsoleClient,
  { code, host, agent, observe }: { code?: string; host?: string; agent: string; observe?: boolean },
): Promise<Enrolled & { host?: Connection }> {
  const request = parseOrRefuse(enrolRequestSchema, {
    code: code?.trim() ?? (await makeCode(client, observe)),
    host,
    agent,
    observe,
  });
  const answer = parseOrRefuse(
    enrolmentSchema,
    await new ConsoleClient(client.url).request("POST", "/enrol", request),
  );
  return {
    connection: { url: client.url, token: answer.agent.token },
    name: answer.agent.name,
    host: answer.host && { url: client.url, token: answer.host.token },
  };
}

/** The given code as one for each of so many agents. With none given, each makes its own. */
export async function splitCode(
  options: ConsoleOptions & { code?: string },
  agents: number,
): Promise<string[]> {
  const code = options.code?.trim();
  if (code === undefined || agents === 0) return [];
  if (agents === 1) return [code];
  if (agents > MOST_AGENTS_PER_CODE) {
    throw new Refusal(
      "too_large",
      `One code connects ${MOST_AGENTS_PER_CODE} agents at most, so nothing was changed. Leave some out, and connect those with another code.`,
    );
  }
  const anyone = new ConsoleClient(openConsole(options).url);
  return parseOrRefuse(splitCodesSchema, await anyone.request("POST", "/enrol/split", { code, agents }))
    .codes;
}
