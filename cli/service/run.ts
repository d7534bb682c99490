import { Refusal } from "@/lib/core/refusal";
import type { StartOptions } from "../launcher/launch";
import { isConsoleVariable } from "../launcher/variables";
import { trimLog } from "./log";
import { readSettings, settingsFile } from "./settings";

const TRIM_SECONDS = 60;

/** Gives this process the service's variables and no others of the console's, and returns its flags. */
export function becomeService(data: string): StartOptions {
  trimLog(data);
  setInterval(() => trimLog(data), TRIM_SECONDS * 1000).unref();
  const settings = readSettings(data);
  if (!settings)
    throw new Refusal(
      "not_found",
      `${settingsFile(data)} is missing. Run \`countersign service install\` again.`,
    );
  for (const name of Object.keys(process.env).filter(isConsoleVariable)) delete process.env[name];
  Object.assign(process.env, settings.variables);
  return { ...settings.flags, data, asService: true };
}
