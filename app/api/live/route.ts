import { personOrRefuse } from "@/app/_server/session";
import { respond } from "@/app/api/_http/respond";
import { watchChanges } from "@/lib/features/settings/status";
import { stopping } from "@/lib/services/stopping";

const BURST_MS = 150;
/** The browser then reconnects, which checks its session again. Proxies also cut streams that stay idle. */
const LIFETIME_MS = 50_000;

/** Server-sent events that say only "something changed". The page then reads with its own authority. */
export function GET(request: Request): Promise<Response> {
  return respond(async () => {
    const person = await personOrRefuse();
    let release = (): void => undefined;
    const stream = new ReadableStream<string>({
      start(controller) {
        let burst: NodeJS.Timeout | undefined;
        const unwatch = watchChanges(person, () => {
          burst ??= setTimeout(() => {
            burst = undefined;
            controller.enqueue("data: changed\n\n");
          }, BURST_MS);
        });
        const end = (): void => {
          release();
          controller.close();
        };
        const lifetime = setTimeout(end, LIFETIME_MS);
        const signals = [request.signal, stopping().signal];
        signals.forEach((signal) => signal.addEventListener("abort", end));
        release = () => {
          unwatch();
          [burst, lifetime].forEach(clearTimeout);
          signals.forEach((signal) => signal.removeEventListener("abort", end));
        };
        controller.enqueue("retry: 500\n\n");
      },
      cancel: () => release(),
    });
    return new Response(stream.pipeThrough(new TextEncoderStream()), {
      headers: {
        "content-type": "text/event-stream",
        "cache-control": "no-store, no-transform",
        "x-accel-buffering": "no",
      },
    });
  });
}
