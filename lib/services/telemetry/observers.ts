import type { WireAction } from "@/lib/core/api/actions";
import type { State, Transition } from "@/lib/core/gate/lifecycle";
import type { Action } from "../db/generated/client";
import { logFault } from "../log";
import { singleton } from "../singleton";

/** A proposal that got its verdict. */
export interface Proposed {
  action: WireAction;
  agentId: string;
  seconds: number;
  traceparent: string | null;
  /** Worked out only for an observer that asks. */
  identify(): { digest: string; callId: string | undefined };
}

/** A change of state that has committed. */
export interface Moved {
  action: Action;
  from: State;
  via: Transition;
  at: Date;
}

/** The log, the metrics or the spans. */
export interface Observer {
  proposed?(event: Proposed): void;
  proposalRefused?(code: string): void;
  moved?(event: Moved): void;
  jobFailed?(doing: string): void;
  /** Sends what is still queued. */
  close?(): Promise<void>;
}

export function observers(): Observer[] {
  return singleton("observers", () => []);
}

/** Never throws, since what is being told has already happened. */
export function tellObservers(tell: (observer: Observer) => void): void {
  for (const observer of observers()) {
    try {
      tell(observer);
    } catch (error) {
      logFault("Monitoring failed", error);
    }
  }
}
