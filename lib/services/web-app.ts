import type { IncomingMessage, ServerResponse } from "node:http";
import type { KnownPath } from "@/lib/core/http/routes";
import { singleton } from "./singleton";

export interface Api {
  findPath(path: string): KnownPath | undefined;
  serve(request: IncomingMessage, response: ServerResponse): unknown;
}

/** What the web app's bundle gives the launcher, which is another bundle in the same process. */
export interface WebApp {
  api: Api;
  /** Ends the background jobs, before the database is stopped. */
  shutDown(): Promise<void>;
}

interface Handover {
  started: Promise<WebApp>;
  give(app: WebApp): void;
  app?: WebApp;
}

export function webApp(): Handover {
  return singleton("web app", () => {
    const handover = {} as Handover;
    handover.started = new Promise((resolve) => (handover.give = (app) => resolve((handover.app = app))));
    return handover;
  });
}
