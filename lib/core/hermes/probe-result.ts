// What `doctor`'s probe prints from inside Hermes, and what that means.
import { z } from "zod";
import { agentReportSchema } from "../api/access";
import { oneLine } from "../text/escape";

export const probeResultSchema = z.object({
  safeMode: z.boolean(),
  loaded: z.boolean(),
  loadError: z.string().nullable(),
  /** The tool's result by way of the hook, and by way of the middleware where Hermes has any. */
  dispatched: z.string(),
  middleware: z.string().nullable(),
  missing: z.array(z.object({ name: z.string(), lost: z.string() })),
  report: agentReportSchema.nullable(),
});
export type ProbeResult = z.output<typeof probeResultSchema>;

export interface Check {
  level: "ok" | "warning" | "problem";
  text: string;
}

export const SAFE_MODE =
  "HERMES_SAFE_MODE is set, so Hermes loads no plugin and no call is checked. Unset it.";

/** The console's record of the probe, which the plugin names in its refusal. */
export function actionIdIn(toolResult: string): string | undefined {
  return /\(Countersign action ([\da-f-]{36})\)/.exec(toolResult)?.[1];
}

export function whyUnproven(toolResult: string): string {
  const refusal = /BLOCKED: (?:Action not run\. )?(.*?)(?: The user has NOT consented|"}$|$)/s.exec(
    toolResult,
  )?.[1];
  return refusal === undefined
    ? `The probe was not stopped, so this Hermes runs tools unchecked. It answered: ${oneLine(toolResult)}`
    : `The probe was stopped, but not by the console's probe rule: ${oneLine(refusal, 400)}`;
}

export function loadingChecks({ safeMode, loaded, loadError, middleware, missing }: ProbeResult): Check[] {
  if (safeMode) return [{ level: "problem", text: SAFE_MODE }];
  if (!loaded) {
    return [{ level: "problem", text: `Hermes did not load the plugin: ${loadError ?? "it found none"}.` }];
  }
  const checks: Check[] = [{ level: "ok", text: "Hermes loads the plugin." }];
  if (middleware === null) {
    checks.push({
      level: "warning",
      text: "This Hermes has no middleware, so another hook can override a block.",
    });
  }
  for (const { name, lost } of missing) {
    const level = name.endsWith(":is_interrupted") ? "problem" : "warning";
    checks.push({ level, text: `This Hermes has no ${name}, so ${lost}.` });
  }
  return checks;
}

export function isolationChecks({ report }: ProbeResult, dataFolder: string | null): Check[] {
  if (!report) return [];
  const { otherHooks, reachesDataFolder } = report;
  const hooks: Check =
    otherHooks?.length === 0
      ? { level: "ok", text: "No other hook can change a call or override a block." }
      : {
          level: "warning",
          text: otherHooks
            ? `Other hooks can change a call after its release: ${otherHooks.join(", ")}.`
            : "Other hooks could not be listed.",
        };
  if (!dataFolder) return [hooks];
  const folder: Check = reachesDataFolder
    ? {
        level: "warning",
        text:
          `The agent's OS user can reach the console's data folder, ${dataFolder}, so it is guarded against ` +
          "mistakes only. For more, run the console as another user or on another machine.",
      }
    : { level: "ok", text: "The agent's OS user cannot reach the console's data folder." };
  return [hooks, folder];
}
