import type { IncomingMessage, RequestOptions } from "node:http";
import type { Command } from "commander";
import { codeOf } from "@/lib/core/errors";
import { exactJson } from "@/lib/core/json/numbers";
import { jsonIfAny } from "@/lib/core/json/values";
import { REFUSAL_STATUS, Refusal, type RefusalCode } from "@/lib/core/refusal";
import { defaultDataFolder, readOperator, resolveTypedPath } from "./data-folder";
import { causeOf } from "./terminal";

// Longer than the longest long-poll.
const TIMEOUT_SECONDS = 70;

export interface ConsoleOptions {
  url?: string;
  token?: string;
  data?: string;
}

export interface CallOptions {
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Not `fetch`, which is slow to load and refuses some ports. Follows no redirect, so a token goes nowhere else. */
async function send(url: URL, options: RequestOptions, body?: string): Promise<IncomingMessage> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  return new Promise<IncomingMessage>((resolve, reject) => {
    const call = request(url, { ...options, agent: false, timeout: TIMEOUT_SECONDS * 1000 }, resolve);
    call.on("timeout", () => call.destroy(new Error(`no answer in ${TIMEOUT_SECONDS} seconds`)));
    call.on("error", reject).end(body);
  });
}

function succeeded({ statusCode = 0 }: IncomingMessage): boolean {
  return statusCode >= 200 && statusCode < 300;
}

function refusalCode(status: number): RefusalCode {
  const codes = Object.keys(REFUSAL_STATUS) as RefusalCode[];
  return codes.find((code) => REFUSAL_STATUS[code] === status) ?? "unavailable";
}

export class ConsoleClient {
  /** With no trailing slash. */
  readonly url: string;
  readonly #token: string | undefined;

  constructor(url: string, token?: string) {
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (!parsed || !["http:", "https:"].includes(parsed.protocol)) {
      throw new Refusal("invalid", "The console's address must start with http:// or https://.");
    }
    this.url = parsed.origin + parsed.pathname.replace(/(\/api\/v1)?\/?$/, "");
    this.#token = token?.trim();
    if (this.#token !== undefined && !/^[!-~]+$/.test(this.#token)) {
      throw new Refusal(
        "invalid",
        "The token is empty, or holds characters that no token has. Copy it again.",
      );
    }
  }

  /** Calls a path under /api/v1 and returns its JSON. Anything but success is a Refusal. */
  async request<T = unknown>(
    method: string,
    path: string,
    body?: unknown,
    options: CallOptions = {},
  ): Promise<T> {
    const response = await this.#send(method, path, body, options);
    const text = await this.#read(response);
    const answer = jsonIfAny(text);
    if (succeeded(response) && (answer !== undefined || text === "")) return answer as T;
    throw this.#refusal(response, answer);
  }

  /** Reads a path that answers with another media type, and returns the response before its body is read. */
  async open(path: string, type: string): Promise<IncomingMessage> {
    const response = await this.#send("GET", path, undefined, { headers: { accept: type } });
    if (succeeded(response) && response.headers["content-type"]?.startsWith(type)) return response;
    throw this.#refusal(response, jsonIfAny(await this.#read(response)));
  }

  #send(method: string, path: string, body: unknown, options: CallOptions): Promise<IncomingMessage> {
    const json = body === undefined ? undefined : exactJson(body);
    const headers = {
      accept: "application/json",
      ...(json !== undefined && {
        "content-type": "application/json",
        "content-length": Buffer.byteLength(json),
      }),
      ...(this.#token !== undefined && { authorization: `Bearer ${this.#token}` }),
      ...options.headers,
    };
    const target = new URL(`${this.url}/api/v1${path}`);
    return send(target, { method, headers, signal: options.signal }, json).catch((error: unknown) => {
      throw this.#unreachable(error);
    });
  }

  async #read(response: IncomingMessage): Promise<string> {
    let text = "";
    try {
      for await (const chunk of response.setEncoding("utf8")) text += chunk;
    } catch (error) {
      throw this.#unreachable(error);
    }
    return text;
  }

  #refusal(response: IncomingMessage, answer: unknown): Refusal {
    const status = response.statusCode ?? 0;
    const { detail, title, storage } = (answer ?? {}) as Record<string, unknown>;
    const said = detail ?? title;
    if (typeof said === "string")
      return new Refusal(refusalCode(status), said, storage ? { status, storage } : { status });
    const { location } = response.headers;
    const what = location
      ? `redirects to ${location}`
      : `answered ${status}, and not as a Countersign console does`;
    return new Refusal("unavailable", `${this.url} ${what}. Check the address.`, { status });
  }

  #unreachable(error: unknown): Refusal {
    const message =
      codeOf(error) === "ECONNREFUSED"
        ? `No console answers at ${this.url}. Start it, or check the address.`
        : `Could not reach the console at ${this.url} (${causeOf(error).trim()}). Check the address and the network.`;
    return new Refusal("unavailable", message);
  }
}

export function addConsoleOptions(command: Command): Command {
  return command
    .option("--url <url>", "the console's address")
    .option("--token <token>", "a token for that console (or set COUNTERSIGN_TOKEN)")
    .option(
      "--data <dir>",
      `call the console running on this folder, as its operator (default: ${defaultDataFolder()})`,
    );
}

export function openConsole({ url, token, data }: ConsoleOptions): ConsoleClient {
  if (url !== undefined && data !== undefined)
    throw new Refusal("invalid", "Give --url or --data, not both.");
  // The operator's token never goes to an address that was typed.
  if (url !== undefined) return new ConsoleClient(url, token ?? (process.env.COUNTERSIGN_TOKEN || undefined));

  const folder = data === undefined ? defaultDataFolder() : resolveTypedPath(data);
  const operator = readOperator(folder);
  if (operator) return new ConsoleClient(operator.url, token ?? operator.token);
  const demo = defaultDataFolder(true);
  const advice =
    data === undefined && readOperator(demo)
      ? `For the demo, add --data ${demo}`
      : "Start it, or name another with --data, or with --url and --token";
  throw new Refusal("unavailable", `No console is running on ${folder}. ${advice}.`);
}
