import type { VersionSource } from "@/lib/features/versions/read";
import type { Tone } from "../ui/badge";

export const SOURCES: Record<VersionSource, { label: string; tone: Tone; account: string }> = {
  approved: {
    label: "Approved",
    tone: "good",
    account: "Reviewed here, then written and read back by the companion.",
  },
  released_call: {
    label: "Released call",
    tone: "neutral",
    account: "A released call that writes this file ran at the time. Its content has not been compared.",
  },
  console: { label: "Console", tone: "good", account: "A person made this change in the console." },
  undo: { label: "Undone", tone: "good", account: "An undo put this back." },
  outside: {
    label: "Outside the console",
    tone: "danger",
    account: "No approval or released file write accounts for this change.",
  },
  ledger: { label: "Hermes’s ledger", tone: "neutral", account: "Known only from the agent’s own ledger." },
  baseline: {
    label: "First seen",
    tone: "neutral",
    account: "The file as it was when the companion first reported it.",
  },
};
