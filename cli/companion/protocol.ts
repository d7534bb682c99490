// What can be said on the companion's sockets. Only this OS user can reach them, and the console never can.
import { z } from "zod";
import type { SentEvidence } from "@/lib/core/evidence/sent";

const text = z.string().optional();

/** The flags of `countersign host`, with each path absolute. */
export const hostOptionsSchema = z.object({
  home: text,
  url: text,
  token: text,
  data: text,
  allow: z.array(z.string()).optional(),
  workspace: z.array(z.string()).optional(),
  snapshotBudget: text,
  sendConversations: z.boolean().optional(),
  canaryTasks: text,
});
export type HostOptions = z.output<typeof hostOptionsSchema>;

export const requestSchema = z.discriminatedUnion("op", [
  z.object({ op: z.literal("status") }),
  /** The registry has changed. Answered with the status, once `agent` has connected or failed to. */
  z.object({ op: z.literal("reload"), agent: text }),
  /** Ends a companion that runs in the background. */
  z.object({ op: z.literal("leave") }),
  /** From a second `countersign host`. Its home is served for as long as it stays on the line. */
  z.object({ op: z.literal("serve"), options: hostOptionsSchema }),
]);
export type Request = z.output<typeof requestSchema>;

/** The answer to an adapter's `{agent, call}`: the fields to send with that call. */
export type Looked = SentEvidence & { companionDown?: boolean };

export interface AgentStatus {
  key: string;
  state: "starting" | "connected" | "retrying" | "failed";
  trouble: string;
  /** Those on the command line. */
  workspaces: string[];
}

export interface Status {
  pid: number;
  build: string;
  isBackground: boolean;
  budgetMiB: number;
  agents: AgentStatus[];
}

/** What a second `countersign host` is told. */
export type Served = { log: string } | { error: string };
