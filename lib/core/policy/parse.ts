import { compileBoundary, SHIPPED_BOUNDARIES } from "./boundaries";
import { compileGlob } from "./glob";
import { compileRoutes } from "./routes";
import { policySchema } from "./schema";
import type { Failure, Policy, PolicyError } from "./types";
import { failure, readYaml, schemaFailure, type ParsedYaml } from "./yaml";

export function sameName(a: { name: string }, b: { name: string }): boolean {
  return a.name.toLowerCase() === b.name.toLowerCase();
}

function repeatedNames(boundaries: readonly { name: string }[], source: ParsedYaml): PolicyError[] {
  const seen = new Set<string>();
  return boundaries.flatMap(({ name }, index) => {
    const repeated = seen.has(name.toLowerCase());
    seen.add(name.toLowerCase());
    return repeated
      ? [source.errorAt(["boundaries", index, "name"], "is the name of an earlier boundary.")]
      : [];
  });
}

/** An empty boundary guards nothing. Under a shipped one's name, that is how it is switched off. */
function emptyBoundaries(
  boundaries: readonly { name: string; hosts: unknown[]; tools: unknown[] }[],
  source: ParsedYaml,
): PolicyError[] {
  return boundaries.flatMap((boundary, index) =>
    boundary.hosts.length + boundary.tools.length > 0 ||
    SHIPPED_BOUNDARIES.some((shipped) => sameName(shipped, boundary))
      ? []
      : [source.errorAt(["boundaries", index], "has no hosts and no tools, so it would block nothing.")],
  );
}

/** Compiles a policy's YAML, or lists what is wrong with it, by line. */
export function parsePolicy(text: string): { ok: true; policy: Policy } | Failure {
  const source = readYaml(text);
  if (!source.ok) return source;
  const parsed = policySchema.safeParse(source.data);
  if (!parsed.success) return schemaFailure(source, parsed.error);
  const { data } = parsed;
  const repeated = repeatedNames(data.boundaries, source);
  if (repeated.length > 0) return failure(repeated);
  const empty = emptyBoundaries(data.boundaries, source);
  if (empty.length > 0) return failure(empty);

  const own = data.boundaries.map(({ allow_reads, ...rest }) =>
    compileBoundary({ ...rest, allowReads: allow_reads }),
  );
  const policy: Policy = {
    mode: data.mode,
    agentModes: new Map(Object.entries(data.agents).map(([name, { mode }]) => [name, mode ?? data.mode])),
    holdSeconds: data.hold_seconds,
    undoSeconds: data.undo_seconds,
    headless: data.headless,
    rateLimit: {
      changesPerMinute: data.rate_limit.changes_per_minute,
      callsPerMinute: data.rate_limit.calls_per_minute,
    },
    holdsRecursiveDeletes: data.hold_recursive_deletes,
    trustedHosts: data.trusted_hosts,
    deny: data.deny.map((glob) => ({ glob, matches: compileGlob(glob) })),
    quarantinedSkills: data.quarantined_skills,
    boundaries: [
      ...own,
      ...SHIPPED_BOUNDARIES.filter((shipped) => !own.some((other) => sameName(shipped, other))),
    ],
    tools: data.tools,
    programs: data.programs,
    routes: compileRoutes(data.routes, data.groups),
    conduct: data.conduct,
  };
  return { ok: true, policy };
}
