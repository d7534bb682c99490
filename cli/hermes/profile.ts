// What connect, disconnect and doctor share.
import { configDiff } from "@/lib/core/hermes/config-diff";
import { isRefusal, type Refusal } from "@/lib/core/refusal";
import { type HermesHome, openHome } from "@/lib/host/hermes/home";
import type { Connection } from "@/lib/host/hermes/plugin-copy";
import { ConsoleClient, type ConsoleOptions, openConsole } from "../console-client";
import { resolveTypedPath } from "../data-folder";
import { causeOf, inertLine } from "../terminal";
import { typedCommand } from "../typed-command";

export interface ProfileOptions extends ConsoleOptions {
  home?: string;
}

export function chosenHome({ home }: ProfileOptions): HermesHome {
  return openHome(home === undefined ? undefined : resolveTypedPath(home));
}

/** The console that the flags name, if they name one. */
export function namedConsole(options: ConsoleOptions): ConsoleClient | undefined {
  return options.url === undefined && options.data === undefined ? undefined : openConsole(options);
}

export function asAgent({ url, token }: Connection): ConsoleClient {
  return new ConsoleClient(url, token);
}

export function isUnknownToken(error: unknown): boolean {
  return isRefusal(error) && error.code === "unauthenticated";
}

/** The token is unknown, or is of a kind that may not do this. */
export function isBarred(error: unknown): error is Refusal {
  return isRefusal(error) && ["unauthenticated", "forbidden"].includes(error.code);
}

/** Gives the cause when the token may still work. */
export async function revoke(
  connection: Connection,
  holder: "agent" | "host" = "agent",
): Promise<string | undefined> {
  try {
    await asAgent(connection).request("DELETE", `/${holder}/token`, undefined, {
      signal: AbortSignal.timeout(10_000),
    });
    return undefined;
  } catch (error) {
    return isUnknownToken(error) ? undefined : causeOf(error);
  }
}

/** Prints inert text after a label. In a terminal it is wrapped between words, under itself. */
export function say(text: string, label = ""): void {
  const width = (process.stdout.columns || Infinity) - label.length;
  const lines: string[] = [];
  for (const word of inertLine(text).split(" ")) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && joined.length < width) lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  console.log(label + lines.join(`\n${" ".repeat(label.length)}`));
}

export function showDiff(before: string, after: string): void {
  for (const line of configDiff(before, after)) console.log(`    ${line}`);
  console.log();
}

/** A command to copy, which is never wrapped. */
export function showCommand(command: string, home: string): void {
  console.log(`    ${typedCommand([...command.split(" "), "--home", home])}`);
}
