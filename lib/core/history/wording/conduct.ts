import type { Wording } from "./wording";

export const CONDUCT_WORDING = {
  "conduct.text_allowed": "{by} began to send conversation text of {agent} with its conduct findings",
  "conduct.text_dropped":
    "{by} stopped sending conversation text of {agent}, and what it had sent was deleted",
} satisfies Record<string, Wording>;
