interface Common {
  name: string;
  readSeconds: number;
  writeSeconds: number;
  /** Values to keep out of whatever is said about a fault. */
  secrets: string[];
}

export interface WebConnector extends Common {
  kind: "http" | "mcp";
  url: string;
  headers: Record<string, string>;
}

/** An MCP server that the console runs itself. */
export interface StdioConnector extends Common {
  kind: "stdio";
  command: string[];
  env: Record<string, string>;
  cwd: string;
}

export type Connector = WebConnector | StdioConnector;

export const CONNECTOR_LIMITS = {
  replyBytes: 1024 * 1024,
  /** A read-back must end before the outcome call's five seconds do. */
  readSeconds: 4,
  /** With the longest hold, a dispatch must end before an MCP client's 300 seconds do. */
  writeSeconds: 20,
  /** How long a change that got no answer may still arrive. */
  graceSeconds: 60,
} as const;

export type Json = Record<string, unknown>;

/** A policy's `inspect` or `undo` with its expressions worked out. */
export type ConnectorRequest = { connector: string; args: Json } & (
  | { method: string; path: string }
  | { tool: string }
);

/** How a request ended. `why` is a whole sentence that names the connector. */
export type Reply<T = unknown> =
  | { status: "ok"; value: T }
  /** The connector said no: with `missing`, that there is no such record. */
  | { status: "refused"; why: string; missing?: boolean }
  /** It never reached the connector. */
  | { status: "unsent"; why: string }
  /** It may have arrived, and no usable answer came. */
  | { status: "lost"; why: string };
