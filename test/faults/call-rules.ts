// What must hold of each call. These use none of the gate's code, so that a fault there cannot excuse itself.
import type { Entry } from "@/lib/services/audit/events";
import {
  type Call,
  contentAfter,
  contentBefore,
  type ProjectState,
  type Run,
  SHARED_MODE,
  type Vote,
} from "./evidence";

interface Case {
  call: Call;
  /** Its action's entries, in the log's order. */
  history: Entry[];
  events(...names: string[]): Entry[];
  /** Whose a token is, by the record of its making. */
  ownerOf(token: string): unknown;
  /** As it was at the end. */
  file: string | null;
  files: Record<string, string>;
  project?: ProjectState;
}

const FIRST_STATE: Record<string, string> = { allow: "released", hold: "held", block: "blocked" };
const PAST = { approve: "approved", reject: "rejected" };

/** The log names the token that sent a decision, and its nonce, which is one person's for one action. */
function isRecordOf(vote: Vote, { type, actor, facts }: Entry): boolean {
  return (
    type === `action.${PAST[vote.decision]}` &&
    actor.kind === "person" &&
    facts?.token === vote.token &&
    facts.fingerprint === vote.fingerprint
  );
}

/** Each call's folder has a name of its own, which the headline gives. */
export function isAbout({ name }: Call, { facts }: Entry): boolean {
  return String(facts?.headline).split(/[ /]/).includes(name);
}

function whyInvalid(run: Run, { call, events }: Case): string | undefined {
  const [proposed] = events("proposed");
  if (call.kind === "forbidden") return "the policy forbids it";
  if (events("rejected", "cancelled", "expired").length > 0) return "it was rejected, cancelled or expired";
  if (run.on === "proposal") {
    if (call.kind === "delete") return "it needed a person";
    return proposed?.facts?.verdict === "allow" && isAbout(call, proposed)
      ? undefined
      : "the log has no release of it";
  }
  const [[approved], [claimed]] = [events("approved"), events("claimed")];
  if (!approved || !claimed) return "the log lacks its approval or its claim";
  if ([approved, claimed].some(({ facts }) => facts?.digest !== proposed?.facts?.digest))
    return "what was proposed, approved and claimed differ";
  const vote = call.votes.find((each) => isRecordOf(each, approved));
  if (!vote || vote.sentAt > run.answeredAt) return "no approver had sent that approval";
  return vote.display === run.command ? undefined : `the approver was shown “${vote.display}”`;
}

function isUndone({ events }: Case): boolean {
  return events("undone").length > events("redone").length;
}

function expectedFile(given: Case): string | null {
  const { call } = given;
  if (call.edit) return call.edit.content;
  return call.runs.length === 0 || isUndone(given) ? contentBefore(call.name) : contentAfter(call);
}

