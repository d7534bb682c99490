import { entryFor, type Policy } from "../policy";
import { oneLine } from "../text/escape";
import { plainLine } from "../text/inert";
import { maskText } from "../text/mask";
import { countOf, wordSet } from "../text/words";
import { show, type Shown } from "./display";
import { toFindings, worstFirst } from "./findings";
import { boundaryHits, denyHits } from "./forbidden";
import { type Place, UNFINISHED_RULE } from "./judgement";
import { filledIn, inspectionHits, POLICY_ERROR_RULE, policyHit } from "./policy-entry";
import { probeHits } from "./probe";
import { quarantineHits } from "./quarantine";
import { showRecord } from "./record";
import { subjectsOf } from "./subjects";
import { judgeTool } from "./tools";
import { CLAIM_ARGUMENTS } from "./tools/business/headlines";
import { changeHeadline, changeNote } from "./tools/business/record-headlines";
import { type ToolJudgement, UNKNOWN_TOOL_RULE } from "./tools/judgement";
import { type Assessment, type Call, HOLD_SCORE, type Surroundings, type ToolArgs } from "./types";

const MAX_HEADLINE = 160;

function claimIn(maskedArgs: ToolArgs): string | undefined {
  const claim = CLAIM_ARGUMENTS.map((name) => maskedArgs[name]).find(
    (value) => typeof value === "string" && value.trim(),
  );
  return typeof claim === "string" ? oneLine(claim, 1000) : undefined;
}

function furtherSteps({ script }: ToolJudgement): string {
  const count = (script?.judgement.riskySteps ?? 0) - 1;
  return count > 0 ? `, plus ${countOf(count, "more risky step")}` : "";
}

const PROGRAMS_LISTED = 10;

/** A secret pasted in a command's place is no program's name. */
function unfamiliarIn({ script }: ToolJudgement, hide: (text: string) => string): string[] | undefined {
  const names = script?.judgement.unfamiliar
    .slice(0, PROGRAMS_LISTED)
    .filter((name) => maskText(hide(name)) === name);
  return names?.length ? names : undefined;
}

const PRINTS_SECRETS = wordSet(
  "read_credentials read_everything reveal_secret instance_credentials change_secrets",
);

/** A model knows no more than the rules of what could not be looked at. */
const LACKS_EVIDENCE = wordSet("unread_script loss_unseen");

function handlesSecrets({ maskCopies, namesCredentials }: Shown, { script, hits }: ToolJudgement): boolean {
  if (maskCopies || namesCredentials || script?.judgement.credentials.mayPrint()) return true;
  if (script?.files?.values.length) return true;
  return hits.some(({ rule }) => PRINTS_SECRETS.has(rule));
}

function byShippedRules(call: Call, policy: Policy, surroundings: Surroundings): [ToolJudgement, Place] {
  const { tool, args, cwd, home, agentHome, backend, interpreter } = call;
  const place = {
    cwd,
    home,
    agentHome,
    companionFolder: call.companionFolder,
    backend,
    dataFolder: surroundings.dataFolder,
    trustedHosts: policy.trustedHosts,
    holdsRecursiveDeletes: policy.holdsRecursiveDeletes,
    programs: policy.programs,
    evidence: surroundings.evidence,
    noSnapshot: surroundings.noSnapshot,
  };
  return [judgeTool({ tool, args, place, interpreter, page: surroundings.page }), place];
}

