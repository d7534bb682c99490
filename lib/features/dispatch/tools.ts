import type { Tool } from "@modelcontextprotocol/server";
import { asHermesSpells, mcpName, type ToolNames } from "@/lib/core/connectors/names";
import type { Connector } from "@/lib/core/connectors/types";
import { entryFor, type Policy } from "@/lib/core/policy";
import { Refusal } from "@/lib/core/refusal";
import { config } from "@/lib/services/config";
import { listTools } from "@/lib/services/connectors/mcp";
import { logFault } from "@/lib/services/log";
import { currentPolicy } from "@/lib/services/policies";

export interface ServedTool extends ToolNames {
  connector: Connector;
  /** Its name to the gate and the policy. */
  judged: string;
  /** Absent while its connector is down. */
  inputSchema?: Tool["inputSchema"];
}

function mcpConnectors(): Connector[] {
  return config.connectors.filter(({ kind }) => kind !== "http");
}

/** It depends on the operator's file alone, so that an outage never sends a name to another connector. */
function prefixOf({ name }: Connector): string {
  return mcpConnectors().length > 1 ? `${name}__` : "";
}

function served(connector: Connector, own: string): ServedTool {
  return { connector, own, listed: prefixOf(connector) + own, judged: mcpName(connector.name, own) };
}

/** A compensating tool can often do what the gated one does, so it is offered only with an entry of its own. */
function isOnlyForUndo(policy: Policy, { connector, own, judged }: ServedTool): boolean {
  return (
    !entryFor(policy, judged) &&
    policy.tools.some(({ undo }) => undo?.connector === connector.name && undo.call.source === own)
  );
}

/** A connector that does not answer is left out, unless none does. */
export async function listServedTools(): Promise<Tool[]> {
  const { policy } = await currentPolicy();
  const replies = await Promise.all(
    mcpConnectors().map(async (connector) => ({ connector, reply: await listTools(connector) })),
  );
  const faults = replies.flatMap(({ reply }) => (reply.status === "ok" ? [] : [reply.why]));
  for (const why of faults) logFault("Listing a connector's tools failed", why);
  if (faults.length > 0 && faults.length === replies.length)
    throw new Refusal("unavailable", faults.join(" "));

  return replies.flatMap(({ connector, reply }) =>
    (reply.status === "ok" ? reply.value : []).flatMap(
      ({ name, title, description, inputSchema, annotations }) => {
        const tool = served(connector, name);
        // With an output schema, a client would take a refusal for a broken result.
        return isOnlyForUndo(policy, tool)
          ? []
          : [{ name: tool.listed, title, description, inputSchema, annotations }];
      },
    ),
  );
}

function isAlone(name: string, among: { name: string }[]): boolean {
  return among.every((each) => each.name === name || asHermesSpells(each.name) !== asHermesSpells(name));
}

/** While its connector is down a tool is taken to exist, so that the call meets the gate, which says so. */
export async function findServedTool(listed: string): Promise<ServedTool | undefined> {
  const connector = mcpConnectors().find((each) => listed.startsWith(prefixOf(each)));
  if (!connector) return undefined;
  const tool = served(connector, listed.slice(prefixOf(connector).length));
  if (isOnlyForUndo((await currentPolicy()).policy, tool)) return undefined;
  const reply = await listTools(connector);
  if (reply.status !== "ok") return tool;
  const { inputSchema } = reply.value.find(({ name }) => name === tool.own) ?? {};
  if (!inputSchema) return undefined;
  const isSpeltApart = isAlone(tool.own, reply.value) && isAlone(connector.name, mcpConnectors());
  return { ...tool, inputSchema, isSpeltApart };
}
