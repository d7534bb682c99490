import { shellShape } from "../shell";
import { applyEdits, type Edit } from "../text/edits";
import { findSecrets, MASK, maskEdits, type Secret } from "../text/mask";
import { judgeCode } from "./code";
import { judgeShell } from "./commands";
import type { Judgement, Place } from "./judgement";
import { withoutOperands } from "./secret-variables";

export type Language = "shell" | "python" | "javascript";

/** A command or a program, judged as written and described without its secrets. */
export interface Script {
  text: string;
  language: Language;
  judgement: Judgement;
  /** What hides its secrets. */
  masks: Edit[];
}

/** Each trial reads the whole text again, so a long text gets fewer, and always one. */
const MAX_TRIALS = 24;
const TRIAL_CHARACTERS = 256 * 1024;
const MAX_SCRUBBED = 32;

/** What an approver must be able to learn from the masked text as well as from the real one. */
function effectOf({ hits, parts, contacts, changedPaths, programs }: Judgement): string {
  return JSON.stringify([
    hits.map(({ rule, score }) => [rule, score]),
    parts.length,
    contacts.map(({ host }) => host),
    // A download's file name can end in its address's query.
    changedPaths.map((path) => path.split("?", 1)),
    programs,
  ]);
}

/** A token of a known format is masked even in a path or a subdomain, but a domain can be spelled like one. */
function domainsOf({ contacts }: Judgement): string {
  return contacts.map(({ host }) => host.split(".").slice(-2).join(".")).join(" ");
}

/** Adds to `kept` those of the candidates that can be masked harmlessly, halving a group that cannot. */
function keepHarmless(
  kept: Secret[],
  candidates: Secret[],
  trials: number,
  isHarmless: (secrets: Secret[]) => boolean,
): Secret[] {
  const groups = candidates.length > 0 ? [candidates] : [];
  let result = kept;
  for (const [trial, group] of groups.entries()) {
    if (trial === trials) break;
    const together = [...result, ...group].sort((a, b) => a.start - b.start);
    if (isHarmless(together)) result = together;
    else if (group.length > 1) groups.push(group.slice(0, group.length >> 1), group.slice(group.length >> 1));
  }
  return result;
}

/** A reason can quote a secret away from the name that gave it away. The masked text's own reasons cannot. */
function retell(real: Judgement, masked: Judgement, secrets: string[]): Judgement {
  const scrub = (text: string): string =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  return {
    ...real,
    headline: masked.headline,
    hits: real.hits.map((hit, index) => {
      const twin = masked.hits[index];
      return { ...hit, reason: twin?.rule === hit.rule ? twin.reason : scrub(hit.reason) };
    }),
    changedPaths: masked.changedPaths,
    programs: masked.programs,
  };
}

/**
 * Judges a script and chooses its masks. A mask stays only if the masked text parses and is judged as the real
 * one is, so a command, a path or a host cannot be hidden by dressing it as a secret.
 */
export function judgeScript(text: string, language: Language, place: Place): Script {
  const isShell = language === "shell";
  const judge = (source: string): Judgement =>
    isShell ? judgeShell(source, place) : judgeCode(source, language, place);
  const judgement = judge(text);
  const found = findSecrets(text, isShell ? "shell" : "code");
  if (found.length === 0) return { text, language, judgement, masks: [] };

  const hide = (secrets: Secret[]): string => applyEdits(text, maskEdits(secrets));
  const shape = isShell ? shellShape(text) : "";
  let masked = judgement;
  /** A test that masks leave the parse and this view of the judgement as they are now. */
  const keeping = (view: (judged: Judgement) => string) => {
    const before = view(masked);
    return (secrets: Secret[]): boolean => {
      const hidden = hide(secrets);
      const trial = !isShell || shellShape(hidden) === shape ? judge(hidden) : undefined;
      if (!trial || view(trial) !== before) return false;
      masked = trial;
      return true;
    };
  };

  const trials = Math.min(MAX_TRIALS, Math.ceil(TRIAL_CHARACTERS / text.length));
  const known = found.filter(({ certain }) => certain);
  const likely = withoutOperands(
    found.filter(({ certain }) => !certain),
    text,
    judgement.hits,
    isShell,
  );
  const keptKnown = keepHarmless([], known, trials, keeping(domainsOf));
  const kept = keepHarmless(keptKnown, likely, trials, keeping(effectOf));

  const values = kept.slice(0, MAX_SCRUBBED).map(({ start, end }) => text.slice(start, end));
  return { text, language, judgement: retell(judgement, masked, values), masks: maskEdits(kept) };
}
