import type { Differences, Ticked } from "@/lib/core/undo/types";

/** A target's texts are raw. Whoever keeps or shows them masks them. */
export type Attempt<T> = ({ ok: true } & T) | { ok: false; why: string; isSilent?: boolean };

/** What is known of how and when a call ended. */
export interface Ending {
  /** As the agent or the connector gave it. */
  result: unknown;
  /** By the adapter's clock, so it says something only on the agent's machine. */
  endedAt?: string;
  /** The longest that the call can have been over. */
  secondsLate: number;
  /** How long ago the call's session began. */
  sessionSeconds?: number;
  /** How long to wait for the target, where no agent is waiting. */
  waitSeconds?: number;
}

/** Deleted files that were older than the session, and that git does not have. */
export interface LostWork {
  files: number;
  first: string;
}

export interface RestoreOrder {
  id: string;
  maySend(): Promise<boolean>;
  ticked?: Ticked;
  /** The ticks of each earlier restore that still stands. What those took back is left out. */
  restored?: Ticked[];
  /** How long the restore should be reversible in turn. */
  keepSeconds?: number;
}

export type Restoration =
  /** `note` says where to find what it took away. Restoring the handle `reverse` takes this restore back. */
  | { status: "done"; differences: Differences; note?: string; reverse?: unknown }
  /** Something is no longer as the action left it, and nothing was touched. */
  | { status: "conflict"; differences: Differences }
  /** It is over, and things are as the action left them, unless it stopped `halfWay`. */
  | { status: "failed"; reason: string; halfWay?: true; differences?: Differences }
  /** Not yet known. `follow` is called again a little later. */
  | { status: "unknown"; reason: string };

/**
 * Something that can report the state an action will touch, and put it back. `Handle` is plain JSON, which the
 * console keeps encrypted from one step to the next. A target never changes an action, and never throws for a
 * fault on the other side.
 */
export interface Target<Handle> {
  /** Before anyone decides: could a snapshot be taken now? `leftOut` says why only in part. */
  survey(handle: Handle): Promise<Attempt<{ files?: number; leftOut?: string }>>;
  /** Just before the release. */
  snapshot(handle: Handle): Promise<Attempt<{ handle: Handle; leftOut?: string }>>;
  /**
   * After the action. `leftOut` says which changes may be someone else's, and so are not among the differences.
   * If it `isSilent`, it can be asked again.
   */
  readBack(
    handle: Handle,
    ended: Ending & { keepSeconds: number },
  ): Promise<Attempt<{ handle: Handle; differences: Differences; leftOut?: string; lostWork?: LostWork }>>;
  /** What an undo would put back, and what is in its way. Changes nothing. */
  compare(handle: Handle, restored?: Ticked[]): Promise<Attempt<{ differences: Differences }>>;
  /**
   * Compares, compensates and reads back. It calls `maySend` just before it sends anything that changes state,
   * and gives `unknown` without sending if that answers false.
   */
  restore(handle: Handle, undo: RestoreOrder): Promise<Restoration>;
  /** Finds out how a restore ended that may have been sent. It never sends it again. */
  follow(handle: Handle, undo: { id: string; secondsSinceSent: number }): Promise<Restoration>;
}
