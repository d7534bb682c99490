import type { Policy } from "../policy";
import { compileGlob, isGlob } from "../policy/glob";
import type { Place } from "../risk/judgement";
import { resolvePath } from "../risk/paths";
import { judgeTool } from "../risk/tools";
import type { Call } from "../risk/types";
import { coversCommand, readShellCall, type ShellCall } from "./cover-command";
import { isInside, onlyContacts } from "./limits";
import { readPatterns } from "./pattern";
import { coversSameKind } from "./same-kind";
import { SHELL_TOOL, type Coverage } from "./scope";

/** A call read once, to be held against any number of grants. */
export interface CallToCover {
  call: Call;
  place: Place;
  /** Set for a shell command that is plain enough for a pattern. */
  shell?: ShellCall;
}

export function readCandidate(call: Call, policy: Policy, dataFolder?: string): CallToCover {
  const { cwd, home, agentHome, backend } = call;
  const place = { cwd, home, agentHome, backend, dataFolder, trustedHosts: policy.trustedHosts };
  return { call, place, shell: call.tool === SHELL_TOOL ? readShellCall(call, place, policy) : undefined };
}

const PATH_ARGUMENT = /path|file|dir|folder|source|dest|target/i;

/** It starts at a root, a home or this folder, or it climbs. */
const PATH_LOOK = /^(?:[~.]*\/(?:\S|$)|~[\w-]*(?:\/|$)|file:\/|(?:\S*\/)?\.\.(?:\/|$))/i;

/** Whatever may be a path, by its argument's name or its own look. */
function pathsIn(value: unknown, name = ""): string[] {
  if (typeof value === "string") return PATH_ARGUMENT.test(name) || PATH_LOOK.test(value) ? [value] : [];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    ...pathsIn(key),
    ...pathsIn(inner, Array.isArray(value) ? name : key),
  ]);
}

/** Another server resolves a relative path from a folder that is not known here. */
const isCertain = (path: string): boolean => path.startsWith("/") && !path.split("/").includes("..");

/** What a call to any tool but the shell acts on, as far as its arguments say. */
export function toolReach({ call: { tool, args }, place }: CallToCover): {
  judged: ReturnType<typeof judgeTool>;
  paths: (string | undefined)[];
} {
  const judged = judgeTool({ tool, args, place });
  if (!judged.builtIn)
    return {
      judged,
      paths: pathsIn(args).map((path) => (isCertain(path) ? resolvePath(path, place) : undefined)),
    };
  const named = [args.path].flat().filter((path) => typeof path === "string");
  return {
    judged,
    paths: [...(judged.changedPaths ?? []), ...named.map((path) => resolvePath(path, place))],
  };
}

function coversTool({ tool, paths, hosts }: Coverage, candidate: CallToCover): boolean {
  const { call } = candidate;
  if (isGlob(tool) ? !compileGlob(tool)(call.tool) : tool !== call.tool) return false;
  const { judged, paths: touched } = toolReach(candidate);
  // A glob is for one server's family of tools, and must not pick up those that run code or write files.
  if (judged.malformed || (judged.builtIn && isGlob(tool))) return false;
  if (touched.length > 0 && judged.hits.some(({ selfChange }) => selfChange)) return false;
  // Code can reach more than it is seen to.
  if (judged.script && paths.length + hosts.length > 0) return false;
  if (paths.length > 0) {
    const climbs = /(?:^|[\s/"])\.\.[/"]/.test(
      JSON.stringify([call.args.path, call.args.patch, call.args.file_glob]),
    );
    if (climbs || touched.length === 0 || !touched.every((path) => isInside(paths, path))) return false;
  }
  const contacts = judged.reaches ?? [];
  return hosts.length === 0 || (contacts.length > 0 && onlyContacts(hosts, contacts));
}

/** Tells whether a grant covers the whole of a call. When in doubt it does not. */
export function compileCoverage(coverage: Coverage): (candidate: CallToCover) => boolean {
  if (coverage.kind) return (candidate) => coversSameKind(coverage, candidate);
  if (coverage.tool !== SHELL_TOOL)
    return (candidate) => candidate.call.tool !== SHELL_TOOL && coversTool(coverage, candidate);
  const patterns = readPatterns(coverage.pattern ?? "");
  return ({ shell }) => shell !== undefined && coversCommand({ ...coverage, patterns }, shell);
}
