import { isGlob } from "../policy/glob";
import { languageOf } from "../risk/programs/development/interpreters";
import { setOf } from "../shell/data";
import type { Step } from "../shell/step";
import { inWords } from "../text/words";
import { effectsOf } from "./effects";
import { letsArchiveChoose } from "./limits";
import { isWildcard, readPatterns, STAND_IN, type Pattern } from "./pattern";
import { CONTEXT_WORDS, GRANT_CONTEXTS, SHELL_TOOL, type Audience, type Coverage } from "./scope";
import type { ScriptTerms } from "./evidence";

/** These run a script, or a recipe from the project's own files. */
const RUNS_FILES =
  setOf(`sh bash zsh dash ksh fish pwsh lua rscript java make just task rake npm npx pnpm yarn uv
  uvx poetry pip pytest tox cargo go gradle mvn bundle composer ansible-playbook terraform`);
const RUNS_CODE = setOf("execute_code process process_manage");
const CHANGES_THE_AGENT = setOf("memory skill_manage cronjob cronjob_manage");
const SYSTEM_FOLDER = /^\/(?:usr|s?bin|opt\/homebrew)\//;

type Terms = Coverage & Pick<ScriptTerms, "scripts">;

const isLimited = ({ paths, hosts }: Coverage): boolean => paths.length + hosts.length > 0;

/** What each wildcard of a pattern takes, in words. */
export function explainWildcards(grant: Coverage): string[] {
  const last = isLimited(grant)
    ? "The last * takes any further arguments, or none, but no option. Write each option in the pattern."
    : "The last * takes any further arguments, options and paths included, or none.";
  const sentences = readPatterns(grant.pattern ?? "").flatMap(({ words, redirects, isOpen }) => [
    ...[...words, ...redirects.map(({ target }) => target)].flatMap(({ text, pieces }) => {
      if (text === "*") return ["A * on its own takes one whole argument, in any folder, but no option."];
      return pieces
        .filter(isWildcard)
        .map((piece) =>
          piece.text === "*"
            ? `In ${text}, the * takes part of one name: no other folder, hidden file or further argument.`
            : `In ${text}, the ** takes names in that folder and in every folder below it, but no hidden file.`,
        );
    }),
    ...(isOpen ? [last] : []),
  ]);
  return [...new Set(sentences)];
}

function runsWritableCode({ program, name, args }: Step): boolean {
  if (name.value.includes("/") && !SYSTEM_FOLDER.test(name.value)) return true;
  const isInline = args.some(({ value }) => value === "-c" || value === "-e");
  if (isInline) return args.some(({ value }) => value.includes(STAND_IN));
  return languageOf(program) !== undefined || RUNS_FILES.has(program);
}

function patternWarnings(pattern: Pattern, grant: Terms): string[] {
  const { steps, hits } = effectsOf(pattern.sample, { trustedHosts: [] });
  const final = hits.find(({ irreversible }) => irreversible)?.irreversible;
  return [
    steps.some(runsWritableCode) &&
      (grant.scripts === "any"
        ? `${pattern.text} runs code from files, so it covers any code the agent writes there.`
        : `${pattern.text} runs code from files. In a file that is not read, as in a container or a dependency, it covers any code the agent writes there.`),
    pattern.isOpen &&
      pattern.words.length === 1 &&
      `${pattern.text} covers everything that ${pattern.words[0]?.text} can do.`,
    pattern.isOpen &&
      !isLimited(grant) &&
      `${pattern.text} takes options, and an option can force a change or write a file anywhere. With paths or hosts, it takes none.`,
    grant.paths.length > 0 &&
      steps.some(letsArchiveChoose) &&
      `${pattern.text} lets the archive say where its files go, so with paths it covers nothing.`,
    hits.some(({ selfChange }) => selfChange) && `${pattern.text} lets the agent change itself.`,
    hits.some(({ floor }) => floor) &&
      `${pattern.text} is forbidden, and no grant releases a forbidden call.`,
    final && `${pattern.text} cannot be undone. ${final}`,
  ].filter((warning) => typeof warning === "string");
}

function coverageWarnings(grant: Terms): string[] {
  const { tool, pattern } = grant;
  if (tool === SHELL_TOOL) {
    const own = readPatterns(pattern ?? "").flatMap((each) => patternWarnings(each, grant));
    return isLimited(grant) ? own : [...own, "With no paths, it applies in any folder."];
  }
  if (RUNS_CODE.has(tool)) return [`${tool} covers any code the agent writes.`];
  return [
    CHANGES_THE_AGENT.has(tool) && `${tool} lets the agent change itself.`,
    isGlob(tool) && `${tool} also covers tools with such a name that are added later.`,
    !isLimited(grant) && `It covers ${tool} with any arguments.`,
  ].filter((warning) => typeof warning === "string");
}

/** What a person should know before making this grant. */
export function grantWarnings(grant: Terms & Audience): string[] {
  const unwatched = GRANT_CONTEXTS.filter(
    (context) => context !== "interactive" && grant.contexts.includes(context),
  );
  return [
    ...coverageWarnings(grant),
    ...(unwatched.length > 0
      ? [
          `It applies where nobody may be watching: ${inWords(unwatched.map((context) => CONTEXT_WORDS[context]))}.`,
        ]
      : []),
  ];
}