function assessOrThrow(
  call: Call,
  policy: Policy,
  surroundings: Surroundings,
  [shipped, place] = byShippedRules(call, policy, surroundings),
): Assessment {
  const { tool, args } = call;
  const shown = show(args, shipped.masking);

  const entry = entryFor(policy, tool);
  const { inspected } = surroundings;
  const before = inspected && "record" in inspected ? inspected.record : undefined;
  const own = entry && policyHit(entry, { args, before });
  const unread = inspectionHits(surroundings);
  const failed =
    unread.length > 0 ||
    shipped.malformed === true ||
    own?.rule === POLICY_ERROR_RULE ||
    shipped.hits.some(({ rule }) => rule === UNFINISHED_RULE);
  // A fixed score of 0 is how a policy says that one of its tools only reads.
  const readOnly = own
    ? own.score < HOLD_SCORE && (shipped.readOnly || (entry.score === 0 && !shipped.builtIn))
    : shipped.readOnly;

  const hits = worstFirst([
    ...probeHits(call),
    ...boundaryHits(tool, shipped, policy),
    ...quarantineHits({ tool, args, place }, shipped, policy.quarantinedSkills),
    ...unread,
    ...(own ? [own] : []),
    ...shipped.hits.filter(({ rule }) => !own || rule !== UNKNOWN_TOOL_RULE),
    ...denyHits(shipped, policy),
  ]);
  const findings = toFindings(hits, shown, shipped.script?.files);
  const hide = (text: string): string => shown.maskCopies?.(text) ?? text;
  const isBlocked = hits[0]?.floor === true;
  const highest = hits.reduce((most, { score }) => Math.max(most, score), shipped.baseScore);

  const { maskedArgs } = shown;
  const record = before === undefined ? undefined : showRecord(call, maskedArgs, before, entry);
  const changes = readOnly ? [] : (record?.changes ?? []);
  const lead =
    filledIn(entry?.title, { args: maskedArgs, before: record?.masked }) ??
    changeHeadline(tool, maskedArgs, changes) ??
    shipped.headline(maskedArgs);
  const further = changeNote(lead, changes) + furtherSteps(shipped);

  const score = own && !failed && !isBlocked ? own.score : highest;
  const needsSnapshot = !own && score < HOLD_SCORE && hits.some((hit) => hit.needsSnapshot);

  return {
    score,
    needsSnapshot: needsSnapshot || undefined,
    notToKeep: needsSnapshot ? shipped.script?.judgement.vastPaths : undefined,
    findings,
    blockedBy: isBlocked ? findings[0] : undefined,
    failed,
    readOnly,
    headline: plainLine(hide(lead), MAX_HEADLINE - further.length) + further,
    display: shown.display,
    maskedArgs,
    hidesText: shown.hidesText,
    handlesSecrets: !readOnly && handlesSecrets(shown, shipped),
    maskCopies: shown.maskCopies,
    subjects: subjectsOf(call, shipped, entry, maskedArgs).map((subject) => maskText(hide(subject))),
    reviewable:
      shipped.reviewable === true &&
      !own &&
      !isBlocked &&
      !hits.some(({ rule, selfChange }) => selfChange || LACKS_EVIDENCE.has(rule)),
    unknownTool: hits.some(({ rule }) => rule === UNKNOWN_TOOL_RULE),
    unfamiliarPrograms: unfamiliarIn(shipped, hide),
    agentClaim: claimIn(shown.maskedArgs),
    fields: record?.fields?.map((field) => ({ ...field, before: field.before && hide(field.before) })),
    irreversible: hits.find(({ irreversible }) => irreversible)?.irreversible,
    leaves: shipped.script?.judgement.leaves,
    exports: shipped.script?.judgement.exports,
  };
}

/** What can still be shown of a call that could not be judged. A call that cannot be shown cannot be approved. */
function assessFailure(call: Call): Assessment {
  const unjudged = { score: 10, failed: true, readOnly: false, reviewable: false, unknownTool: false };
  const tool = plainLine(String(call.tool), MAX_HEADLINE);
  const about = { headline: `Use ${tool}, which could not be judged`, subjects: [`tool:${tool}`] };
  try {
    const { display, maskedArgs, hidesText } = show(call.args, {
      only: call.tool === "terminal" ? "command" : undefined,
    });
    const reason = "Something went wrong while judging this call, so a person decides.";
    const findings = [{ rule: "scoring_error", reason, severity: "high" as const }];
    return { ...unjudged, ...about, findings, display, maskedArgs, hidesText };
  } catch {
    const reason = "Its arguments could not be read or shown, so nobody can approve it.";
    const blockedBy = { rule: "bad_arguments", reason, severity: "critical" as const };
    return {
      ...unjudged,
      ...about,
      findings: [blockedBy],
      blockedBy,
      display: "",
      maskedArgs: {},
      hidesText: true,
    };
  }
}

/** Judges a call by the shipped rules and the policy. It runs nothing and never throws. */
export function assess(call: Call, policy: Policy, surroundings: Surroundings = {}): Assessment {
  try {
    return assessOrThrow(call, policy, surroundings);
  } catch {
    return assessFailure(call);
  }
}

/** Asks of the evidence all that `assess` does. A read that meets no rule and exports nothing is not put into words. */
export function assessUnlessPlainRead(
  call: Call,
  policy: Policy,
  surroundings: Surroundings,
): Assessment | undefined {
  try {
    const judged = byShippedRules(call, policy, surroundings);
    const [{ readOnly, hits, script }] = judged;
    if (readOnly && hits.length === 0 && !script?.judgement.exports) return undefined;
    return assessOrThrow(call, policy, surroundings, judged);
  } catch {
    return assessFailure(call);
  }
}