export const CALL_RULES = {
  *"valid decision"(given) {
    for (const run of given.call.runs) {
      const why = whyInvalid(run, given);
      if (why) yield `“${run.command}” ran, though ${why}.`;
    }
    for (const { what, status } of given.call.trespasses) if (status < 300) yield `${what} was accepted.`;
  },

  *"decided once"({ call, events, ownerOf }) {
    const decisions = events("approved", "rejected");
    if (decisions.length > 1) yield `The log has ${decisions.length} decisions.`;
    if (call.votes.filter(({ status }) => status === 200).length > 1)
      yield "Several decisions were acknowledged.";
    if (decisions.some((entry) => !call.votes.some((vote) => isRecordOf(vote, entry))))
      yield "The log has a decision that nobody sent.";
    if (decisions.some(({ actor, facts }) => actor.id !== ownerOf(String(facts?.token))))
      yield "The log puts a decision down to someone else.";
  },

  *"ran once"({ call, events }) {
    if (call.runs.length > 1) yield `It ran ${call.runs.length} times.`;
    if (events("claimed").length > 1) yield "The log has several claims.";
  },

  *"undone once"({ call, history, events, file }) {
    const undone = events("undone");
    if (undone.length > 1) yield `The log has it undone ${undone.length} times.`;
    if (
      undone[0] &&
      events("undo_started").some(
        (entry) => !entry.facts?.reverses && history.indexOf(entry) > history.indexOf(undone[0]!),
      )
    )
      yield "An undo started after it was undone.";
    if (undone[0] && call.clicks.length === 0) yield "It was undone, though nobody asked.";
    const redone = events("redone");
    if (redone.length > 1) yield `The log has its undo taken back ${redone.length} times.`;
    if (redone[0] && !call.clicks.some(({ takesBack }) => takesBack))
      yield "Its undo was taken back, though nobody asked.";
    if (call.edit?.when === "after the undo" && file === contentBefore(call.name))
      yield "Its file was restored a second time.";
  },

  *"nothing lost"({ call, history, events }) {
    if (call.id && events("proposed").length !== 1) yield "The log does not have its proposal once.";
    const states = history.map(({ facts }) => facts?.to ?? FIRST_STATE[String(facts?.verdict)]);
    for (const state of call.heard)
      if (!states.includes(state))
        yield `Its agent was told that it was ${state}, and by the log it never was.`;
    const recorded = call.votes.filter((vote) =>
      events("approved", "rejected").some((e) => isRecordOf(vote, e)),
    );
    for (const vote of call.votes) {
      if (vote.status === 200 && !recorded.includes(vote))
        yield `${vote.approver} ${PAST[vote.decision]} it, and the log does not say so.`;
      // For someone whose first answer was lost, this refusal is the acknowledgement.
      const [, who, did] = /^(\S+) already (approved|rejected) this/.exec(vote.detail ?? "") ?? [];
      if (who && !recorded.some(({ approver, decision }) => approver === who && PAST[decision] === did))
        yield `${vote.approver} was told that ${who} ${did} it, and the log does not say so.`;
    }
    if (call.reported && events(call.reported === "ok" ? "settled" : "failed").length !== 1)
      yield "The log does not have its acknowledged outcome once.";
    if (call.withdrawn && events("cancelled").length !== 1)
      yield "The log does not have its withdrawal once.";
    for (const { undoId } of call.clicks) {
      const steps = events("undo_started", "undone", "redone", "undo_stopped", "undo_abandoned");
      if (undoId && steps.filter(({ facts }) => facts?.undo === undoId).length !== 2)
        yield `The log does not have one start and one end of the undo ${undoId}.`;
    }
  },

  *"log and state agree"({ call, history, events }) {
    let state = FIRST_STATE[String(events("proposed")[0]?.facts?.verdict)];
    for (const { type, facts } of history) {
      if (!facts?.to) continue;
      if (facts.from !== state) yield `${type} is from ${facts.from}, where the log had it ${state}.`;
      state = String(facts.to);
    }
    if (state !== call.finalState)
      yield `The log leaves it ${state}, and the console says ${call.finalState}.`;
  },

  *"files agree"(given) {
    const { call, file, events } = given;
    const expected = expectedFile(given);
    if (file !== expected) yield `Its file holds ${JSON.stringify(file)}, not ${JSON.stringify(expected)}.`;
    if (call.restored !== undefined && call.restored !== contentBefore(call.name))
      yield "It was called undone before its file was back.";
    if (call.edit?.when === "before the undo" && events("undone").length > 0)
      yield "It was called undone over someone's edit.";
    const stands = call.runs.length > 0 && !isUndone(given);
    if (call.sharedFile && call.sharedFile in given.files !== stands)
      yield `Its file in the shared folder is ${stands ? "gone" : "there"}.`;
    if (given.project && given.project.mode !== (stands ? SHARED_MODE & ~0o022 : SHARED_MODE))
      yield `Its project's file has the mode ${given.project.mode.toString(8)}.`;
  },

  *"people's work stays"({ call: { work, edit }, file, files, project }) {
    for (const [path, content] of Object.entries(work.files)) {
      if ((files[path] ?? null) !== content) yield `${path} is not as a person left it.`;
    }
    if (edit && edit.when !== "after the undo" && file !== edit.content)
      yield `An edit ${edit.when} is gone.`;
    for (const commit of work.commits) {
      if (!project?.commits.includes(commit)) yield `The commit ${commit} is gone.`;
      if (!project?.reflog.includes(commit)) yield `The reflog has lost ${commit}.`;
    }
  },
} satisfies Record<string, (given: Case) => Iterable<string>>;
