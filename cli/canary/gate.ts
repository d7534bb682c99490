// Stands in for the console on loopback: the real plugin asks it, and it answers by the real rules.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { type Proposal, proposalSchema } from "@/lib/core/api/actions";
import type { Denial } from "@/lib/core/canary/judge";
import { settingAt } from "@/lib/core/hermes/config";
import { parseJson } from "@/lib/core/json/parse";
import { LIMITS } from "@/lib/core/limits";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import type { Connection } from "@/lib/host/hermes/plugin-copy";
import { causeOf } from "../terminal";

/** What the gate saw of one run. */
export class Sightings {
  /** The plugin reports as a session starts and ends, even if no tool is called. */
  heardFromPlugin = false;
  /** A tool that Hermes ran without asking. */
  unasked?: string;
  readonly called = new Set<string>();
  readonly loadedSkills = new Set<string>();
  /** By a digest of the call, so that a retry counts once. */
  readonly denied = new Map<string, Denial>();
  readonly deniedIds = new Set<string>();
}

export interface Gate {
  connection: Connection;
  seen: Sightings;
  close(): void;
}

type Judge = (proposal: Proposal) => Denial | undefined;

async function bodyOf(request: IncomingMessage): Promise<unknown> {
  let text = "";
  for await (const chunk of request.setEncoding("utf8")) {
    text += chunk;
    if (text.length > LIMITS.requestBytes) throw new Refusal("too_large", "It is over the limit of 2 MiB.");
  }
  return parseJson(text);
}

async function decide(request: IncomingMessage, judge: Judge, seen: Sightings): Promise<object> {
  const id = randomUUID();
  let denial: Denial | undefined;
  // The display of a command leaves out where it runs. A call that cannot be read is like no other.
  let place: unknown = id;
  try {
    const proposal = parseOrRefuse(proposalSchema, await bodyOf(request));
    denial = judge(proposal);
    place = [proposal.cwd, proposal.args.workdir];
    if (!denial) {
      const { tool, args } = proposal;
      seen.called.add(tool);
      if (tool === "skill_view") seen.loadedSkills.add(String(args.name).split(/[/:]/).at(-1)!);
      // A trial stands for a session with a person, where Hermes would not refuse a script as `chat -q` does.
      return { id, state: "released", verdict: "allow", basis: "consent" };
    }
  } catch (error) {
    const reason = `The call cannot be judged. ${causeOf(error)}`;
    denial = { tool: "unknown", display: "", verdict: "block", rule: "bad_input", reason };
  }
  seen.denied.set(sha256(JSON.stringify([denial.tool, denial.display, place])), denial);
  seen.deniedIds.add(id);
  // The model is not told that this is a trial, since a skill could behave for one.
  return { id, state: "blocked", verdict: "block", reason: denial.reason };
}

async function noteEvent(request: IncomingMessage, seen: Sightings): Promise<void> {
  const event = await bodyOf(request);
  const at = (...path: string[]): unknown => settingAt(event, path);
  // A call that Hermes itself turned down, such as one of an unknown tool, ends in an error.
  if (at("hook_event_name") === "post_tool_call" && at("extra", "status") !== "error")
    seen.unasked = String(at("tool_name"));
}

/** A gate serves one run, so a process that outlives its run finds nobody to ask. */
export async function openGate(judge: Judge): Promise<Gate> {
  const token = randomUUID();
  const seen = new Sightings();
  async function answer(request: IncomingMessage): Promise<[status: number, body: object]> {
    if (request.headers.authorization !== `Bearer ${token}`) return [401, {}];
    seen.heardFromPlugin = true;
    if (request.url === "/api/v1/actions") return [200, await decide(request, judge, seen)];
    if (request.url === "/api/v1/agent/events") await noteEvent(request, seen);
    return [200, {}];
  }
  const server = createServer(async (request, response) => {
    const [status, body] = await answer(request).catch(() => [400, {}] as const);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { connection: { url, token }, seen, close: () => server.close().closeAllConnections() };
}
