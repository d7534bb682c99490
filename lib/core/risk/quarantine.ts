import { Walk } from "../shell";
import { joinPath } from "../shell/data";
import type { Observer } from "../shell/step";
import { SUPPORT_FOLDERS } from "../staged/draft";
import type { Range } from "./judgement";
import { resolvePath } from "./paths";
import { hasWildcard, nameMatches, relation } from "./paths/glob";
import { comparable, layoutOf } from "./paths/layout";
import { recordOf } from "./programs";
import type { ToolCall, ToolHit, ToolJudgement } from "./tools/judgement";

const MANIFEST = "skill.md";
const PATH_ARGUMENT = /(?:^|_)(?:paths?|workdir|dir|script|url)$/;
const WORD_BREAK = /[\s'"`=,:;()<>|]+/;

interface Mention {
  path: string;
  argument: string;
  range?: Range;
}

/** Hermes's slash commands take `_` and a space for `-`, and some disks ignore case. */
const plain = (name: string): string => name.trim().toLowerCase().replace(/[_ ]/g, "-");

const textsIn = (value: unknown): string[] => [value].flat().filter((each) => typeof each === "string");

/** Whether a reference means this skill: by its name, after a category or a namespace, or by a path. */
export function refersToSkill(reference: string, name: string): boolean {
  const wanted = plain(name);
  const parts = joinPath("/", plain(reference).replace(/[\\:]/g, "/")).split("/");
  const isSkillAt = (part: string, next: string | undefined): boolean =>
    next === undefined
      ? part === wanted || part === `${wanted}.md`
      : part === wanted && (next === MANIFEST || SUPPORT_FOLDERS.has(next));
  return plain(reference) === wanted || parts.some((part, index) => isSkillAt(part, parts[index + 1]));
}

/** Whether a path, which may hold wildcards, is in the folder of an entry of `quarantined_skills`. */
export function isInSkill(path: string, entry: string): boolean {
  if (entry.startsWith("/")) {
    const folder = comparable(joinPath("/", entry));
    // `/*/*/*` says nothing about this folder.
    return /[^/*]/.test(path) && relation(comparable(path), folder) === "inside";
  }
  const parts = path.toLowerCase().split("/");
  const below = parts.indexOf("skills") + 1;
  // A bare `*` after another skill's folder is that skill's files.
  const isSkill = (part: string, index: number): boolean =>
    index >= below &&
    nameMatches(part, entry.toLowerCase()) &&
    (!hasWildcard(part) || /[^*?]/.test(part) || parts[index + 1] === MANIFEST);
  return below > 0 && parts.some(isSkill);
}

/** The words of a text that could be paths, for code and for arguments such as `--file=PATH`. */
const pathsWithin = (text: string): string[] => text.split(WORD_BREAK).filter((word) => word.includes("/"));

function mentionsInShell(command: string, argument: string, { place }: ToolCall): Mention[] {
  const { cwd, home, agentHome = `${home}/.hermes` } = layoutOf(place);
  const mentions: Mention[] = [];
  const note = (from: string, value: string, range: Range): number => {
    for (const path of new Set([value, ...pathsWithin(value)]))
      mentions.push({
        path: joinPath(
          from,
          path.replace(/^~(?=\/)/, () => home),
        ),
        argument,
        range,
      });
    return 0;
  };
  const observer: Observer = {
    launcher: (program) => recordOf(program).launcher,
    command({ program, name, args, cwd: from, range }) {
      // A shell that is already in the folder must be able to leave it.
      for (const { value } of program === "cd" ? args : [name, ...args]) note(from, value, range);
      return 0;
    },
    redirect: (_access, target, site) => note(site.cwd, target.value, site.range),
    foreignScript: (_interpreter, code, step) => note(step.cwd, code.value, step.range),
    assignment() {},
    problem: (_problem, range) => void note(cwd, command.slice(range[0], range[1]), range),
  };
  try {
    const walk = new Walk(observer, command.length, cwd, { HOME: home, HERMES_HOME: agentHome });
    walk.whole(command);
    walk.finish();
  } catch {
    // What cannot be followed to its end is read as plain text.
    note(cwd, command, [0, command.length]);
  }
  return mentions;
}

function mentionsIn(call: ToolCall, { script, changedPaths = [] }: ToolJudgement): Mention[] {
  const { args, place } = call;
  const at = (path: string, argument: string): Mention => ({
    path: resolvePath(path.replace(/^file:\/\//, ""), place) ?? path,
    argument,
  });
  if (script?.language === "shell") {
    const [workdir] = textsIn(args.workdir);
    const cwd = workdir ? at(workdir, "workdir").path : place.cwd;
    const mentions = mentionsInShell(script.text, script.argument, { ...call, place: { ...place, cwd } });
    return workdir ? [...mentions, at(workdir, "workdir")] : mentions;
  }
  if (script) return pathsWithin(script.text).map((path) => at(path, script.argument));
  return [
    ...Object.keys(args)
      .filter((argument) => PATH_ARGUMENT.test(argument))
      .flatMap((argument) =>
        textsIn(args[argument])
          .filter((path) => !/^https?:/i.test(path))
          .map((path) => at(path, argument)),
      ),
    ...changedPaths.map((path) => ({ path, argument: "patch" })),
  ];
}

/** The skills that a call loads now, or attaches to a job or a subagent. */
function referencesIn({ tool, args }: ToolCall, { builtIn }: ToolJudgement): Mention[] {
  if (/(?:^|_)skill_view$/.test(tool)) {
    const [name = "", file] = [textsIn(args.name)[0], textsIn(args.file_path)[0]];
    return [name, ...(file ? [`${name}/${file}`] : [])].map((path) => ({ path, argument: "name" }));
  }
  return (builtIn ? ["skill", "skills"] : []).flatMap((argument) =>
    textsIn(args[argument]).map((path) => ({ path, argument })),
  );
}

/** The entries of `quarantined_skills` that a call loads, or whose files it reaches. */
export function quarantineHits(call: ToolCall, judged: ToolJudgement, entries: readonly string[]): ToolHit[] {
  if (entries.length === 0) return [];
  const [references, mentions] = [referencesIn(call, judged), mentionsIn(call, judged)];
  return entries.flatMap((entry) => {
    const loaded = references.find(({ path }) => refersToSkill(path, entry));
    const found = loaded ?? mentions.find(({ path }) => isInSkill(path, entry));
    if (!found) return [];
    const reason = `It ${loaded ? "loads" : "uses files of"} the skill “${entry}”, which is in quarantine. Do the work without it.`;
    const { argument, range } = found;
    return [{ rule: "quarantined_skill", reason, score: 10, floor: true, argument, range }];
  });
}
