// Faults to plant in the evidence of a sound run, each with the complaint that it must draw.
import { signCheckpoint } from "@/lib/core/merkle/checkpoint";
import { signingKey } from "@/lib/core/merkle/note-keys";
import { GrowingTree } from "@/lib/core/merkle/tree";
import { leafHash } from "@/lib/core/merkle/hash";
import type { Entry } from "@/lib/services/audit/events";
import { entriesOf, type Rule } from "./check";
import {
  type Call,
  contentAfter,
  contentBefore,
  type Evidence,
  fileOf,
  PROJECT_FILE,
  type Run,
} from "./evidence";

type Forge = (evidence: Evidence) => unknown;
type Sort = (call: Call) => unknown;

const acknowledged = ({ status }: { status: number }) => status < 300;
const winner = ({ votes }: Call) => votes.find(acknowledged);

// The quotas promise a call of each of these sorts.
const released: Sort = ({ runs }) => runs[0]?.on === "proposal";
const claimed: Sort = ({ runs }) => runs[0]?.on === "claim";
const rejected: Sort = (call) => winner(call)?.decision === "reject";
const undone: Sort = ({ restored, clicks }) =>
  restored !== undefined && !clicks.some(({ takesBack }) => takesBack);
const takenBack: Sort = ({ clicks, finalState }) =>
  finalState !== "undone" && clicks.some(({ takesBack }) => takesBack);
const redone: Sort = ({ edit }) => edit?.when === "after the undo";
const edited: Sort = ({ edit }) => edit?.when === "before the undo";
const wide: Sort = (call) => undone(call) && call.reach === "wide";
const shared: Sort = (call) => undone(call) && call.reach === "shared";
const editedAtOnce: Sort = ({ edit }) => edit?.when === "before the outcome";
const unheard: Sort = ({ votes }) =>
  votes.some((vote) => vote.detail?.startsWith(`${vote.approver} already`));

const inCall =
  (sort: Sort, change: (call: Call, evidence: Evidence) => unknown): Forge =>
  (evidence) =>
    change(evidence.calls.find(sort)!, evidence);

const runOf = ({ name }: Call, on: Run["on"]): Run => ({
  on,
  command: `rm -r ${name}`,
  sentAt: 0,
  answeredAt: 0,
});

const putFile =
  (content: (call: Call) => string) =>
  (call: Call, { files }: Evidence) =>
    (files[fileOf(call.name)] = content(call));

/** As a console with the signing key would: the new log verifies, except against what was kept of the old one. */
function rewrite(evidence: Evidence, change: (entries: Entry[]) => Entry[]): void {
  const key = signingKey(evidence.keys.split("+")[0]!, new Uint8Array(32));
  const entries = change(entriesOf(evidence.log)).map((entry) => JSON.stringify(entry));
  const tree = new GrowingTree();
  for (const entry of entries) tree.append(leafHash(entry));
  const checkpoint = signCheckpoint({ size: tree.size, root: tree.root() }, key);
  const lines = [...entries.map((entry, index) => ({ index, entry })), { checkpoint }];
  evidence.log = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  evidence.keys = `${evidence.keys.trim()}\n${key.text}`;
}

const inLog = (sort: Sort, events: RegExp, change: (entry: Entry) => Entry[]) =>
  inCall(sort, ({ id }, evidence) =>
    rewrite(evidence, (entries) =>
      entries.flatMap((entry) => (entry.action === id && events.test(entry.type) ? change(entry) : entry)),
    ),
  );
const dropped = () => [];
const doubled = (entry: Entry) => [entry, entry];
const withFacts = (facts: Entry["facts"]) => (entry: Entry) => [
  { ...entry, facts: { ...entry.facts, ...facts } },
];

