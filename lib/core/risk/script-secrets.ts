// Which words of a command or a program are secrets, and which only carry a secret's label.
import { UNKNOWN } from "../shell/data";
import { findSecrets, inOrder, type Secret } from "../text/mask";
import { type Copy, copyFinder, LIKENESS, likenessOf, valuesOf } from "../text/secrets/copies";
import { CredentialLines, findCredentials } from "../text/secrets/credential-lines";
import { PATCH_HEADER } from "./commands/credential-use";
import { credentialsIn, credentialsInListing, inClusterSecrets } from "./file-secrets";
import { newBudget } from "./hidden-commands";
import type { Judgement, Range, RiskyAct } from "./judgement";
import { coverage, heldInVariables, withoutOperands } from "./secret-variables";

const SETTING =
  /(?:(?<!\w)|(?<=\\[nai]))([A-Z][A-Z\d_]{1,100})=(?:\\?["'])?(?![.[^{$(])((?:(?![/#][A-Z_]+=)[^\s"'`\\|;])+)/g;
const STRING_LINE = /(?<=["']|\\n)(?:machine |password |[\w.*-]{1,100}:(?:\d{1,5}|\*):)[^"'\\\n]{1,500}/g;
const PASSWORD_WORD = /(?<=[/|#]password )(?![.[])[^\s"'/|#]+/g;
const QUOTED_WORD = /(?<=["'])[\w!@#%^&*+=-]{8,200}(?=\\?["'](?!:))/g;
const LONG_WORD = /[\w+/=.-]{16,}/g;

/** Their words say what is done or fetched, which the record must keep even of a step that is released. */
const SAYS_WHAT =
  /^(?:np[mx]|pnpm|yarn|pip[x3]?|uvx?|apt(?:-get)?|brew|gem|cargo|go|git|docker|kubectl|systemctl|make) /;
/** Past this point their words go to a script or a container's program. */
const HANDS_ON = /(?: -- [^;&|\n]*|\bdocker (?:run|exec) (?:[^;&|\n]* )?(?<!-\S* )[^\s;&|-][^\s;&|]* ["']?)$/;
const ONLY_SPELLS = /^(?:echo|printf|export) /;

function inParts(text: string, { parts }: Judgement, fits: (part: string) => boolean): Int32Array {
  return coverage(
    text.length,
    parts.flatMap((part) => (part.range && fits(part.text) ? [part.range] : [])),
  );
}

/** For an edit whose outcome is not known, such as sed's or a program's: what reads like a line of the file. */
function settingsInEdits(text: string, edited: Int32Array): Secret[] {
  const lines = new CredentialLines(true);
  for (const { 0: all, 1: name = "", 2: value = "", index } of text.matchAll(SETTING)) {
    if (edited[index]) lines.value(name, value.replace(/[/#]g?$/, ""), index + all.length - value.length);
  }
  for (const { 0: line, index } of text.matchAll(STRING_LINE)) if (edited[index]) lines.read(line, index);
  for (const { 0: word, index } of text.matchAll(PASSWORD_WORD))
    if (edited[index]) lines.value("password", word, index);
  for (const { 0: word, index } of text.matchAll(QUOTED_WORD)) {
    if (edited[index] && !word.includes("=") && likenessOf(word) >= LIKENESS.name)
      lines.value("", word, index);
  }
  return lines.found;
}

export function randomWords(text: string): Secret[] {
  return [...text.matchAll(LONG_WORD)].flatMap(({ 0: word, index }) => {
    // Either side of a substitution such as `s/old/new/`.
    const pieces = word.startsWith("s/") ? word.matchAll(/[^/]{16,}/g) : [{ 0: word, index: 0 }];
    return [...pieces].flatMap(({ 0: piece, index: at }) =>
      findCredentials(piece, true)
        .filter(({ start, end }) => likenessOf(piece.slice(start, end)) >= LIKENESS.id)
        .map(({ start, end }) => ({ start: index + at + start, end: index + at + end })),
    );
  });
}

/** What a script puts into files of credentials: where that stands in its text, and the values themselves. */
function writtenSecrets(text: string, judgement: Judgement): { secrets: Secret[]; values: string[] } {
  const { edits, written } = judgement.credentials;
  if (edits.length + written.length === 0) return { secrets: [], values: [] };
  const budget = newBudget();
  const values = written
    .flatMap((file) => valuesOf(file.text, credentialsIn(file.path, file.text, budget)))
    .flatMap((value) => value.split(UNKNOWN))
    .filter((value) => /[\p{L}\p{N}]/u.test(value));
  const sources = coverage(text.length, [
    ...edits,
    ...written.flatMap(({ range }) => (range ? [range] : [])),
  ]);
  const spelled = copyFinder(values)(text).filter(({ start }) => sources[start]);
  const edited = coverage(text.length, edits);
  const elsewhere = inParts(text, judgement, (part) => !ONLY_SPELLS.test(part));
  const random = randomWords(text).filter(({ start }) => edited[start] || !elsewhere[start]);
  const guessed = [...settingsInEdits(text, edited), ...random];
  // A guess at the same place would cut a known value short, or run on past it.
  const known = coverage(
    text.length,
    spelled.map(({ start, end }) => [start, end]),
  );
  return { secrets: [...spelled, ...guessed.filter(({ start }) => !known[start])], values };
}

/** `script` is a recipe or any other file that is run, and that is neither shell nor a program. */
export type ScriptDialect = "shell" | "code" | "script";

export interface Candidates {
  /** Known by their format. */
  certain: Secret[];
  /** Known by a label, a file or a variable, or copies of any of these. */
  likely: Secret[];
  /** Every value that was recognised, masked here or not. */
  values: string[];
}

/** Those of the values that one of the texts holds. */
export function among(values: string[], texts: Iterable<string>): Set<string> {
  return new Set(copyFinder(values)([...texts].join("\n")).map(({ value }) => value));
}

/** Tells whether one of these steps is given a secret: where it stands, or through a variable, a pipe or a file. */
function givenTo(acts: RiskyAct[], text: string, values: string[]): (secret: Secret) => boolean {
  const covered = coverage(text.length, rangesOf(acts, text));
  const steps = new Set(acts.flatMap(({ step }) => step ?? []));
  const words = new Set(
    [...steps].flatMap(({ args, frame }) => (frame.stdin ? [...args, frame.stdin] : args)),
  );
  const given = among(
    values,
    [...words].map(({ value }) => value),
  );
  return ({ start, end }) => covered[start] !== 0 || given.has(text.slice(start, end));
}

function rangesOf(acts: RiskyAct[], text: string): Range[] {
  return acts.map(({ range }) => range ?? [0, text.length]);
}

/**
 * The values that no risky step can be acting on: they look like nothing but a password, and are not what one
 * of them is aimed at. A key that reads like an id counts when all such steps are requests, and it is in no address.
 */
function onlyCredentials(values: string[], acts: RiskyAct[]): Set<string> {
  const steps = [...new Set(acts.map(({ step }) => step))];
  const areRequests = steps.every((step) => step && /^(?:curl|wget)$/.test(step.program));
  const addresses = steps.flatMap((step) => step?.args ?? []).filter(({ value }) => value.includes("://"));
  // A step with no wording may be aimed at any word that no option claims.
  const unworded = new Set(acts.flatMap(({ step, said }) => (step && !step.launches && !said ? [step] : [])));
  const operands = [...unworded].flatMap(({ args }) =>
    args.filter(({ value }, at) => !/^-|=/.test(value) && !/^-[^=]*$/.test(args[at - 1]?.value ?? "")),
  );
  const named = among(values, [...acts.map(({ said }) => said), ...operands.map(({ value }) => value)]);
  const addressed = among(
    values,
    addresses.map(({ value }) => value),
  );
  const least = (value: string): number =>
    areRequests && !addressed.has(value) ? LIKENESS.id : LIKENESS.password;
  return new Set(values.filter((value) => likenessOf(value) >= least(value) && !named.has(value)));
}

/**
 * What may be masked in a script. What a risky step could be acting on is left out, or a label would hide it.
 * `known` are secrets that were recognised elsewhere in the call.
 */
export function candidatesIn(
  text: string,
  dialect: ScriptDialect,
  judgement: Judgement,
  known: string[] = [],
): Candidates {
  const isShell = dialect !== "code";
  const found = findSecrets(text, dialect);
  const written = writtenSecrets(text, judgement);
  const byUse = [
    ...written.secrets,
    ...(PATCH_HEADER.test(text) ? credentialsInListing(text) : []),
    ...inClusterSecrets(text),
    // A program's variables are not followed into its risky calls, so there a second name could hide a target.
    ...(isShell || judgement.riskyActs.length === 0 ? heldInVariables(text, isShell) : []),
  ];
  if (found.length + byUse.length + written.values.length + known.length === 0)
    return { certain: [], likely: [], values: [] };
  const spelled = valuesOf(text, [...found, ...byUse]);
  const unescaped = isShell ? spelled.map((value) => value.replace(/\\(\W)/g, "$1")) : [];
  const values = [...new Set([...spelled, ...unescaped, ...written.values, ...known])];

  const { riskyActs: acts } = judgement;
  const passwords = onlyCredentials(values, acts);
  const isPassword = ({ start, end }: Secret): boolean => passwords.has(text.slice(start, end));
  // A program's variables are not followed into each risky call, and its names are words too.
  const least = isShell ? LIKENESS.word : acts.length > 0 ? LIKENESS.id : LIKENESS.name;
  const copies = copyFinder(values.filter((value) => likenessOf(value) >= least))(text);
  const saysWhat = inParts(text, judgement, (part) => SAYS_WHAT.test(part));
  const isPlain = ({ start, value }: Copy): boolean =>
    saysWhat[start] !== 0 &&
    likenessOf(value) < LIKENESS.id &&
    !HANDS_ON.test(text.slice(Math.max(0, start - 200), start));
  const isGiven = givenTo(acts, text, values);
  // `sudo tee .env` acts on nothing that it passes on.
  const isActedOn = givenTo(
    acts.filter(({ step }) => !step?.launches),
    text,
    values,
  );

  const labelled = coverage(
    text.length,
    found.map(({ start, end }) => [start, end]),
  );
  const unlabelled = [
    ...byUse.filter((secret) => isPassword(secret) || !isActedOn(secret)),
    ...copies.filter((secret) => isPassword(secret) || !(isGiven(secret) || isPlain(secret))),
  ].filter(({ start, end }) => !labelled[start] || !labelled[end - 1]);
  const all = [...found.filter(({ certain }) => !certain), ...unlabelled];
  const distinct = [...new Map(all.map((secret) => [`${secret.start} ${secret.end}`, secret])).values()];
  const others = distinct.filter((secret) => !isPassword(secret));
  return {
    certain: found.filter(({ certain }) => certain),
    likely: inOrder([
      ...distinct.filter(isPassword),
      ...withoutOperands(others, text, rangesOf(acts, text), isShell),
    ]),
    values,
  };
}

/** The values that a headline or a reason must not repeat. One that reads as the name of what is acted on may be. */
export function unquotable(
  values: string[],
  { riskyActs, changedPaths, contacts, programs, hits }: Judgement,
): string[] {
  const hosts = contacts.map(({ host }) => host);
  const named = among(values, [...riskyActs.map(({ said }) => said), ...changedPaths, ...hosts, ...programs]);
  // Or a password could be chosen to blot a word out of a warning.
  const worded = among(
    values,
    hits.map(({ plainReason, reason }) => plainReason ?? reason),
  );
  const least = (value: string): number =>
    named.has(value) ? LIKENESS.id : worded.has(value) ? LIKENESS.name : LIKENESS.word;
  return values.filter((value) => likenessOf(value) >= least(value));
}

/** The secrets that a program spells out. */
export function secretValuesIn(code: string): string[] {
  return valuesOf(code, findSecrets(code, "code"));
}
