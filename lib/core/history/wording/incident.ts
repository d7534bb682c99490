import type { Wording } from "./wording";

const ENDINGS: Partial<Record<string, string>> = {
  done: "is done",
  left: "was left as it is",
  failed: "failed",
  manual: "must be done by hand",
};

export const INCIDENT_WORDING = {
  "incident.opened": "{by} opened an incident for the skill {skill}, and its evidence was kept",
  "incident.quarantined": "{by} put the skill {skill} in quarantine",
  "incident.step_asked": "{by} asked for the step “{title}”",
  "incident.step_ended": ({ status = "" }) => `The step “{title}” ${ENDINGS[status] ?? "ended"}`,
  "incident.step_lapsed": "The step “{title}” no longer holds",
  "incident.start_set": "{by} set from when the skill {skill} counts as bad",
  "incident.reviewed": "{by} recorded the review of the incident for {skill}",
  "incident.closed": "{by} closed the incident for {skill}",
  "incident.exported": "{by} exported the record of the incident for {skill}",
} satisfies Record<string, Wording>;
