export const API_PREFIX = "/api/v1";

export interface KnownPath {
  /** With `{id}` in place of what varies, so that it is safe to log. */
  template: string;
  methods: string[];
}

/** A fixed path wins over one with an id. */
export function pathFinder(
  routes: [method: string, template: string][],
): (path: string) => KnownPath | undefined {
  const paths = new Map<string, KnownPath>();
  for (const [method, template] of routes) {
    const known = paths.get(template) ?? { template, methods: ["OPTIONS"] };
    known.methods.unshift(...(method === "GET" ? ["GET", "HEAD"] : [method]));
    paths.set(template, known);
  }
  const varying = [...paths.values()]
    .filter(({ template }) => template.includes("{"))
    .map((known) => ({ known, pattern: new RegExp(`^${known.template.replace(/\{\w+\}/g, "[^/]+")}/?$`) }));
  return (path) =>
    paths.get(path.replace(/\/$/, "")) ?? varying.find(({ pattern }) => pattern.test(path))?.known;
}

const READ_ONLY = ["/api/health", "/api/health/proof", "/api/live", "/api/metrics", "/api/ui/{id}"];
const SIGN_IN = ["/api/auth/{step}", "/api/auth/{step}/{provider}"];

/** The routes that Next serves. */
export const findNextPath = pathFinder([
  ...[...READ_ONLY, ...SIGN_IN].map((path): [string, string] => ["GET", path]),
  ...SIGN_IN.map((path): [string, string] => ["POST", path]),
]);
