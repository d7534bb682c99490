import { countOf } from "../../text/words";
import type { Wording } from "./wording";

export const GATES_WORDING = {
  "conduct.left_unverified": ({ moment, count }) =>
    `A session of {by} ${moment === "compaction" ? "was compacted" : "ended"} with ${countOf(Number(count ?? 1), "background job")} unverified`,
} satisfies Record<string, Wording>;
