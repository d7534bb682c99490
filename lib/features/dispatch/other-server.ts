import { withOwnAction } from "@/lib/actions/transition";
import { serverNames } from "@/lib/core/connectors/names";
import { inWords } from "@/lib/core/text/words";
import { recordEvent } from "@/lib/services/audit/record";
import type { AgentActor } from "@/lib/services/auth/actor";
import type { ServedTool } from "./tools";

/**
 * For a call that arrives here after it was released under another server's name. Gives the reason for not sending
 * it. The action stays released, because it may really be running on that server.
 */
export function refuseOtherServer(agent: AgentActor, id: string, tool: ServedTool): Promise<string> {
  const { name: connector } = tool.connector;
  return withOwnAction(agent, id, async ({ tx, action }) => {
    const why =
      `The call was released as ${action.tool}, which names another server, and it then came to the console. ` +
      `Nothing was sent to ${connector}. If that server is the console, name it ` +
      `${inWords(serverNames(tool), "or")} in the agent's MCP settings.`;
    if (action.discrepancy !== null) return why;
    await tx.action.updateMany({ where: { id }, data: { discrepancy: why } });
    await recordEvent(tx, {
      type: "dispatch.other_server",
      actor: agent,
      actionId: id,
      facts: { connector },
      content: { reason: why },
      alert: { key: `other server ${agent.id}`, message: `“${action.headline}” by ${agent.name}: ${why}` },
    });
    return why;
  });
}
