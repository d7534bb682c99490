import type { Transition } from "../gate/lifecycle";
import { countOf } from "../text/words";

export type Details = Partial<Record<string, string>>;

/** `{by}` is the actor, and any other `{name}` a detail. */
export type Wording = string | ((details: Details) => string);

const many = (count: string | undefined, noun: string): string => countOf(Number(count ?? 0), noun);

const PROPOSED: Record<string, string> = {
  allow: "{by} proposed an action, and it was released",
  hold: "{by} proposed an action, and it was held",
  block: "{by} proposed an action, and it was blocked",
};

const ENDINGS: Partial<Record<string, string>> = {
  done: "is done",
  left: "was left as it is",
  failed: "failed",
  manual: "must be done by hand",
};

/** The last refusal that is recorded of a caller who keeps trying says so. */
const refused =
  (attempt: string): Wording =>
  ({ quietMinutes }) =>
    `An attempt to ${attempt} by {by} was refused${quietMinutes ? ". Repeats are not recorded for up to {quietMinutes} minutes" : ""}`;

export const WORDING = {
  "action.proposed": ({ decider, verdict = "" }) =>
    decider === "person" ? "{by} made a change" : (PROPOSED[verdict] ?? "{by} proposed an action"),
  "action.approved": "{by} approved an action",
  "action.rejected": "{by} rejected an action",
  "action.expired": ({ from }) =>
    from === "approved" ? "An approval expired unused, so nothing ran" : "Nobody answered, so nothing ran",
  "action.cancelled": "{by} cancelled an action before it ran",
  "action.claimed": "{by} claimed an approval",
  "action.settled": "{by} reported an action done",
  "action.failed": "{by} reported that an action failed",
  "action.lost": "How it ended is not known",
  "action.read_back": "What an action changed was read back",
  "action.relabelled": "What an undo could take back changed while an action waited",
  "action.undo_started": ({ reverses }) => `{by} started ${reverses ? "to take back " : ""}an undo`,
  "action.undone": ({ stayed }) => `An action was ${Number(stayed) ? "partly " : ""}undone`,
  "action.redone": "An undo was taken back",
  "action.undo_stopped": "An undo was stopped",
  "action.undo_abandoned": "An undo was stopped",
  "action.undo_unknown": "An undo was sent, and got no answer",
  "action.undo_refused": "An attempt to undo by {by} was refused",
  "action.calls_not_recorded":
    "{by} went on calling, far over its rate limit, and its blocked calls were only counted",
  "action.decision_refused": "An attempt to decide by {by} was refused",
  "action.arguments_differed": "{by} ran a call with other arguments than those released",
  "action.ran_unreleased": "{by} reported the outcome of a call that was never released",
  "action.not_staged": "A write was to be staged, and no staged record was reported",
  "action.record_removed": "{by} removed a staged record",
  "action.host_failed": "{by} could not finish a write",
  "action.revealed": "{by} looked at masked text",
  "action.rejection_lifted": "{by} let the agent ask again",
  "agent.enrolled": "The agent {agent} was enrolled",
  "agent.reports_refused": "{by} sent too many reports, and further ones were refused for a while",
  "agent.reported": "{by} reported on its own setup",
  "alert.acknowledged": "{by} acknowledged an alert",
  "allowlist.changed": "The allowlist of {profile} changed: {added} added, {removed} removed",
  "allowlist.kept": "{by} chose to keep an allowlist entry of {profile}",
  "allowlist.narrowed": "{by} asked to narrow an allowlist entry of {profile}",
  "allowlist.repaired": "{by} asked to repair a list in the settings of {profile}",
  "allowlist.revoked": "{by} asked to revoke an allowlist entry of {profile}",
  "allowlist.returned": "A revoked entry is back on the allowlist of {profile}",
  "audit.check_requested": "{by} asked for the log to be checked",
  "audit.exported": "{by} exported the log",
  "audit.key_rotated": "{by} replaced the log's signing key",
  "audit.receipt_exported": "{by} downloaded an action's receipt",
  "audit.restarted": "{by} started a new log",
  "audit.tampering_found": "The log was tampered with: {headline}",
  "audit.witness_failing": "A witness is not taking checkpoints",
  "backup.access_confirmed": "{by} confirmed who has access after the restore",
  "backup.token_refused": "A token of {by} was refused, since access is not yet confirmed after the restore",
  "backup.restored": "{by} restored the console from a backup",
  "channel.code_issued": "{by} asked for a code to link {channel}",
  "channel.refused": "An answer from {by} in {channel} did not count",
  "channel.throttled": "A sender in {channel} tried too many link codes",
  "channel.linked": "{label} was linked for {channel} messages",
  "channel.unlinked": "An address for {channel} messages was removed",
  "channel.undelivered": "A request could not be sent by {channel}",
  "code.issued": "{by} issued a one-time code",
  "code.withdrawn": "{by} withdrew a one-time code",
  "conduct.text_allowed": "{by} began to send conversation text of {agent} with its conduct findings",
  "conduct.text_dropped":
    "{by} stopped sending conversation text of {agent}, and what it had sent was deleted",
  "conduct.left_unverified": ({ moment, count }) =>
    `A session of {by} ${moment === "compaction" ? "was compacted" : "ended"} with ${countOf(Number(count ?? 1), "background job")} unverified`,
  "device.code_issued": "{by} made a code to pair an app",
  "device.paired": "{by} paired the app “{name}”",
  "device.unpaired": "{by} unpaired the app “{name}”",
  "device.pairing_throttled": "Too many wrong pairing codes came from one address",
  "dispatch.other_server": "A call that was released for another server was not sent to {connector}",
  "dispatch.sent": "The console sent a call to {connector}",
  "dispatch.unresolved": "It is not known whether a call that the console sent took effect",
  "files.changed": ({ files }) => `${many(files, "file")} of {profile} changed`,
  "files.ledger_imported": "Hermes's skill ledger for {profile} was imported",
  "freeze.set": ({ agent }) => (agent ? "{by} froze {agent}" : "{by} froze every agent"),
  "freeze.lifted": ({ agent }) => (agent ? "{by} lifted the freeze on {agent}" : "{by} lifted the freeze"),
  "freeze.set_refused": refused("freeze"),
  "freeze.lift_refused": refused("lift a freeze"),
  "gap.gate_silent": "The gate on {agent} went silent while the agent was at work",
  "gap.gate_resumed": "The gate on {agent} is asking again",
  "gap.ran_undecided": "{agent} ran “{headline}” without a decision to release it",
  "gap.no_outcome": "An approved action of {agent} has no outcome",
  "grant.created": "{by} made the grant “{grant}”",
  "grant.revoked": "{by} revoked the grant “{grant}”",
  "grant.used_up": "The grant “{grant}” was used up",
  "grant.observe_report_ready": "{agent} has spent a day in observe mode",
  "hermes.model_approved": "A model approved a command at Hermes's own prompt",
  "hermes.model_denied": "A model denied a command at Hermes's own prompt",
  "hermes.person_approved": "Someone approved a command at Hermes's own prompt ({choice})",
  "hermes.person_denied": "Someone denied a command at Hermes's own prompt",
  "hermes.transport_approved": "A plugin answered yes to Hermes's own prompt",
  "hermes.transport_denied": "A plugin answered no to Hermes's own prompt",
  "hermes.prompt_expired": "Nobody answered Hermes's own prompt",
  "hermes.prompt_ended": "Hermes's own prompt ended with “{choice}”",
  "hermes.reported": ({ tool }) =>
    tool ? "{by} sent the webhook {hook} for {tool}" : "{by} sent the webhook {hook}",
  "hermes.secret_revealed": "{by} looked at the webhook secret of {agent}",
  "hermes.secret_replaced": "{by} replaced the webhook secret of {agent}",
  "history.exported": "{by} exported {of} as {format}",
  "history.export_finished": ({ rows }) => `An export by {by} ended after ${many(rows, "row")}`,
  "incident.opened": "{by} opened an incident for the skill {skill}, and its evidence was kept",
  "incident.quarantined": "{by} put the skill {skill} in quarantine",
  "incident.step_asked": "{by} asked for the step “{title}”",
  "incident.step_ended": ({ status = "" }) => `The step “{title}” ${ENDINGS[status] ?? "ended"}`,
  "incident.step_lapsed": "The step “{title}” no longer holds",
  "incident.start_set": "{by} set from when the skill {skill} counts as bad",
  "incident.reviewed": "{by} recorded the review of the incident for {skill}",
  "incident.closed": "{by} closed the incident for {skill}",
  "incident.exported": "{by} exported the record of the incident for {skill}",
  "mirror.started": "File versions are mirrored to {place}",
  "mirror.failing": "The git mirror could not push: {cause}",
  "mirror.recovered": "The git mirror is pushing again",
  "person.joined": "{person} joined as {role}",
  "person.changed": ({ active, activeBefore, role, roleBefore, renamed, mergedInto }) => {
    if (renamed) return "{by} changed the login of {person} to their verified email";
    if (mergedInto) return "{by} closed a second account of {person}, whose email is now verified";
    if (active === activeBefore && role === roleBefore)
      return "{by} updated {person}, whose role stays {role}";
    if (active === activeBefore) return "{by} changed the role of {person} from {roleBefore} to {role}";
    return active === "true" ? "{by} reactivated {person}" : "{by} deactivated {person}";
  },
  "person.password_set": "{by} set a password",
  "person.password_changed": "{by} changed their password",
  "person.password_refused": "A change of password by {by} was refused",
  "person.sessions_ended": ({ count }) => `{by} ended ${many(count, "other session")}`,
  "person.signed_in": "{by} signed in",
  "person.signed_out": "{by} signed out",
  "person.sign_in_refused": ({ person }) =>
    person ? "A sign-in as {person} was refused" : "A sign-in was refused",
  "policy.saved": "{by} saved version {version} of the policy",
  "posture.loosened": "The settings of {agent} were loosened",
  "posture.reviewed": "{by} reviewed the settings of {agent}",
  "posture.baseline_chosen": "{by} chose a baseline for {agent}",
  "profile.reported": "{by} reported the profile of {agent}",
  // With no details, it is the last step on the path of an action.
  "retention.applied": ({ before }) =>
    before
      ? `Retention removed content from before ${before.slice(0, 10)}`
      : "The full text, findings and result were removed by retention",
  "staged.backlog": "{waiting} staged writes of {profile} are waiting",
  "staged.refreshed": "Staged writes of {profile} were previewed again",
  "token.created": "{by} made a token for {token}, with the role {role}",
  "token.revoked": "{by} revoked the token of {token}",
  "token.create_refused": refused("make a token"),
  "token.revoke_refused": refused("revoke a token"),
  "trial.requested": "{by} asked to try a staged skill in a canary",
  "trial.finished": ({ passed }) =>
    `A staged skill ${passed === "true" ? "passed" : "failed"} its canary run`,
  "trial.stopped": "A canary run ended with no result",
  "whatsapp.code_issued": "{by} asked for a code to link WhatsApp",
  "whatsapp.refused": "A WhatsApp answer from {by} did not count",
  "whatsapp.throttled": "A WhatsApp sender tried too many link codes",
} satisfies Record<string, Wording> & Record<`action.${Transition}`, Wording>;
