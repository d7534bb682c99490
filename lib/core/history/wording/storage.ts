import type { Wording } from "./wording";

export const STORAGE_WORDING = {
  "backup.restored": "{by} restored the console from a backup",
  // With no details, it is the last step on the path of an action.
  "retention.applied": ({ before }) =>
    before
      ? `Retention removed content from before ${before.slice(0, 10)}`
      : "The full text, findings and result were removed by retention",
} satisfies Record<string, Wording>;
