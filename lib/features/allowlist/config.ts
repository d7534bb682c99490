import type { HermesConfig } from "@/lib/core/hermes/config";
import { readConfig } from "@/lib/core/hermes/config-read";
import { currentFile } from "@/lib/profiles/current-file";
import type { Tx } from "@/lib/services/db/client";
import { CONFIG_FILE } from "./entry";

export interface ReportedConfig {
  contentId: string | null;
  source: string;
  config: HermesConfig;
}

/** A profile's config.yaml as last reported, or a sentence on why it cannot be used. */
export async function reportedConfig(tx: Tx, profileId: string): Promise<ReportedConfig | string> {
  const file = await currentFile(profileId, CONFIG_FILE, tx);
  if (file === undefined) return "The host has not sent this config.yaml yet.";
  const reading = readConfig(file?.bytes ?? new Uint8Array());
  return "problem" in reading
    ? `${reading.problem} ${reading.hint}`
    : { ...reading, contentId: file?.contentId ?? null };
}
