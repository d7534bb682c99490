import { setTimeout as sleep } from "node:timers/promises";
import { currentClaims, personOrRefuse } from "@/app/_server/session";
import { respond } from "@/app/api/_http/respond";
import { sessionOwner } from "@/lib/features/people/sessions";
import { watchChanges } from "@/lib/features/settings/status";
import { eventStream } from "./event-stream";

const BURST_MS = 150;
/** The browser then reconnects. Proxies cut streams that stay idle. */
const LIFETIME_MS = 50_000;

/** Server-sent events that say only "something changed". The page then reads with its own authority. */
export function GET(request: Request): Promise<Response> {
  return respond(async () => {
    const [person, claims] = [await personOrRefuse(), await currentClaims()];
    return eventStream(request, async (send, ended) => {
      const signedOut = new AbortController();
      const signal = AbortSignal.any([ended, signedOut.signal]);
      const tell = async (): Promise<void> =>
        (await sessionOwner(claims)) ? send("data: changed\n\n") : signedOut.abort();
      let burst: NodeJS.Timeout | undefined;
      const unwatch = watchChanges(person, () => {
        burst ??= setTimeout(() => {
          burst = undefined;
          tell().catch(() => signedOut.abort());
        }, BURST_MS);
      });
      void send("retry: 500\n\n");
      await sleep(LIFETIME_MS, undefined, { signal }).catch(() => undefined);
      unwatch();
      clearTimeout(burst);
    });
  });
}
