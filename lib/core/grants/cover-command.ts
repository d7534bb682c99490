import type { Policy } from "../policy";
import { assess } from "../risk/assess";
import type { Hit, Place } from "../risk/judgement";
import { resolvePath } from "../risk/paths";
import { HOLD_SCORE, type Call } from "../risk/types";
import { climbs, hasGlob, plainCommands, spellCommand, type PlainCommand, type PlainWord } from "./commands";
import { changesTheShell, effectsOf, type TracedCommand } from "./effects";
import { bundledOptions, isInside, letsArchiveChoose, onlyContacts, pathOf, staysInside } from "./limits";
import { fitPattern, STAND_IN, type FreeWord, type Pattern } from "./pattern";

export interface ShellCall {
  text: string;
  /** Where the line starts. */
  start: Place;
  /** Where its parts run, after a leading `cd`. */
  place: Place;
  entersFolder: boolean;
  parts: PlainCommand[];
  /** Whether a part only reads, and would be released on its own. */
  isHarmless(part: PlainCommand): boolean;
}

interface CommandGrant {
  patterns: Pattern[];
  paths: string[];
  hosts: string[];
}

/** Only in `cd FOLDER && …` is it certain where the rest runs: after `;` it runs even if the cd fails. */
function leadingFolder([first, ...rest]: PlainCommand[]): PlainWord | undefined {
  const [name, folder, extra] = first?.words ?? [];
  if (!first || name?.value !== "cd" || !folder || extra) return undefined;
  const isBare = first.assignments.length + first.redirects.length === 0;
  const isChained = rest[0]?.link === "&&" && rest.every(({ link }) => link === "&&" || link === "|");
  const isPlain = !hasGlob(folder) && !climbs(folder) && !folder.value.startsWith("-");
  return isBare && isChained && isPlain ? folder : undefined;
}

export function readShellCall(call: Call, given: Place, policy: Policy): ShellCall | undefined {
  const { command: text, workdir, watch_patterns: _onlyWatched, ...options } = call.args;
  // A switch or a timeout is harmless; any other argument could be input or an environment.
  if (Object.values(options).some((value) => value && typeof value !== "number" && value !== true))
    return undefined;
  const commands = typeof text === "string" ? plainCommands(text) : undefined;
  if (typeof text !== "string" || !commands) return undefined;
  const start =
    typeof workdir === "string" && workdir ? { ...given, cwd: resolvePath(workdir, given) } : given;
  const folder = leadingFolder(commands);
  const place = folder ? { ...start, cwd: pathOf(folder, start) } : start;

  function isHarmless(part: PlainCommand): boolean {
    if (part.assignments.length > 0 || effectsOf(part.text, place).steps.some(changesTheShell)) return false;
    const command = part.link === "|" ? `cat input | ${part.text}` : part.text;
    const alone = assess({ ...call, cwd: place.cwd, args: { command } }, policy, place);
    return alone.readOnly && alone.score < HOLD_SCORE;
  }
  const parts = folder ? commands.slice(1) : commands;
  return { text, start, place, entersFolder: folder !== undefined, parts, isHarmless };
}

export const mustBeSpelledOut = ({ selfChange, rule }: Hit): boolean =>
  selfChange || /credential|secret/.test(rule);

/** A wildcard may choose arguments. It may not start another program, reach a secret or change the agent. */
function staysTrueTo(pattern: Pattern, effects: TracedCommand, place: Place): boolean {
  const meant = effectsOf(pattern.sample, place);
  return (
    meant.steps.length === effects.steps.length &&
    meant.steps.every(
      ({ program }, index) => program.includes(STAND_IN) || program === effects.steps[index]?.program,
    ) &&
    effects.hits.filter(mustBeSpelledOut).every(({ rule }) => meant.hits.some((hit) => hit.rule === rule))
  );
}

/** Whether the options that the last `*` took are seen to make it change a file, as `--output` does to `git log`. */
function optionsAddChanges(
  pattern: Pattern,
  part: PlainCommand,
  effects: TracedCommand,
  place: Place,
): boolean {
  const words = part.words.filter(
    ({ value }, index) => index < pattern.words.length || !value.startsWith("-"),
  );
  if (words.length === part.words.length) return false;
  const without = effectsOf(spellCommand({ ...part, words }), place).changedPaths;
  return effects.changedPaths.some((path) => !without.includes(path));
}

function keepsLimits(
  { paths, hosts }: CommandGrant,
  free: FreeWord[],
  effects: TracedCommand,
  place: Place,
): boolean {
  if (paths.length + hosts.length === 0) return true;
  // What an option does cannot be read off it, so under a limit each must be in the pattern.
  const bundles = effects.steps.map(bundledOptions);
  if (free.some(({ value, mayBeOption }) => mayBeOption || bundles.includes(value))) return false;
  if (paths.length > 0) {
    const touched = effects.changedPaths.length > 0 ? effects.changedPaths : [resolvePath(".", place)];
    if (effects.steps.some((step) => step.frame.remote || letsArchiveChoose(step))) return false;
    if (!touched.every((path) => isInside(paths, path))) return false;
    if (!free.every((word) => staysInside(paths, word, place))) return false;
  }
  // An option's value can be a proxy or a file of addresses, and a file: address names no host to hold it to.
  return hosts.length === 0 || free.every(({ value }) => !/^(?:-|file:)/i.test(value));
}

/** What the part does, if a pattern covers it. Piped input is never covered: it can be a program or a query. */
function grantedEffects(grant: CommandGrant, part: PlainCommand, place: Place): TracedCommand | undefined {
  if (part.link === "|") return undefined;
  for (const pattern of grant.patterns) {
    const free = fitPattern(pattern, part);
    if (!free) continue;
    const effects = effectsOf(part.text, place);
    if (optionsAddChanges(pattern, part, effects, place)) continue;
    if (staysTrueTo(pattern, effects, place) && keepsLimits(grant, free, effects, place)) return effects;
  }
  return undefined;
}

/** At least one part fits a pattern, every other part only reads, and together they raise nothing new. */
export function coversCommand(grant: CommandGrant, shell: ShellCall): boolean {
  const { parts, place } = shell;
  if (shell.entersFolder && !isInside(grant.paths, place.cwd)) return false;
  const effects = parts.map((part) => grantedEffects(grant, part, place));
  const granted = effects.filter((each) => each !== undefined);
  if (granted.length === 0 || !parts.every((part, index) => effects[index] ?? shell.isHarmless(part)))
    return false;

  const whole = effectsOf(shell.text, shell.start);
  const expected = new Set(granted.flatMap(({ hits }) => hits.map(({ rule }) => rule)));
  if (whole.hits.some(({ rule, floor }) => floor || !expected.has(rule))) return false;
  if (grant.hosts.length === 0) return true;
  return granted.some(({ contacts }) => contacts.length > 0) && onlyContacts(grant.hosts, whole.contacts);
}
