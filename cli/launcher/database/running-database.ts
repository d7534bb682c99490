import type { Storage } from "@/lib/services/config";

export interface RunningDatabase {
  storage: Storage;
  url: string;
  /** For people; never holds a password. */
  description: string;
  /** Resolves, with what to tell the operator, if the database ends without being asked to. */
  lost?: Promise<string>;
  stop(): Promise<void>;
}

/** Where each private engine keeps its files in a data folder. */
export const ENGINE_FOLDERS = { cluster: "postgres", pglite: "pglite" } as const;

export const SOCKET_NAME = ".s.PGSQL.5432";

/** Names every part, so that PGPORT, PGSSLMODE and their kin cannot redirect the connection. */
export function socketUrl(folder: string, database = "postgres"): string {
  return `postgresql://postgres@localhost:5432/${database}?host=${encodeURIComponent(folder)}&sslmode=disable`;
}
