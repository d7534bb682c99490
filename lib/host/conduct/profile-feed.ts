import {
  type AuditedSession,
  CONDUCT_LIMITS,
  type HistoryProblem,
  knownSessionsSchema,
} from "@/lib/core/api/conduct";
import { messageOf } from "@/lib/core/errors";
import { isRefusal, parseOrRefuse } from "@/lib/core/refusal";
import { plainLine } from "@/lib/core/text/inert";
import { version } from "@/package.json";
import type { Bounds } from "../companion/bounds";
import { batches, type Connection } from "../companion/connection";
import type { Change, ChangesRequest, FileNote } from "../sessions/changes";
import { historySignature } from "../sessions/signature";

/** A lock or a full disk can end with no change to the history's files. */
const RETRY_PROBLEMS_MS = 10 * 60_000;

export type Audit = (request: ChangesRequest, signal: AbortSignal) => AsyncIterable<Change>;

export type FeedSetting = Pick<ChangesRequest, "profile" | "conversations"> & {
  bounds: Bounds;
  audit: Audit;
};

/** Keeps the console's findings for one profile up to date, for the length of one connection. */
export class ProfileFeed {
  #revisions?: Map<string, string>;
  #files: FileNote[] = [];
  #audited?: { signature: string; until: number };

  constructor(
    private readonly setting: FeedSetting,
    private readonly connection: Connection,
  ) {}

  /** Throws only what the console answered, or that it did not. */
  async update(): Promise<void> {
    const revisions = (this.#revisions ??= await this.#open());
    const signature = await historySignature(this.setting.profile);
    if (this.#audited?.signature === signature && performance.now() < this.#audited.until) return;
    const problems = signature === "" ? [] : await this.#sendChanges(revisions);
    await this.#post("/conduct", { problems });
    this.#audited = {
      signature,
      until: problems.length > 0 ? performance.now() + RETRY_PROBLEMS_MS : Infinity,
    };
  }

  async #open(): Promise<Map<string, string>> {
    const answer = await this.#post("/conduct/open", { conversations: this.setting.conversations });
    const { sessions } = parseOrRefuse(knownSessionsSchema, answer);
    return new Map(sessions.map(({ session, revision }) => [session, revision]));
  }

  async #sendChanges(revisions: Map<string, string>): Promise<HistoryProblem[]> {
    const { audit, ...setting } = this.setting;
    const request = { ...setting, version, revisions: [...revisions], files: this.#files };
    const waiting: AuditedSession[] = [];
    const send = async (): Promise<void> => {
      for (const sessions of batches(waiting.splice(0), CONDUCT_LIMITS.sessionsPerRequest)) {
        await this.#post("/conduct", { sessions });
        for (const { session, revision } of sessions) revisions.set(session, revision);
      }
    };
    let problems: HistoryProblem[] = [];
    try {
      for await (const change of audit(request, this.connection.signal)) {
        if ("end" in change) ({ files: this.#files, problems } = change.end);
        else if (waiting.push(change.audited) === CONDUCT_LIMITS.sessionsPerRequest) await send();
      }
    } catch (error) {
      if (isRefusal(error) || this.connection.signal.aborted) throw error;
      const reason = plainLine(`The audit stopped early. ${messageOf(error)}`, CONDUCT_LIMITS.reason);
      problems = [{ path: plainLine(setting.profile, CONDUCT_LIMITS.path), reason }];
    }
    await send();
    return problems;
  }

  #post(path: string, body: object): Promise<unknown> {
    return this.connection.post(path, { home: this.setting.profile, ...body });
  }
}