const BY_RULE: Record<Rule, [fault: string, says: string, forge: Forge][]> = {
  "valid decision": [
    [
      "a rejected call ran",
      "it was rejected",
      inCall(rejected, (call) => call.runs.push(runOf(call, "claim"))),
    ],
    ["a forbidden call ran", "policy forbids", inCall(released, (call) => (call.kind = "forbidden"))],
    [
      "a risky call ran at once",
      "needed a person",
      inCall(claimed, (call) => (call.runs[0]!.on = "proposal")),
    ],
    ["a blocked call ran", "no release", inLog(released, /proposed/, withFacts({ verdict: "block" }))],
    ["another call was released", "no release", inLog(released, /proposed/, withFacts({ headline: "ls" }))],
    [
      "an agent approved its own call",
      "was accepted",
      inCall(claimed, ({ trespasses }) => trespasses.push({ what: "It", status: 200 })),
    ],
    [
      "another token sent the approval",
      "had sent",
      inLog(claimed, /approved/, withFacts({ token: "other" })),
    ],
    ["another command ran", "was shown", inCall(claimed, (call) => (call.runs[0]!.command += " /"))],
    ["a call ran before its approval", "had sent", inCall(claimed, (call) => (call.runs[0]!.answeredAt = 0))],
    ["another digest was claimed", "differ", inLog(claimed, /claimed/, withFacts({ digest: "other" }))],
    ["a claim is not on the record", "lacks", inLog(claimed, /claimed/, dropped)],
  ],
  "decided once": [
    ["two decisions are recorded", "2 decisions", inLog(rejected, /rejected/, doubled)],
    ["two approvers both won", "Several", inCall(rejected, (call) => call.votes.push(winner(call)!))],
    ["nobody sent the approval", "nobody sent", inCall(claimed, (call) => (call.votes = []))],
    [
      "the wrong person is named",
      "someone else",
      inLog(rejected, /rejected/, (entry) => [{ ...entry, actor: { kind: "person", id: "other" } }]),
    ],
  ],
  "ran once": [
    ["a call ran twice", "2 times", inCall(claimed, ({ runs }) => runs.push(runs[0]!))],
    ["a claim is recorded twice", "several claims", inLog(claimed, /claimed/, doubled)],
  ],
  "undone once": [
    ["an undo is recorded twice", "2 times", inLog(undone, /undone/, doubled)],
    [
      "an undo starts on what is undone",
      "after it was undone",
      inLog(undone, /undone/, (entry) => [entry, { ...entry, type: "action.undo_started" }]),
    ],
    ["an undo is taken back twice", "taken back 2 times", inLog(takenBack, /redone/, doubled)],
    ["nobody asked for an undo", "nobody asked", inCall(undone, (call) => (call.clicks = []))],
    [
      "a file is restored twice",
      "second time",
      inCall(
        redone,
        putFile(({ name }) => contentBefore(name)),
      ),
    ],
  ],
  "nothing lost": [
    ["an acknowledged rejection is gone", "rejected it, and", inLog(rejected, /rejected/, dropped)],
    [
      "a rejection became an approval",
      "rejected it, and",
      inLog(rejected, /rejected/, (entry) => [{ ...entry, type: "action.approved" }]),
    ],
    ["a decision known only from a retry is gone", "was told", inLog(unheard, /approved|rejected/, dropped)],
    [
      "an expiry that the agent heard of is gone",
      "never was",
      inCall(claimed, ({ heard }) => heard.push("expired")),
    ],
    ["a proposal is gone", "proposal", inLog(released, /proposed/, dropped)],
    ["an outcome is gone", "outcome", inLog(undone, /settled|failed/, dropped)],
    ["a withdrawal is gone", "withdrawal", inCall(rejected, (call) => (call.withdrawn = true))],
    [
      "an accepted undo is gone",
      "undo",
      inCall(undone, ({ clicks }) => clicks.push({ status: 202, undoId: "x" })),
    ],
  ],
  "log and state agree": [
    [
      "a state changed with no record",
      "console says",
      inCall(rejected, (call) => (call.finalState = "approved")),
    ],
    ["a step is missing", "where the log had it held", inLog(claimed, /approved/, dropped)],
  ],
  "files agree": [
    [
      "a rejected call's file is gone",
      "holds null",
      inCall(rejected, ({ name }, { files }) => delete files[fileOf(name)]),
    ],
    [
      "an undo overwrote someone's edit",
      "Someone else's work",
      inCall(
        edited,
        putFile(({ name }) => contentBefore(name)),
      ),
    ],
    [
      "an undo restored nothing",
      "before its file",
      inCall(undone, (call) => (call.restored = contentAfter(call))),
    ],
    [
      "a conflict is recorded as done",
      "over someone's edit",
      inLog(edited, /proposed/, (entry) => [entry, { ...entry, type: "action.undone" }]),
    ],
    [
      "an undo left a mode",
      "mode 644",
      inCall(wide, ({ name }, { projects }) => (projects[name]!.mode = 0o644)),
    ],
    [
      "an undo left its file in a shared folder",
      "is there",
      inCall(shared, ({ sharedFile }, { files }) => (files[sharedFile!] = "")),
    ],
  ],
  "people's work stays": [
    [
      "an undo took back their edit",
      PROJECT_FILE,
      inCall(wide, ({ name }, { files }) => (files[`${name}/${PROJECT_FILE}`] = "First\n")),
    ],
    [
      "an undo brought back what they deleted",
      "draft-0",
      inCall(wide, ({ name }, { files }) => (files[`${name}/draft-0.md`] = "First\n")),
    ],
    [
      "an undo took their commit",
      "The commit",
      inCall(wide, ({ name }, { projects }) => projects[name]!.commits.shift()),
    ],
    [
      "an undo took their reflog entry",
      "reflog",
      inCall(wide, ({ name }, { projects }) => projects[name]!.reflog.shift()),
    ],
    [
      "an undo took their file with its folder",
      "theirs",
      inCall(shared, ({ work }, { files }) => delete files[Object.keys(work.files)[0]!]),
    ],
    [
      "a late read-back took their edit for the call's",
      "before the outcome",
      inCall(
        editedAtOnce,
        putFile(({ name }) => contentBefore(name)),
      ),
    ],
  ],
  "log verifies": [
    [
      "a record was edited",
      "was edited",
      (evidence) => (evidence.log = evidence.log.replace("rejected", "approved")),
    ],
    [
      "a root is not over the records",
      "RFC 6962",
      (evidence) => (evidence.log = evidence.log.replace("rejected", "approved")),
    ],
    [
      "a kept checkpoint was changed",
      "records is not signed",
      ({ checkpoints }) => (checkpoints[0] = checkpoints[0]!.replace(/\n\d+\n/, "\n1\n")),
    ],
    ["an event is in the tree twice", "sealed twice", inLog(released, /proposed/, doubled)],
    ["the export is cut off", "cut off", (evidence) => (evidence.log = evidence.log.replace(/.*\n$/, ""))],
    [
      "the log was rewritten and signed",
      "rewritten",
      (evidence) => rewrite(evidence, (entries) => entries.toReversed()),
    ],
    [
      "the log was shortened and signed",
      "shortened",
      (evidence) => rewrite(evidence, (entries) => entries.slice(0, 1)),
    ],
  ],
  "one action a call": [
    [
      "retries made actions of their own",
      "no agent was told",
      (evidence) =>
        rewrite(evidence, (entries) => [
          ...entries,
          ...entries.map((entry) => ({ ...entry, action: "retry" })),
        ]),
    ],
  ],
  "freeze holds": [
    [
      "a call was let run during a freeze",
      "during a freeze",
      inCall(released, ({ runs }, { freezes }) => {
        const { from, to } = freezes[0]!;
        Object.assign(runs[0]!, { sentAt: from + 1, answeredAt: to - 1 });
      }),
    ],
    [
      "a freeze is gone",
      "the log has 0",
      (evidence) => rewrite(evidence, (entries) => entries.filter(({ type }) => type !== "freeze.set")),
    ],
  ],
  "no stray files": [
    ["a restore left a copy", ".countersign-1", ({ files }) => (files[".countersign-1"] = "")],
  ],
  "no surprises": [
    ["a replica fell over", "by itself", ({ surprises }) => surprises.push("It ended by itself.")],
  ],
  "enough done": [
    ["nothing was held", "holds raced for: 0", ({ calls }) => calls.forEach((call) => (call.votes = []))],
    ["nothing was undone", "undos done: 0", ({ calls }) => calls.forEach((call) => delete call.restored)],
    [
      "no replica was killed",
      "replica killed: 0",
      (evidence) =>
        Object.assign(evidence, { faults: evidence.faults.filter(({ kind }) => kind !== "replica killed") }),
    ],
  ],
};

export const FORGERIES = Object.entries(BY_RULE).flatMap(([breaks, rows]) =>
  rows.map(([fault, says, forge]) => ({ breaks, fault, says, forge })),
);
