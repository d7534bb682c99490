import { randomBytes } from "node:crypto";
import { STATUS_CODES, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import { commonHeaders, INERT_POLICY, PAGE_HEADERS, pagePolicy } from "@/lib/core/http/headers";
import { hostName, isKnownHost } from "@/lib/core/http/hosts";
import { isFromAnotherSite } from "@/lib/core/http/origin";
import { API_PREFIX, findNextPath, type KnownPath } from "@/lib/core/http/routes";
import { log } from "@/lib/services/log";
import type { Api } from "@/lib/services/web-app";
import { clientAddress } from "./client-address";
import type { DoorSettings } from "./settings";

const HEALTH = "/api/health";
const TAKES_NO_COOKIE = /^\/api\/(v1\/|health|metrics)/;
/** Another site may link to a page, and a sign-on comes back from one. These it has no cause to ask for. */
const PAGE_DATA = /^\/api\/(ui\/|live)/;
const INERT = /^\/(api|_next\/static)\//;
/** Next would resolve these, and so serve another path than the one that was checked. */
const NOT_A_PLAIN_PATH = /^[^/]|\\|\/(\.|%2e){1,2}(\/|$)/i;

export interface Door extends DoorSettings {
  publicUrl: string;
  /** Aborted when the console is told to stop. */
  stop: AbortSignal;
}

type TurnedAway = [status: number, code: string, detail: string];

function hasBrokenEscape(path: string): boolean {
  try {
    decodeURIComponent(path);
    return false;
  } catch {
    return true;
  }
}

function answer(response: ServerResponse, [status, code, detail]: TurnedAway): void {
  response.writeHead(status, { "content-type": "application/problem+json", "cache-control": "no-store" });
  response.end(JSON.stringify({ type: "about:blank", title: STATUS_CODES[status], status, detail, code }));
}

function setPolicy({ headers }: IncomingMessage, response: ServerResponse, path: string): void {
  if (INERT.test(path)) return void response.setHeader("content-security-policy", INERT_POLICY);
  // Next takes the nonce for its scripts from the request's header.
  headers["content-security-policy"] = pagePolicy(randomBytes(16).toString("base64"));
  response.setHeader("content-security-policy", headers["content-security-policy"]);
  for (const [name, value] of PAGE_HEADERS) response.setHeader(name, value);
}

/** Never the address itself, which may be a one-time link. */
function logWhenAnswered({ method }: IncomingMessage, response: ServerResponse, route?: KnownPath): void {
  const began = performance.now();
  response.once("close", () => {
    const ms = Math.round(performance.now() - began);
    log().debug({ method, route: route?.template ?? "other", status: response.statusCode, ms }, "Request");
  });
}

/**
 * What every request passes before Next or the API sees it. Next's own proxy.ts would add a millisecond to each, and is not
 * told who is at the other end of the socket.
 */
export function frontDoor(door: Door, next: RequestListener, api: Api): RequestListener {
  const { publicUrl, isProxy, stop } = door;
  const publicHost = new URL(publicUrl).host;
  const names = [hostName(publicHost) ?? publicHost, ...door.allowedHosts];
  const always = commonHeaders(publicUrl);
  const logsRequests = log().isLevelEnabled("debug");
  let warnedOfProxy = false;

  function check(
    { headers, method = "" }: IncomingMessage,
    path: string,
    route?: KnownPath,
  ): TurnedAway | void {
    // A load balancer asks for health under any name, or none, and learns nothing else.
    if (path === HEALTH) {
      if (stop.aborted) return [503, "unavailable", "This replica is stopping."];
    } else if (!isKnownHost(headers.host, names)) {
      const remedy = "Its operator can give it as --public-url, or list it in COUNTERSIGN_ALLOWED_HOSTS.";
      return [421, "unknown_host", `The console does not answer to this host name. ${remedy}`];
    }
    if (NOT_A_PLAIN_PATH.test(path)) return [400, "invalid", "The address must be a plain path."];
    // Next answers these two with a 500.
    if (hasBrokenEscape(path)) return [400, "invalid", "The address holds a broken % escape."];
    if (headers["content-type"]?.startsWith("multipart/"))
      return [400, "invalid", "The console takes no multipart forms. Send JSON."];
    if (route && !route.methods.includes(method))
      return [405, "method_not_allowed", `This route takes ${route.methods.join(", ")}, not ${method}.`];
    if (TAKES_NO_COOKIE.test(path)) return;
    const isOpenToLinks = (method === "GET" || method === "HEAD") && !PAGE_DATA.test(path);
    if (!isOpenToLinks && isFromAnotherSite(headers, publicUrl))
      return [403, "forbidden", `This came from another site's page. Open the console at ${publicUrl}.`];
  }

  /** From here on these headers are the console's own word, and not the sender's. */
  function settleForwarding({ headers, socket }: IncomingMessage): void {
    const peer = socket.remoteAddress ?? "";
    const claimed = headers["x-forwarded-for"] as string | undefined;
    headers["x-forwarded-for"] = claimed ? clientAddress(peer, claimed, isProxy) : peer;
    delete headers["x-forwarded-proto"];
    // Next compares this with a server action's Origin, which has passed, even if a proxy rewrote the Host.
    headers["x-forwarded-host"] = headers.origin === publicUrl ? publicHost : headers.host;
    if (!claimed || warnedOfProxy || isProxy(peer)) return;
    warnedOfProxy = true;
    log().warn(
      { peer },
      "X-Forwarded-For was ignored. If this peer is your proxy, list it in COUNTERSIGN_TRUSTED_PROXIES, or all its clients share one sign-in limit",
    );
  }

  return (request, response) => {
    const path = request.url!.split(/[?#]/, 1)[0]!;
    const isApi = path.startsWith(`${API_PREFIX}/`);
    const route = isApi ? api.findPath(path) : findNextPath(path);
    if (logsRequests) logWhenAnswered(request, response, route);
    for (const [name, value] of always) response.setHeader(name, value);
    setPolicy(request, response, path);
    // So that the client's next request goes through its load balancer again.
    if (stop.aborted) response.setHeader("connection", "close");
    const turnedAway = check(request, path, route);
    if (turnedAway) {
      if (turnedAway[0] === 405) response.setHeader("allow", route!.methods.join(", "));
      return answer(response, turnedAway);
    }
    settleForwarding(request);
    if (isApi) api.serve(request, response);
    else next(request, response);
  };
}
