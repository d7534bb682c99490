import { setMaxListeners } from "node:events";
import { singleton } from "./singleton";

/** Aborted when this replica shuts down, which ends its streams, long-polls and background work. */
export function stopping(): AbortController {
  return singleton("stopping", () => {
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    return controller;
  });
}
