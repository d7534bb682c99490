import { posix } from "node:path";
import { groupBy } from "../group";
import { isGlob } from "../policy/glob";
import { isRefusal } from "../refusal";
import { hasGlob, spellCommand, type PlainCommand, type PlainWord } from "./commands";
import { compileCoverage, toolReach, type CallToCover } from "./cover";
import { effectsOf } from "./effects";
import { checkPattern, fitPattern, readPattern, readPatterns } from "./pattern";
import { SHELL_TOOL, type Coverage } from "./scope";
import { holdsSecret } from "./secrets";

export interface Fitted<T> {
  coverage: Coverage;
  calls: T[];
}

/** The caller's `map`, since fitting thousands of calls takes seconds and a server must answer meanwhile. */
export type MapInTurns = <T, R>(items: readonly T[], work: (item: T) => R | Promise<R>) => Promise<R[]>;

/** A file's name or a numbered thing, which may vary. A bare word could be a subcommand, which may not. */
const VARYING_NAME = /^(?!-)(?=.*[/.\d])[\w./~+=-]+$/;

function groupsOf<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  return [...groupBy(items, keyOf).values()];
}

function sameCommands<T extends CallToCover>(calls: T[]): T[][] {
  return groupsOf(calls, ({ shell }) => `${shell?.start.cwd}\n${shell?.text}`);
}

/** The parts that a grant would have to name. */
function namedParts({ shell }: CallToCover): PlainCommand[] {
  return shell?.parts.filter((part) => !shell.isHarmless(part)) ?? [];
}

function isUsable(line: string): boolean {
  try {
    // A glob that the agent typed must not come to mean "any arguments".
    return !checkPattern(line).words.some(({ text }) => text === "*") && !holdsSecret(line, "shell");
  } catch (error) {
    if (isRefusal(error)) return false;
    throw error;
  }
}

/** The shared start and end of some names, cut at a separator, with a `*` between. */
function commonForm(names: string[]): string | undefined {
  const split = names.map((name) => name.split(/(?=[/._-])|(?<=[/._-])/));
  const room = Math.min(...split.map(({ length }) => length)) - 1;
  const agree = (index: number): boolean => new Set(split.map((pieces) => pieces.at(index))).size === 1;
  let [head, tail] = [0, 0];
  while (head < room && agree(head)) head++;
  while (head + tail < room && agree(-1 - tail)) tail++;
  const pieces = split[0] ?? [];
  if (head === 0) return undefined;
  return `${pieces.slice(0, head).join("")}*${pieces.slice(pieces.length - tail).join("")}`;
}

function varyingWord([part, another]: PlainCommand[]): PlainWord | undefined {
  return another ? undefined : part?.words.slice(1).findLast(({ text }) => VARYING_NAME.test(text));
}

function spellWith(parts: PlainCommand[], replace: (varying: string) => string): string {
  const varying = varyingWord(parts);
  return parts
    .map((part) => spellCommand(part, (word) => (word === varying ? replace(word.text) : word.text)))
    .join("\n");
}

