import type { Wording } from "./wording";

export const TRIAL_WORDING = {
  "trial.requested": "{by} asked to try a staged skill of {profile} in a canary",
  "trial.finished": ({ passed }) =>
    `A staged skill of {profile} ${passed === "true" ? "passed" : "failed"} its canary trial`,
  "trial.stopped": "A canary trial for {profile} ended with no result",
} satisfies Record<string, Wording>;
