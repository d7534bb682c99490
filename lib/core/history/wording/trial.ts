import type { Wording } from "./wording";

export const TRIAL_WORDING = {
  "trial.requested": "{by} asked to try a staged skill in a canary",
  "trial.finished": ({ passed }) =>
    `A staged skill ${passed === "true" ? "passed" : "failed"} its canary trial`,
  "trial.stopped": "A canary trial ended with no result",
} satisfies Record<string, Wording>;
