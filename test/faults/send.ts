import { randomUUID } from "node:crypto";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { WireAction, WireApproval } from "@/lib/core/api/actions";
import type { Dice } from "./dice";
import { REQUEST_DROPS, type Span } from "./evidence";
import { PATIENCE_MS } from "./persist";
import type { Host } from "./processes";
import type { Trap } from "./proxy";
import type { Caller, Site } from "./site";

const SILENCE_MS = 60_000;
/** One request in this many meets each kind of drop. */
const DROP_ODDS = 16;
const CUTS = {
  "request lost": "before",
  "request abandoned": "after",
  "answer lost": /^HTTP/,
} satisfies Record<(typeof REQUEST_DROPS)[number], Trap["cut"]>;

export interface Request {
  /** Its name among a round's moments. */
  step: string;
  method?: "GET" | "POST" | "DELETE";
  path: string;
  body?: object;
  /** Sends one Idempotency-Key with every retry. */
  keyed?: boolean;
  /** The statuses that the protocol allows here, besides success. */
  refusals?: number[];
  /** Without them, no drop is aimed at it. */
  dice?: Dice;
  host?: Host;
}

export interface Reply extends Span {
  status: number;
  text: string;
  body: Partial<WireAction & { detail: string; undoId: string; items: WireApproval[] }>;
}

function exchange(port: number, { method, path, body }: Request, headers: Record<string, string>) {
  return new Promise<{ status: number; text: string; isJson: boolean }>((resolve, reject) => {
    const options = {
      host: "127.0.0.1",
      port,
      path: `/api/v1${path}`,
      headers,
      agent: false,
      timeout: SILENCE_MS,
    };
    const call = request({ ...options, method: method ?? (body ? "POST" : "GET") }, (response) => {
      const isJson = /^application\/(problem\+)?json\b(?!l)/.test(response.headers["content-type"] ?? "");
      text(response).then((read) => resolve({ status: response.statusCode!, text: read, isJson }), reject);
    });
    call.on("timeout", () => call.destroy(new Error("No answer came."))).on("error", reject);
    call.end(body && JSON.stringify(body));
  });
}

/** As the Hermes plugin does, takes a broken connection or a 5xx for no answer and asks again, here at the other replica. */
export async function send(site: Site, caller: Caller, asked: Request): Promise<Reply> {
  const { ledger, replicas, moments } = site;
  const { step, host, dice, refusals = [] } = asked;
  const [sentAt, deadline] = [ledger.tick(), Date.now() + PATIENCE_MS];
  const first = dice?.below("replica", replicas.length) ?? sentAt;
  const headers = {
    authorization: `Bearer ${caller.token}`,
    ...(asked.keyed && { "idempotency-key": randomUUID() }),
  };

  for (let attempt = 0; Date.now() < deadline; attempt++) {
    site.stop.throwIfAborted();
    const replica = replicas[(first + attempt) % replicas.length]!;
    const bait = randomUUID();
    const drop = dice && REQUEST_DROPS[dice.below(`drop ${attempt}`, DROP_ODDS)];
    const disarm =
      drop &&
      replica.front.set({
        bait,
        cut: CUTS[drop],
        sprung: () => ledger.landed(drop, `${caller.name} at ${asked.path}`),
      });
    if (replica.address()) moments.emit("moment", { step, phase: "sent", replica, host });
    const answer = await exchange(replica.front.port, asked, { ...headers, "x-attempt": bait }).catch(
      () => undefined,
    );
    disarm?.();

    if (answer && answer.status < 500) {
      const { status, text, isJson } = answer;
      if (status < 300) moments.emit("moment", { step, phase: "acknowledged", replica, host });
      else if (!refusals.includes(status))
        ledger.surprises.push(`${caller.name} was answered ${status} at ${asked.path}: ${text}`);
      return { status, text, body: isJson ? JSON.parse(text) : {}, sentAt, answeredAt: ledger.tick() };
    }
    ledger.retries++;
    // The first retry goes at once, so that it can overtake an abandoned request.
    await sleep(Math.min(attempt * 150, 1000));
  }
  throw new Error(`${caller.name} had no answer at ${asked.path} for ${PATIENCE_MS / 1000} seconds.`);
}
