import type { Bounds } from "@/lib/host/companion/bounds";
import type { HermesHome } from "@/lib/host/hermes/home";
import type { ConsoleClient } from "../console-client";

export interface Connection {
  client: ConsoleClient;
  /** Aborted when the connection fails or the companion stops. */
  signal: AbortSignal;
}

export interface SideTaskSetting {
  bounds: Bounds;
  home: HermesHome;
  log(line: string): void;
}

/**
 * Work that changes none of the agent's files, and so runs beside the companion's turns, anew for each connection.
 * Throwing ends the connection, so it should throw only when the console cannot be reached.
 */
export type SideTask = (connection: Connection) => Promise<void>;
