// Agents call an MCP tool `mcp__<server>__<tool>`, where their own settings name the server.

const PREFIX = "mcp__";
/** What an agent may call the console's endpoint, whichever connectors are behind it. */
const CONSOLE_SERVER = "countersign";

export interface ToolNames {
  connector: { name: string };
  /** Its name at the connector. */
  own: string;
  /** Its name to agents. */
  listed: string;
  /** Whether Hermes's spelling of it is known to be no other served tool's. */
  isSpeltApart?: boolean;
}

export function mcpName(server: string, tool: string): string {
  return `${PREFIX}${server}__${tool}`;
}

/** Only an action with such a name is ever sent by the console, so the outcome of any other needs no lock. */
export function canBeDispatched(tool: string): boolean {
  return tool.startsWith(PREFIX);
}

/** Hermes turns punctuation into underscores, in a server's name and in a tool's. */
export function asHermesSpells(name: string): string {
  return name.replace(/\W/gu, "_");
}

/** The names for the console's endpoint under which an approver can tell where this tool's calls go. */
export function serverNames({ connector, own, listed }: ToolNames): string[] {
  return [...new Set([...(listed === own ? [connector.name] : []), CONSOLE_SERVER])];
}

/** Whether a name that was shown stands for this tool, or for its namesake on a server that may be anything. */
export function readShownName(shown: string, tool: ToolNames): "this" | "other_server" | undefined {
  if (!canBeDispatched(shown)) return undefined;
  const names = serverNames(tool).map((server) => mcpName(server, tool.listed));
  if (names.includes(shown)) return "this";
  const spelt = asHermesSpells(shown);
  if (names.map(asHermesSpells).includes(spelt)) return tool.isSpeltApart ? "this" : undefined;
  return spelt.slice(PREFIX.length).endsWith(`__${asHermesSpells(tool.listed)}`) ? "other_server" : undefined;
}
