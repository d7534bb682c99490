import type { RuleTable } from "../rule";

/** Rules for what any vendor's program may be asked to do, as the verb in its subcommand tells. */
export const SERVICE_RULES = {
  delete_in_service: {
    score: 7,
    title: "Delete something",
    reason: "What it deletes may be kept nowhere else.",
    irreversible: "What another program deletes cannot be restored from here.",
  },
  reset_in_service: {
    score: 7,
    title: "Reset something",
    reason: "What was there before may be kept nowhere else.",
    irreversible: "What another program resets cannot be restored from here.",
  },
  change_live_service: {
    id: "change_service",
    score: 6,
    title: "Change something in another service",
    reason: "It changes something that others may be using.",
    irreversible: "It takes effect in another service.",
  },
  send_to_people: {
    id: "send_message",
    score: 7,
    title: "Send a message",
    reason: "It reaches other people, in the user's name.",
    irreversible: "A sent message cannot be recalled.",
  },
  publish: {
    score: 7,
    title: "Publish",
    reason: "Other people can see or use it at once.",
    irreversible: "What was published cannot be taken back from those who saw it.",
  },
  payment: {
    score: 8,
    title: "Spend or move money",
    reason: "It pays, refunds, or starts something that is billed.",
    irreversible: "A payment cannot be taken back from here.",
  },
  share_access: {
    score: 7,
    title: "Give others access",
    reason: "It changes who can reach something.",
    irreversible: "What others have seen cannot be taken back.",
  },
} satisfies RuleTable;
