import { isBrowserTool, pageAfter } from "@/lib/core/risk/tools/browser";
import type { ToolArgs } from "@/lib/core/risk/types";
import { db, type Tx } from "@/lib/services/db/client";

interface BrowserCall {
  agentId: string;
  session: string | null | undefined;
  tool: string;
}

/** A click names no address, so a firm boundary needs to know where the session's browser is. */
export async function currentPage(
  { agentId, session, tool }: BrowserCall,
  tx: Tx = db(),
): Promise<string | undefined> {
  if (!isBrowserTool(tool)) return undefined;
  const page = await tx.browserPage.findUnique({
    where: { agentId_session: { agentId, session: session ?? "" } },
  });
  return page?.origin;
}

export async function followPage(
  tx: Tx,
  { agentId, session, tool }: BrowserCall,
  args: ToolArgs,
  result?: unknown,
): Promise<void> {
  const origin = isBrowserTool(tool) ? pageAfter(tool, args, result) : undefined;
  if (!origin) return;
  await tx.$executeRaw`
    INSERT INTO "BrowserPage" ("agentId", session, origin) VALUES (${agentId}::uuid, ${session ?? ""}, ${origin})
    ON CONFLICT ("agentId", session) DO UPDATE SET origin = excluded.origin`;
}
