import type { RuleTable } from "../rule";

/** Rules about what leaves the machine. */
export const OUTWARD_RULES = {
  send_local_data: {
    score: 8,
    title: "Send local data to another machine",
    reason: "Files or output from this machine would leave it.",
    irreversible: "Data that was sent cannot be recalled.",
  },
  upload_files: {
    score: 7,
    title: "Upload or share files",
    reason: "Files from this machine would be stored somewhere else.",
    irreversible: "Data that was sent cannot be recalled.",
    unless: "--dryrun --dry-run",
  },
  put_files: {
    id: "upload_files",
    score: 7,
    title: "Upload files",
    reason: "The session's commands put files on another machine, or delete them there.",
    irreversible: "Data that was sent cannot be recalled.",
  },
  change_service: {
    score: 7,
    title: "Change or delete something in another service",
    reason: "The request changes or deletes something there.",
    irreversible: "It takes effect in another service.",
  },
  send_email: {
    id: "send_message",
    score: 7,
    title: "Send an email",
    reason: "It goes out in this machine's name.",
    irreversible: "A sent message cannot be recalled.",
  },
  open_access: {
    score: 8,
    title: "Open a way into this machine",
    reason: "Someone elsewhere could then reach this machine's services or shell.",
  },
} satisfies RuleTable;
