import { newTokenSchema } from "@/lib/core/api/access";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { readHostConnection } from "@/lib/host/companion/state";
import { defaultNames, type HermesHome } from "@/lib/host/hermes/home";
import { ConsoleClient, type ConsoleOptions, openConsole } from "../console-client";
import { isBarred, revoke } from "../connecting/tokens";

/** The way to the console. */
export interface Link {
  open(stop: AbortSignal): Promise<ConsoleClient>;
  /** Whether a token that the console refused has since been replaced. */
  hasNewToken?(): boolean;
  close?(): Promise<void>;
}

function givenLink(options: ConsoleOptions): Link {
  if (options.token === undefined && !process.env.COUNTERSIGN_TOKEN) {
    throw new Refusal("invalid", "--url needs a host's token, in --token or COUNTERSIGN_TOKEN.");
  }
  const client = openConsole(options);
  return { open: async () => client };
}

/** The operator's token is used only to make a host's, which lasts for this run. */
function operatorLink(options: ConsoleOptions, home: HermesHome): Link {
  let made: { url: string; token: string } | undefined;
  return {
    async open(signal) {
      const operator = openConsole(options);
      const request = { role: "host", name: defaultNames(home).host };
      const { token } =
        made ?? parseOrRefuse(newTokenSchema, await operator.request("POST", "/tokens", request, { signal }));
      made = { url: operator.url, token };
      return new ConsoleClient(made.url, token);
    },
    async close() {
      if (made) await revoke(made, "host");
    },
  };
}

function storedLink(home: HermesHome): Link | undefined {
  const first = readHostConnection(home);
  if (!first) return undefined;
  let used = first;
  return {
    async open() {
      used = readHostConnection(home) ?? used;
      return new ConsoleClient(used.url, used.token);
    },
    hasNewToken: () => (readHostConnection(home) ?? used).token !== used.token,
  };
}

export function stopIfBarred(link: Link, error: unknown): void {
  if (!isBarred(error) || !error.details.status || link.hasNewToken?.()) return;
  throw new Refusal(
    error.code,
    `The console does not accept this as a host's token. ${error.message} Run \`countersign connect\`, or give another.`,
  );
}

export function chooseLink(options: ConsoleOptions, home: HermesHome): Link {
  if (options.url !== undefined || options.token !== undefined) return givenLink(options);
  const link = options.data === undefined ? storedLink(home) : operatorLink(options, home);
  if (link) return link;
  throw new Refusal(
    "invalid",
    `${home.path} has no settings for the companion. Run \`countersign connect hermes\`, or give --data, or --url and --token.`,
  );
}
