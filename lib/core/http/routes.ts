import { OPERATIONS } from "../api/operations";

export interface Route {
  /** With `{id}` in place of what varies, so that it is safe to log. */
  template: string;
  methods: string[];
}

const OUTSIDE_THE_DOCUMENT = [
  "/api/health",
  "/api/health/proof",
  "/api/live",
  "/api/metrics",
  "/api/ui/{id}",
  "/api/v1/openapi.json",
];
const SIGN_IN = ["/api/auth/{step}", "/api/auth/{step}/{provider}"];

const ROUTES = new Map<string, Route>();
for (const [template, method] of [
  ...OPERATIONS.map(({ path, method }) => [`/api/v1${path}`, method.toUpperCase()] as const),
  ...OUTSIDE_THE_DOCUMENT.map((path) => [path, "GET"] as const),
  ...SIGN_IN.flatMap((path) => [[path, "GET"] as const, [path, "POST"] as const]),
]) {
  const route = ROUTES.get(template) ?? { template, methods: ["OPTIONS"] };
  route.methods.unshift(...(method === "GET" ? ["GET", "HEAD"] : [method]));
  ROUTES.set(template, route);
}

const VARYING = [...ROUTES.values()]
  .filter(({ template }) => template.includes("{"))
  .map((route) => ({ route, pattern: new RegExp(`^${route.template.replace(/\{\w+\}/g, "[^/]+")}$`) }));

/** As in Next, a fixed path wins over one with an id. */
export function findApiRoute(path: string): Route | undefined {
  return ROUTES.get(path) ?? VARYING.find(({ pattern }) => pattern.test(path))?.route;
}
