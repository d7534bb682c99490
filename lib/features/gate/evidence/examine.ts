// Judges a call by what is known of the agent's disk: what was found there, that looking failed, or nothing.
import { scriptsDigest } from "@/lib/actions/digests";
import { inertPath, type Shown } from "@/lib/actions/shown";
import { replay } from "@/lib/core/evidence/replay";
import { failing, isLocalBackend, type SentEvidence } from "@/lib/core/evidence/sent";
import type { Answer, Evidence, Gathered, Topic } from "@/lib/core/evidence/topics";
import { assessNotingUnseen, type Judged } from "@/lib/core/evidence/unseen";
import type { WrittenFiles } from "@/lib/core/evidence/written";
import { hasRiskyLine, type ScriptsRun } from "@/lib/core/grants/evidence";
import { merged } from "@/lib/core/merged";
import { pick } from "@/lib/core/pick";
import type { Policy } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import { type Assessment, HOLD_SCORE, type Surroundings } from "@/lib/core/risk/types";
import { gateDb } from "@/lib/services/db/client";
import { type AgentCall, readWritten } from "./written-files";

/** How many scripts deep a session's own files are followed. */
const DEEPEST = 8;
const MOST_LISTED = 50;

export interface Examination {
  assessment: Assessment;
  /** The answers that it rests on. */
  gathered: Gathered;
  evidence?: Evidence;
  scriptsDigest: string | null;
  /** Undefined if it runs none that could be seen. */
  scriptsRun?: ScriptsRun;
  /** Whether a companion looked, or should have. If none does, the console remembers what the call writes. */
  isWatched: boolean;
  /** Judges it once more by the same answers, with more known or by another policy. */
  again(more: Surroundings, policy?: Policy): Examination;
  /** What the record keeps of the evidence. */
  forRecord(): Pick<Shown, "scripts" | "byEvidence">;
}

interface Basis {
  call: AgentCall;
  policy: Policy;
  surroundings: Surroundings;
  gathered: Gathered;
  isWatched: boolean;
}

const isText = (answer: Answer<"file">): boolean =>
  "known" in answer && "text" in answer.known && answer.known.text !== undefined;

/** So that a later replay, which has no evidence, does not put its effect down to a policy. */
function byEvidence({ call, policy, surroundings }: Basis, assessment: Assessment): Shown["byEvidence"] {
  const byText = assess(call, policy, { ...surroundings, evidence: undefined });
  const [judged, plain] = [assessment, byText].map((each) => ({
    ...pick(each, "score", "failed", "readOnly"),
    isBlocked: each.blockedBy !== undefined,
  }));
  const rules = [...new Set(assessment.findings.map(({ rule }) => rule))];
  return byText.blockedBy || JSON.stringify(judged) === JSON.stringify(plain)
    ? undefined
    : { ...judged!, rules };
}

function scriptsRunBy({ assessment, files }: Judged, digest: string | null): ScriptsRun | undefined {
  const kinds = files.map((answer) => ("known" in answer ? answer.known.is : "unread"));
  if (kinds.every((kind) => kind === "absent" || kind === "binary")) return undefined;
  const isRisky = kinds.includes("download") || hasRiskyLine(assessment.findings);
  return { digest: kinds.includes("unread") ? null : digest, isRisky };
}

function examination(basis: Basis, given?: Judged): Examination {
  const { call, policy, surroundings, gathered, isWatched } = basis;
  const judged = given ?? assessNotingUnseen(call, policy, surroundings);
  const [{ assessment }, digest] = [judged, scriptsDigest(gathered)];
  return {
    assessment,
    gathered,
    evidence: surroundings.evidence,
    scriptsDigest: digest,
    scriptsRun: scriptsRunBy(judged, digest),
    isWatched,
    again: (more, other = policy) =>
      examination({ ...basis, policy: other, surroundings: { ...surroundings, ...more } }),
    forRecord() {
      if (assessment.readOnly && assessment.score < HOLD_SCORE && !gathered.file) return {};
      const read = gathered.file?.filter(([, answer]) => isText(answer)).slice(0, MOST_LISTED) ?? [];
      return {
        scripts: read.length > 0 ? read.map(([path]) => inertPath(path)!) : undefined,
        byEvidence: surroundings.evidence && byEvidence(basis, assessment),
      };
    },
  };
}

function answering(files: WrittenFiles): Evidence {
  return {
    ask: <T extends Topic>(topic: T, about: string) =>
      (topic === "file" ? files.get(about) : undefined) as Answer<T> | undefined,
  };
}

/** Each script that is found may name more, so it judges again until none is new. */
async function byOwnWrites(basis: Basis, first: Judged): Promise<Examination> {
  const { call, policy } = basis;
  const [files, sought]: [WrittenFiles, Set<string>] = [new Map(), new Set()];
  const surroundings = { ...basis.surroundings, evidence: answering(files) };
  let judged = first;
  for (let depth = 0; depth <= DEEPEST; depth++) {
    const paths = judged.unanswered.flatMap(([topic, path]) =>
      topic === "file" && !sought.has(path) ? path : [],
    );
    for (const path of paths) sought.add(path);
    const found = await readWritten(gateDb, call, paths);
    if (found.size === 0) break;
    for (const [path, answer] of found)
      files.set(path, depth < DEEPEST ? answer : { failed: `it is more than ${DEEPEST} scripts deep` });
    judged = assessNotingUnseen(call, policy, surroundings);
  }
  const known = files.size > 0 && { surroundings, gathered: { file: [...files] } };
  return examination({ ...basis, ...known }, judged);
}

export async function examine(
  call: AgentCall,
  sent: SentEvidence,
  policy: Policy,
  surroundings: Surroundings,
): Promise<Examination> {
  const { evidence: gathered, evidenceFailed: failure } = isLocalBackend(call.backend)
    ? sent
    : ({} as SentEvidence);
  const basis = { call, policy, surroundings, gathered: {}, isWatched: Boolean(gathered ?? failure) };
  const by = (evidence: Evidence): Surroundings => merged(surroundings, { evidence });
  if (gathered && !failure && Object.keys(gathered).length > 0)
    return examination({ ...basis, gathered, surroundings: by(replay(gathered)) });

  const byText = assessNotingUnseen(call, policy, surroundings);
  const { assessment, unanswered } = byText;
  // What runs a file is not known to be a read until that file has been seen.
  const isRead = assessment.readOnly && !unanswered.some(([topic]) => topic === "file");
  if (unanswered.length === 0 || isRead || assessment.blockedBy) return examination(basis, byText);
  if (!basis.isWatched) return byOwnWrites(basis, byText);
  return examination({ ...basis, surroundings: by(failure ? failing(failure) : replay({})) });
}
