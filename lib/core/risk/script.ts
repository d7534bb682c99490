import { shellShape } from "../shell";
import { applyEdits, type Edit } from "../text/edits";
import { inOrder, maskEdits, type Secret } from "../text/mask";
import { judgeAfter, judgeCode } from "./code";
import { judgeShell } from "./commands";
import { type Hit, type Judgement, type Place, UNFINISHED_RULE } from "./judgement";
import { MaskTrials } from "./mask-trials";
import { NotingEvidence, ScriptFiles } from "./script-files";
import { candidatesIn, secretValuesIn, unquotable } from "./script-secrets";
import type { Interpreter } from "./types";

export type Language = "shell" | "python" | "javascript";

/** A command or a program, judged as written and described without its secrets. */
export interface Script {
  text: string;
  language: Language;
  judgement: Judgement;
  /** What hides its secrets. */
  masks: Edit[];
  /** The values of its secrets, which nothing said about it may repeat. */
  secrets: string[];
  /** The files that it runs, if any were read. */
  files?: ScriptFiles;
}

const UNCHECKED_MASKS: Hit = {
  rule: UNFINISHED_RULE,
  reason: "Its secrets are masked, but it is too large to check that the masks hide nothing else.",
  score: 7,
};
const CANNOT_BE_SHOWN: Hit = {
  rule: "cannot_be_shown",
  reason: "Masking its secrets would hide part of its structure, so nobody can approve it. Split it up.",
  score: 10,
  floor: true,
};

/** A reason can quote a secret away from the name that gave it away. The masked text's own reasons cannot. */
function retell(real: Judgement, masked: Judgement): Judgement {
  return {
    ...real,
    headline: masked.headline,
    hits: real.hits.map((hit, index) => {
      const twin = masked.hits[index];
      return { ...hit, reason: twin?.rule === hit.rule ? twin.reason : (hit.plainReason ?? hit.reason) };
    }),
    changedPaths: masked.changedPaths,
    programs: masked.programs,
    unfamiliar: masked.unfamiliar,
    effects: masked.effects,
  };
}

/** With no masked twin to borrow words from, nothing that came from the text is quoted. */
function retellUnchecked(real: Judgement, warning: Hit): Judgement {
  const hits = real.hits.map((hit) => ({ ...hit, reason: hit.plainReason ?? hit.reason }));
  return {
    ...real,
    headline: "Run something that is too large to check in full",
    hits: [...hits, warning],
    readOnly: false,
    changedPaths: [],
    programs: [],
    unfamiliar: [],
    effects: [],
  };
}

/**
 * Judges a script and chooses its masks. A mask stays only if the masked text parses and is judged as the real
 * one is, so a command, a path or a host cannot be hidden by dressing it as a secret. When there is too much to
 * check, the rest are masked all the same and the script is held. The files that it runs get the same trials, but
 * those never change its verdict.
 */
export function judgeScript(
  text: string,
  language: Language,
  given: Place,
  interpreter?: Interpreter,
): Script {
  const isShell = language === "shell";
  const evidence = given.evidence && new NotingEvidence(given.evidence);
  const place = evidence ? { ...given, evidence } : given;
  const judge = interpreter
    ? judgeAfter(interpreter, place)
    : (source: string): Judgement =>
        isShell ? judgeShell(source, place) : judgeCode(source, language, place);
  const real = judge(text);
  const candidates = candidatesIn(text, isShell ? "shell" : "code", real);
  // A reason can quote a variable that an earlier script set.
  const values = [...candidates.values, ...(interpreter?.earlier.flatMap(secretValuesIn) ?? [])];
  const readsFiles = evidence && (evidence.files.size > 0 || real.hits.some(({ range }) => range?.[2]));
  if (values.length === 0 && !readsFiles) return { text, language, judgement: real, masks: [], secrets: [] };

  const hide = (secrets: Secret[]): string => applyEdits(text, maskEdits(secrets));
  let shape: string | undefined;
  const keepsShape = (secrets: Secret[]): boolean =>
    !isShell || shellShape(hide(secrets)) === (shape ??= shellShape(text));
  const maskable = { length: text.length, keepsShape, judge: (secrets: Secret[]) => judge(hide(secrets)) };
  const trials = new MaskTrials(maskable, real, candidates);
  const command = { values, told: trials.masked, judgeAgain: () => maskable.judge(trials.kept) };
  const files = readsFiles ? new ScriptFiles(evidence, real, command) : undefined;

  const hidden = inOrder([...trials.kept, ...trials.unchecked]);
  const all = [...values, ...(files?.values ?? [])];
  const secrets = all.length > 0 ? unquotable(all, real) : [];
  const script = { text, language, masks: maskEdits(hidden), secrets, files };
  if (trials.unchecked.length === 0)
    return { ...script, judgement: retell(real, files?.told() ?? trials.masked) };
  const warning = trials.bentShape && !keepsShape(hidden) ? CANNOT_BE_SHOWN : UNCHECKED_MASKS;
  return { ...script, judgement: retellUnchecked(real, warning) };
}
