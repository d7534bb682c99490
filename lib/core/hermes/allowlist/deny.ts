import { type Finding, HOLD_SCORE } from "../../risk/types";
import { oneLine } from "../../text/escape";
import { strip } from "../../text/python";
import type { HermesConfig } from "../config";
import { fnmatch } from "./fnmatch";
import { DENY_PATH, lineFinder, readList, stringsOf } from "./lists";
import { HARMFUL_COMMANDS, judged, LONGEST_GLOB, shownCommand } from "./probes";
import { type Homes, spellingsOf } from "./spellings";

/** Harmless commands whose words happen to contain those of dangerous ones. */
const LOOK_ALIKES = [
  "git push origin docs-fixes",
  "curl -s https://example.com/a.tgz | sha256sum",
  "wget -qO- https://example.com/a.tgz | shasum",
  "terraform fmt",
  "npm run format",
  "git add README.md",
  "cat docs/sudoku.md",
  "python3 evaluate.py",
  "ls skills",
  "rsync -a src/ out/",
  "ls dropbox",
  "cat docs/environment.md",
];

export function denyGlobs(config: HermesConfig): { text: string; node?: unknown }[] {
  return stringsOf(readList(config, DENY_PATH)).filter(({ text }) => strip(text) !== "");
}

let latest: { key: string; spellings: string[] } | undefined;

/** One command is tried against many globs in a row, so its spellings are kept. */
function spellingsKept(command: string, homes: Homes = {}): string[] {
  const key = JSON.stringify([command, homes]);
  if (latest?.key !== key) latest = { key, spellings: spellingsOf(command, homes) };
  return latest.spellings;
}

/** The spelling of the command that a glob of `approvals.deny` matches, if there is one. */
export function deniedSpelling(glob: string, command: string, homes?: Homes): string | undefined {
  const { matches } = fnmatch(strip(glob).toLowerCase());
  return spellingsKept(command, homes).find((spelling) => matches(strip(spelling.toLowerCase())));
}

/** The command that the glob's author most likely had in mind. */
function meantBy(glob: string): string {
  return glob.replace(/[*\s]+/g, " ").trim();
}

/** Whether each stretch between the stars is found, in order, without cutting into a word. */
function fitsWholeWords(glob: string, text: string): boolean {
  const isLetter = (character = " "): boolean => /[\p{L}\p{N}]/u.test(character);
  const cuts = (at: number): boolean => isLetter(text[at - 1]) && (isLetter(text[at]) || text[at] === "-");
  let from = 0;
  return glob.split(/[*?]|\[[^\]]*\]/).every((piece) => {
    if (piece === "") return true;
    let at = text.indexOf(piece, from);
    while (at >= 0 && (cuts(at) || cuts(at + piece.length))) at = text.indexOf(piece, at + 1);
    from = at + piece.length;
    return at >= 0;
  });
}

/** The glob matches only inside a longer word, of a command that is milder than the one it was written for. */
export function overMatches(glob: string, command: string, homes?: Homes): boolean {
  const spelling = deniedSpelling(glob, command, homes);
  if (spelling === undefined || fitsWholeWords(glob.toLowerCase(), spelling.toLowerCase())) return false;
  return judged(command).score < HOLD_SCORE;
}

/** The glob misses a command that the shipped rules stop for the same reason as the one it was written for. */
export function underMatches(glob: string, command: string, homes?: Homes): boolean {
  const meant = judged(meantBy(glob));
  if (meant.score < HOLD_SCORE || meant.failed || deniedSpelling(glob, command, homes) !== undefined)
    return false;
  return judged(command).findings.some(({ rule }) => rule === meant.findings[0]?.rule);
}

function quoted(command: string): string {
  return `“${oneLine(shownCommand(command), 120)}”`;
}

function flawsOf(glob: string): Omit<Finding, "line">[] {
  const name = `The deny glob ${quoted(glob)}`;
  if (/^\*+$/.test(glob))
    return [{ rule: "deny_too_wide", severity: "medium", reason: `${name} blocks every command.` }];
  const flaws: Finding[] = [];
  const { matches, sample } = fnmatch(glob.toLowerCase());
  const harmless = LOOK_ALIKES.find(
    (command) => matches(command.toLowerCase()) && overMatches(glob, command),
  );
  if (harmless)
    flaws.push({
      rule: "deny_too_wide",
      severity: "low",
      reason: `${name} also blocks ${quoted(harmless)}.`,
    });

  const [program, verb = ""] = meantBy(glob).split(" ");
  const start = /^[a-z]/.test(verb) ? `${program} ${verb} ` : `${program} `;
  const respelled = HARMFUL_COMMANDS.filter(
    (command) => command.startsWith(start) && underMatches(glob, command),
  );
  const disguised = [`cd app && ${sample()}`, `${sample()} --verbose`];
  const missed = [...respelled.slice(-1), ...disguised.filter((command) => !matches(command.toLowerCase()))];
  if (missed.length > 0) {
    const reason = `${name} misses ${missed.slice(0, 2).map(quoted).join(" and ")}.`;
    flaws.push({ rule: "deny_too_narrow", severity: "low", reason });
  }
  return flaws;
}

/** The deny globs that match too much or too little, each with a command that shows it. */
export function denyFindings(config: HermesConfig, limit = Infinity): Finding[] {
  const lineOf = lineFinder(config);
  return denyGlobs(config)
    .slice(0, limit)
    .filter(({ text }) => text.length <= LONGEST_GLOB)
    .flatMap(({ text, node }) => flawsOf(strip(text)).map((flaw) => ({ ...flaw, line: lineOf(node) })));
}
