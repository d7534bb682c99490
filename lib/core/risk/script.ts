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

/** Each trial reads the whole text again, so a fixed number of them keeps the time linear. */
const MAX_TRIALS = 24;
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

/** Adds to `kept` those of the candidates that can be masked harmlessly, halving a group that cannot. */
function keepHarmless(
  kept: Secret[],
  candidates: Secret[],
  isHarmless: (secrets: Secret[]) => boolean,
): Secret[] {
  const groups = candidates.length > 0 ? [candidates] : [];
  let result = kept;
  for (const [trial, group] of groups.entries()) {
    if (trial === MAX_TRIALS) break;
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
  const parsesAlike = (secrets: Secret[]): boolean => !isShell || shellShape(hide(secrets)) === shape;

  const certain = keepHarmless(
    [],
    found.filter((secret) => secret.certain),
    parsesAlike,
  );
  let masked = certain.length > 0 ? judge(hide(certain)) : judgement;
  const effect = effectOf(masked);
  const likely = found.filter((secret) => !secret.certain);
  const kept = keepHarmless(
    certain,
    isShell ? withoutOperands(likely, text, judgement.hits) : likely,
    (secrets) => {
      const trial = parsesAlike(secrets) ? judge(hide(secrets)) : undefined;
      if (!trial || effectOf(trial) !== effect) return false;
      masked = trial;
      return true;
    },
  );

  const values = kept.slice(0, MAX_SCRUBBED).map(({ start, end }) => text.slice(start, end));
  return { text, language, judgement: retell(judgement, masked, values), masks: maskEdits(kept) };
}
