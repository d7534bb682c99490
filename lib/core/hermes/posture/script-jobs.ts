import { jsonIfAny } from "../../json/values";
import { isTruthy } from "../../text/python";
import { isSettings, listAt } from "../config";
import { shown } from "./shown";

/** The names of the enabled cron jobs with a script, which Hermes runs without a tool call. */
export function scriptJobs(jobsFile: Uint8Array): string[] {
  const file = jsonIfAny(new TextDecoder().decode(jobsFile));
  return listAt(isSettings(file) ? file : {}, ["jobs"])
    .filter(isSettings)
    .filter((job) => job.enabled !== false && (isTruthy(job.script) || isTruthy(job.monitor_script)))
    .map((job) => shown([job.name, job.id].find((name) => typeof name === "string") ?? "unnamed"));
}
