import type { ServerContext } from "@modelcontextprotocol/server";

const EVERY_MS = 5000;

/**
 * Repeats the latest status as progress until `work` ends, since a client may restart its timeout at each one.
 * MCP allows progress only on a request that came with a token for it.
 */
export async function withProgress<T>(
  { _meta, notify }: ServerContext["mcpReq"],
  work: (report: (status: string) => void) => Promise<T>,
): Promise<T> {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return work(() => undefined);
  let [progress, message] = [0, "Countersign is checking the call."];
  const report = (status: string): void => {
    message = status;
    const params = { progressToken, progress: ++progress, message };
    // It fails only when the client has gone, which `work` learns for itself.
    notify({ method: "notifications/progress", params }).catch(() => undefined);
  };
  const timer = setInterval(() => report(message), EVERY_MS);
  return work(report).finally(() => clearInterval(timer));
}
