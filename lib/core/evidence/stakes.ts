// What a held call's targets held when it was shown, to compare at its claim.
import type { FileKind, Loss } from "./loss";
import type { Gathered } from "./topics";

/** Counts of files. */
export interface Stake {
  all: number;
  /** From before the session. */
  older: number;
  /** Secrets and databases, as kinds and not files: a database gains a journal whenever it is opened. */
  precious: number;
  /** Made or changed during the session, so that something may be at work there. */
  fresh: number;
}

/** What programs write by themselves while a call waits. */
const GROWS_BY_ITSELF =
  /\.(?:log|out|tmp|pid|lock|sock|swp|cache)(?:[.\d-]*|\.\d+\.gz)$|-(?:shm|wal|journal)$|\/\.DS_Store$|\/\.?(?:logs?|caches?)\//i;

function stakeOf({ kinds }: Loss): Stake {
  const count = (...among: FileKind[]): number =>
    among.reduce((sum, kind) => sum + (kinds[kind]?.files ?? 0), 0);
  return {
    all: count("made", "changed", "committed", "older", "edited"),
    older: count("older", "edited"),
    precious: Number(Boolean(kinds.secret)) + Number(Boolean(kinds.database)),
    fresh: count("made", "changed", "built"),
  };
}

/** By a name for each question. One that was not looked through to its end cannot be compared. */
function lossesIn(
  { loss = [], discard = [] }: Gathered,
  nameOf: (question: string) => string,
): [string, Loss][] {
  return [...loss, ...discard].flatMap(([question, answer]): [string, Loss][] =>
    "known" in answer && !answer.known.isPartial ? [[nameOf(question), answer.known]] : [],
  );
}

export function stakesIn(gathered: Gathered, nameOf: (question: string) => string): Record<string, Stake> {
  return Object.fromEntries(lossesIn(gathered, nameOf).map(([name, loss]) => [name, stakeOf(loss)]));
}

/**
 * Whether a target holds work that it did not when it was shown. The agent has been waiting, so a new file in a place
 * where nothing was being written is someone else's, unless it looks like a log or a cache.
 */
export function gainedWork(
  shown: Record<string, Stake>,
  now: Gathered,
  nameOf: (question: string) => string,
): boolean {
  return lossesIn(now, nameOf).some(([name, loss]) => {
    const [was, is] = [shown[name], stakeOf(loss)];
    if (!was) return false;
    if (is.older > was.older || is.precious > was.precious) return true;
    const added = loss.kinds.made ?? loss.kinds.changed;
    return was.fresh === 0 && is.all > was.all && added !== undefined && !GROWS_BY_ITSELF.test(added.first);
  });
}

/** Where links lead and which databases are named. Empty where there are none. */
export function destinationsIn({ link = [], database = [] }: Gathered): unknown[] {
  return [...link, ...database].filter(
    ([, answer]) => "known" in answer && Object.keys(answer.known).length > 0,
  );
}
