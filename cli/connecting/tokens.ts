import { isRefusal, type Refusal } from "@/lib/core/refusal";
import { ConsoleClient, type ConsoleOptions, openConsole } from "../console-client";
import { causeOf } from "../terminal";
import { say } from "./dialogue";

export interface Connection {
  url: string;
  token: string;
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

/** The flags name the console when it has moved. One that has stopped must not undo the rest. */
async function revokeAt(
  options: ConsoleOptions,
  connection: Connection,
  holder: "agent" | "host",
): Promise<string | undefined> {
  try {
    return await revoke({ ...connection, url: namedConsole(options)?.url ?? connection.url }, holder);
  } catch (error) {
    return causeOf(error);
  }
}

/** Revokes a token as part of disconnecting, and says how that went. */
export async function giveUpToken(
  options: ConsoleOptions,
  connection: Connection,
  holder: "agent" | "host",
): Promise<void> {
  const stillValid = await revokeAt(options, connection, holder);
  if (stillValid)
    say(
      `The ${holder}'s token was not revoked; do that in the console's Settings. ${stillValid}`,
      "Warning: ",
    );
  else say(`The ${holder}'s token is revoked.`);
}
