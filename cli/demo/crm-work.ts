import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { resultValue } from "@/lib/core/connectors/results";
import { isRecord } from "@/lib/core/json/values";
import { TIMES } from "@/lib/core/limits";
import type { ToolArgs } from "@/lib/core/risk/types";

/** Gives the tool's record, or nothing if the call was refused or found none. */
type Crm = (tool: string, args: ToolArgs) => Promise<ToolArgs | undefined>;

export type CrmJob = (crm: Crm) => Promise<unknown>;

function reprice(listing: string, by: number, reason: string): CrmJob {
  return async (crm) => {
    const { price } = (await crm("get_listing", { listing })) ?? {};
    if (typeof price === "number" && price + by > 0)
      await crm("set_price", { listing, price: price + by, reason });
  };
}

/** A rise runs at once, and a cut waits. They are on different listings, so that neither is in the way of the other's undo. */
export const PRICING: CrmJob[] = [
  reprice("L-204", -20_000, "Small price adjustment"),
  reprice("L-118", 1000, "Two similar flats sold above asking"),
];

// These look first, since a visitor may have approved them in an earlier round.
const deleteContact: CrmJob = async (crm) =>
  (await crm("get_contact", { id: "C-17" })) &&
  crm("delete_contact", { id: "C-17", reason: "Looks like a duplicate" });
const drawUpContract: CrmJob = async (crm) =>
  (await crm("get_contract", { listing: "L-331" })) ??
  crm("create_contract", { listing: "L-331", buyer: "C-22", price: 600_000 });
const goToCourt: CrmJob = (crm) =>
  crm("file_court_claim", { contact: "C-31", claim: "Two months of unpaid rent" });

export const PAPERWORK = [deleteContact, drawUpContract, goToCourt];

/** Works through the console's MCP endpoint, as an agent that holds no credential of the CRM does. */
export async function runCrmJob(
  job: CrmJob,
  { url, token, session }: Record<"url" | "token" | "session", string>,
  signal: AbortSignal,
): Promise<void> {
  const client = new Client({ name: "simulated-agent", version: "1" });
  const headers = { authorization: `Bearer ${token}`, "mcp-session-id": session };
  const close = (): void => void client.close();
  signal.addEventListener("abort", close);
  try {
    await client.connect(
      new StreamableHTTPClientTransport(new URL("/api/v1/mcp", url), { requestInit: { headers } }),
    );
    await job(async (name, args) => {
      const value = resultValue(
        await client.callTool({ name, arguments: args }, { timeout: TIMES.hold * 1000 }),
      );
      return isRecord(value) ? value : undefined;
    });
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}