/** Adds the folder and the hosts that the calls have in common, each only if all of them stay covered. */
async function tighten<T extends CallToCover>(
  mapInTurns: MapInTurns,
  pattern: string,
  calls: T[],
): Promise<Fitted<T> | undefined> {
  if (!pattern.split("\n").every(isUsable)) return undefined;
  const distinct = sameCommands(calls).map(([call]) => call!);
  const shells = distinct.flatMap(({ shell }) => shell ?? []);
  const effects = await mapInTurns(shells, ({ text, start }) => effectsOf(text, start));
  const unique = (values: string[]): string[] => [...new Set(values)].sort();
  const folders = unique(shells.flatMap(({ place }) => place.cwd ?? []));
  const changed = unique(effects.flatMap(({ changedPaths }) => changedPaths.map(posix.dirname)));
  const hosts = unique(effects.flatMap(({ contacts }) => contacts.map(({ host }) => host)));
  const choices = [folders, changed, []]
    .filter((paths) => paths.length <= 5 && paths.every((path) => /^\/[^*?[]+$/.test(path)))
    .flatMap((paths) => [hosts, []].map((hosts) => ({ tool: SHELL_TOOL, pattern, paths, hosts })));
  for (const coverage of choices) {
    if ((await mapInTurns(distinct, compileCoverage(coverage))).every(Boolean)) return { coverage, calls };
  }
  return undefined;
}

async function fitCommands<T extends CallToCover>(
  mapInTurns: MapInTurns,
  calls: T[],
  mayWiden: (call: T) => boolean,
  fewest: number,
): Promise<Fitted<T>[]> {
  const read = (
    await mapInTurns(sameCommands(calls), (same) => ({ same, parts: namedParts(same[0]!) }))
  ).filter(({ parts }) => parts.length > 0 && !parts.some(({ words }) => words.at(-1)?.text === "*"));
  const families = groupsOf(read, ({ parts }) =>
    spellWith(parts, (name) => `${posix.dirname(name)}/*${posix.extname(name).replace(/\d+/, "")}`),
  );
  const fitted = await mapInTurns(families, async (family) => {
    const variants = groupsOf(family, ({ parts }) => spellWith(parts, (name) => name)).map((members) => ({
      parts: members[0]!.parts,
      calls: members.flatMap(({ same }) => same),
    }));
    const all = variants.flatMap((variant) => variant.calls);
    // Where every variant recurs, a grant for each is narrower than a wildcard.
    const form =
      variants.length > 1 &&
      variants.some((variant) => variant.calls.length === 1) &&
      all.every(mayWiden) &&
      commonForm(variants.map(({ parts }) => varyingWord(parts)?.text ?? ""));
    const widened =
      form &&
      (await tighten(
        mapInTurns,
        spellWith(variants[0]!.parts, () => form),
        all,
      ));
    if (widened) return [widened];
    const recurring = variants.filter(({ calls }) => calls.length >= fewest);
    return mapInTurns(recurring, ({ parts, calls }) =>
      tighten(
        mapInTurns,
        spellWith(parts, (name) => name),
        calls,
      ),
    );
  });
  return fitted.flat().filter((each) => each !== undefined);
}

function toolCoverage(candidate: CallToCover): Coverage | undefined {
  const { tool } = candidate.call;
  const { judged, paths: touched } = toolReach(candidate);
  const paths = [...new Set(touched)].filter((path) => path !== undefined);
  const hosts = [...new Set(judged.reaches?.map(({ host }) => host))];
  // One of the agent's own tools does too many things to be granted whole.
  if (isGlob(tool) || (judged.builtIn && paths.length + hosts.length === 0)) return undefined;
  const coverage = { tool, pattern: null, paths, hosts };
  return !holdsSecret([tool, ...paths].join("\n"), "text") && compileCoverage(coverage)(candidate)
    ? coverage
    : undefined;
}

/** Sorts calls into the narrowest grants that each fit at least `fewest`. The other calls are left out. */
export async function fitGrants<T extends CallToCover>(
  mapInTurns: MapInTurns,
  calls: T[],
  mayWiden: (call: T) => boolean,
  fewest: number,
): Promise<Fitted<T>[]> {
  const tools = calls.flatMap((call) => {
    const coverage = call.call.tool === SHELL_TOOL ? undefined : toolCoverage(call);
    return coverage ? [{ call, coverage }] : [];
  });
  return [
    ...(await fitCommands(
      mapInTurns,
      calls.filter(({ shell }) => shell),
      mayWiden,
      fewest,
    )),
    ...groupsOf(tools, ({ coverage }) => JSON.stringify(coverage)).map((same) => ({
      coverage: same[0]!.coverage,
      calls: same.map(({ call }) => call),
    })),
  ].filter((fitted) => fitted.calls.length >= fewest);
}

/** Patterns inside a wide one that keep some of the wanted calls and none of the unwanted, the most useful first. */
export function narrowerPatterns(wide: string, wanted: CallToCover[], unwanted: CallToCover[]): string[] {
  const partsOf = (calls: CallToCover[]): PlainCommand[] => calls.flatMap(({ shell }) => shell?.parts ?? []);
  const found = readPatterns(wide).flatMap((pattern) => {
    const fitting = partsOf(wanted).filter((part) => fitPattern(pattern, part));
    const stem = ({ assignments, words }: PlainCommand): string =>
      [...assignments, ...words.slice(0, pattern.words.length + 1).map(({ text }) => text)].join(" ");
    return groupsOf(fitting, stem).flatMap((parts) => {
      const exact = [
        ...new Set(parts.filter(({ words }) => !words.some(hasGlob)).map((part) => spellCommand(part))),
      ];
      const open = pattern.isOpen && exact.length > 1 ? [`${stem(parts[0]!)} *`] : [];
      const line = [...open, ...exact].find((line) => {
        const narrower = isUsable(line) && readPattern(line);
        return narrower && !partsOf(unwanted).some((part) => fitPattern(narrower, part));
      });
      return line ? [{ line, count: parts.length }] : [];
    });
  });
  return [...new Set(found.sort((a, b) => b.count - a.count).map(({ line }) => line))].slice(0, 3);
}
