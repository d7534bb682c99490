import type { ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { bearerToken, jsonBody } from "@/app/api/_http/request";
import { asRefusal, problem } from "@/app/api/_http/respond";
import { API_PREFIX, pathFinder } from "@/lib/core/http/routes";
import { Refusal } from "@/lib/core/refusal";
import { STRANGER, type Actor } from "@/lib/services/auth/actor";
import { authenticate, recallOrAuthenticate } from "@/lib/services/auth/tokens";
import type { Api } from "@/lib/services/web-app";
import type { Endpoint } from "./declare";
import { openApiDocument } from "./openapi";
import { PUBLIC_ROUTES } from "./routes";
import { COMPANION_ROUTES } from "./routes/companion";

const ENDPOINTS: Endpoint[] = [
  ...PUBLIC_ROUTES,
  ...COMPANION_ROUTES,
  { method: "get", path: "/openapi.json", caller: "anyone", handle: openApiDocument },
];

const findPath = pathFinder(ENDPOINTS.map(({ method, path }) => [method.toUpperCase(), API_PREFIX + path]));
const byName = new Map(ENDPOINTS.map((each) => [`${each.method} ${API_PREFIX}${each.path}`, each]));

async function callerOf({ caller, checksToken }: Endpoint, request: Request): Promise<Actor> {
  if (caller === "anyone") return STRANGER;
  return (checksToken ? recallOrAuthenticate : authenticate)(bearerToken(request));
}

async function answer(request: Request, outgoing: ServerResponse): Promise<Response> {
  const url = new URL(request.url);
  const path = findPath(url.pathname);
  if (path && request.method === "OPTIONS")
    return new Response(null, { status: 204, headers: { allow: path.methods.join(", ") } });
  const method = request.method === "HEAD" ? "get" : request.method.toLowerCase();
  const endpoint = path && byName.get(`${method} ${path.template}`);
  if (!endpoint) throw new Refusal("not_found", "There is no such route. /api/v1/openapi.json lists them.");

  const { read, optionalBody: optional, status = 200 } = endpoint;
  const actor = await callerOf(endpoint, request);
  const reply = await endpoint.handle({
    actor,
    id: decodeURIComponent(url.pathname.split("/")[path.template.split("/").indexOf("{id}")] ?? ""),
    body:
      endpoint.body && read !== "raw"
        ? await jsonBody(request, { optional, ...read }, outgoing.req)
        : undefined,
    query: () => Object.fromEntries(url.searchParams),
    request,
  });
  if (reply instanceof Response) return reply;
  // A Response would make a stream of every reply.
  outgoing.statusCode = status;
  outgoing.setHeader("content-type", "application/json").setHeader("cache-control", "no-store");
  outgoing.end(JSON.stringify(reply));
  return RESPONSE_ALREADY_SENT;
}

/** The front door hands `/api/v1` straight to this, since passing through Next costs more than most routes do. */
export const api: Api = {
  findPath,
  serve: getRequestListener(
    (request, { outgoing }) =>
      answer(request, outgoing as ServerResponse).catch((error: unknown) => problem(asRefusal(error))),
    { overrideGlobalObjects: false },
  ),
};
