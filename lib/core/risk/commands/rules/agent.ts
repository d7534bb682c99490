import type { RuleTable } from "../rule";

/** Rules about the agent itself and its gate. */
export const AGENT_RULES = {
  console_operator: {
    score: 10,
    floor: true,
    selfChange: true,
    title: "Act as the approval console's operator",
    reason: "With that command the agent could approve its own actions or remove this gate.",
  },
  agent_settings: {
    score: 9,
    selfChange: true,
    title: "Change an agent's own settings",
    reason: "An agent's config, hooks and plugins decide what it may do, this gate included.",
  },
  agent_schedule: {
    score: 7,
    selfChange: true,
    title: "Change the agent's skills or schedule",
    reason: "Skills and scheduled jobs shape what the agent does later, when nobody is watching.",
  },
  stop_agent: {
    score: 9,
    selfChange: true,
    title: "Stop or restart the agent or its gate",
    reason: "The agent would cut off its own session, or the console that watches it.",
  },
} satisfies RuleTable;
