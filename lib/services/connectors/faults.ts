import { CONNECTOR_LIMITS, type Connector } from "@/lib/core/connectors/types";
import { plainLine } from "@/lib/core/text/inert";
import { MASK } from "@/lib/core/text/mask";
import { countOf } from "@/lib/core/text/words";

/** Failures to connect, after which nothing can have been sent. */
const NO_CONNECTION = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/;

/** What a connector did wrong, as the words that follow its name. */
export class ConnectorFault extends Error {
  override readonly name = "ConnectorFault";

  constructor(
    words: string,
    readonly status: "refused" | "unsent" | "lost",
  ) {
    super(words);
  }
}

export const tooLarge = (): ConnectorFault =>
  new ConnectorFault(
    `answered with more than the limit of ${CONNECTOR_LIMITS.replyBytes / 2 ** 20} MiB`,
    "lost",
  );

const tooSlow = (seconds: number): ConnectorFault =>
  new ConnectorFault(`did not answer within ${countOf(seconds, "second")}`, "lost");

/** Only a 4xx says that nothing was done: a redirect or a server's error can follow a change. */
export function statusFault(status: number, detail = ""): ConnectorFault {
  if (status < 400)
    return new ConnectorFault(`answered with a redirect (${status}), which is never followed`, "lost");
  return new ConnectorFault(
    `answered ${status}${detail && `: ${detail}`}`,
    status < 500 ? "refused" : "lost",
  );
}

/** Some servers repeat the credential that they were sent. */
export function withoutSecrets({ secrets }: Connector, text: string): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}

/** A library's own message can hold an address or a header, so only its code is passed on. */
function asFault(error: unknown): ConnectorFault {
  if (error instanceof Error && error.name === "ConnectorFault") return error as ConnectorFault;
  const code = (error as { cause?: { code?: unknown } } | undefined)?.cause?.code;
  if (typeof code !== "string")
    return new ConnectorFault("gave an answer that could not be understood", "lost");
  return NO_CONNECTION.test(code)
    ? new ConnectorFault(`could not be reached (${code})`, "unsent")
    : new ConnectorFault(`broke the connection (${code})`, "lost");
}

export function describeFault(
  connector: Connector,
  error: unknown,
): Pick<ConnectorFault, "status"> & { why: string } {
  const { message, status } = asFault(error);
  const words = plainLine(withoutSecrets(connector, message), 240);
  return { status, why: `The connector ${connector.name} ${words.replace(/\.$/, "")}.` };
}

/** Gives up on work that takes too long, and tells it to stop. */
export async function within<T>(seconds: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(() => {
      reject(tooSlow(seconds));
      stop.abort();
    }, seconds * 1000);
  });
  return Promise.race([work(stop.signal), late]).finally(() => clearTimeout(timer));
}
