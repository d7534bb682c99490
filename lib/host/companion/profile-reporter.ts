import { dirname } from "node:path";
import { profileReplySchema, type ProfileReport, wantedSchema } from "@/lib/core/api/host";
import { messageOf } from "@/lib/core/errors";
import type { HostFacts } from "@/lib/core/hermes/posture";
import { parseOrRefuse } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import { byHash, revision } from "@/lib/core/staged/digest";
import { type Preview, STAGED_LIMITS } from "@/lib/core/staged/types";
import { countOf } from "@/lib/core/text/words";
import type { Bounds } from "./bounds";
import { BundledSkills } from "./bundled-skills";
import { confine } from "./confine";
import { type LedgerMark, readBlob, readLedger } from "./ledger";
import { assertConfigInside, readAgentToken, readWriteGates } from "./profiles";
import { readTracked, type Scan, Scanner, type TrackedFile } from "./scan";
import { defaultNames, type HermesHome } from "../hermes/home";
import { readHostFacts } from "../posture/facts";
import { readPreviews } from "../staged/read-previews";
import { batches, type Connection, REQUEST_BYTES } from "./connection";

const MOST_PROBLEMS = 20;
/** Reading them parses the config, which costs more than the rest of an idle look. */
const FACTS_MS = 5000;

type Reader = (hash: string) => Uint8Array | undefined;

/** By both clocks, since one can be set back and the other stands still while the machine sleeps. */
type Moment = [wall: number, steady: number];

const moment = (): Moment => [Date.now(), performance.now()];
const secondsSince = ([wall, steady]: Moment): number =>
  Math.max(Date.now() - wall, performance.now() - steady) / 1000;

/** `isReadable` is false for a profile that must not be read at all. */
type Look = Scan & { isReadable: boolean; facts: HostFacts; at: Moment };

interface Staged {
  preview: Preview<string>;
  contents: Map<string, Uint8Array>;
}

/** A file may have changed since it was hashed, and then the next report has it. */
function* encode(hashes: Iterable<string>, read: Reader): Generator<string> {
  for (const hash of new Set(hashes)) {
    let content: Uint8Array | undefined;
    try {
      content = read(hash);
    } catch {
      continue;
    }
    if (content && content.length <= STAGED_LIMITS.fileBytes && sha256(content) === hash) {
      yield Buffer.from(content).toString("base64");
    }
  }
}

async function sendContents(connection: Connection, hashes: Iterable<string>, read: Reader): Promise<void> {
  for (const contents of batches(encode(hashes, read), 500)) await connection.post("/contents", { contents });
}

/** Gives the contents that the body names and the console still lacks. */
async function sendNaming(connection: Connection, path: string, body: object): Promise<string[]> {
  return parseOrRefuse(wantedSchema, await connection.post(path, body)).wantedContents;
}

function withinLimits(report: ProfileReport): ProfileReport {
  const fits = Buffer.byteLength(JSON.stringify({ ...report, problems: [] })) < REQUEST_BYTES;
  const all = fits ? report.problems : ["The list of files is over the limit of 2 MiB.", ...report.problems];
  const more = all.length > MOST_PROBLEMS ? [`And ${all.length - MOST_PROBLEMS + 1} more.`] : [];
  const problems = [...all.slice(0, MOST_PROBLEMS - more.length), ...more].map((text) => text.slice(0, 1000));
  return { ...report, ...(!fits && { files: null, unkept: undefined }), problems };
}

/** Keeps the console's picture of one profile up to date. */
export class ProfileReporter {
  readonly #scanner: Scanner;
  readonly #bundled: BundledSkills;
  #ledgerMark?: LedgerMark;
  #profileId?: string;
  /** The listing that the console has, and when a look last found the files so. */
  #taken?: { signature: string; seenAt: Moment };
  #facts?: { facts: HostFacts; signature: string; at: number };

  constructor(
    private readonly bounds: Bounds,
    private readonly profile: HermesHome,
    private readonly canaryTasks?: number,
  ) {
    this.#scanner = new Scanner(bounds, profile);
    this.#bundled = new BundledSkills(profile);
  }

  /** After a lost connection, the console may be one that was restored from a backup. */
  forget(): void {
    this.#taken = undefined;
  }

  look(): Look {
    const at = moment();
    try {
      assertConfigInside(this.bounds, this.profile);
      const scan = this.#scanner.scan();
      const facts = this.#readFacts(scan.signature);
      const files = scan.files && !this.#bundled.isBeingCopied(scan.files) ? scan.files : null;
      const signature = scan.signature + JSON.stringify([facts, files === null]);
      if (this.#taken?.signature === signature) this.#taken.seenAt = at;
      return { ...scan, files, signature, isReadable: true, facts, at };
    } catch (error) {
      const cause = messageOf(error);
      return {
        at,
        files: null,
        unkept: [],
        problems: [cause],
        folders: [this.profile.path],
        signature: cause,
        isReadable: false,
        facts: { configWithheld: true },
      };
    }
  }

  /** Ends the review of a profile's records once it is no longer part of the home. */
  async sendRemoval(connection: Connection): Promise<void> {
    const { profile } = this;
    await connection.post("/profiles", {
      home: profile.path,
      name: defaultNames(profile).agent,
      writeGates: null,
      problems: [],
      files: null,
      records: [],
      facts: { removed: true },
    } satisfies ProfileReport);
  }

  /** Gives the problems that it told the console of. */
  async send(connection: Connection, scan: Look): Promise<string[]> {
    const { bounds, profile } = this;
    const problems = [...scan.problems];
    const staged = scan.isReadable ? this.#readStaged(problems) : [];
    const ledger = scan.isReadable ? this.#readLedger(problems) : { entries: [] };
    const taken = this.#taken;
    this.forget();
    const report = withinLimits({
      home: profile.path,
      name: defaultNames(profile).agent,
      agentToken: readAgentToken(bounds, profile, connection.client.url),
      writeGates: scan.isReadable ? readWriteGates(profile) : null,
      problems,
      facts: scan.facts,
      canaryTasks: this.canaryTasks,
      files: scan.files?.map((file) => this.#listed(file)) ?? null,
      unkept: scan.files ? scan.unkept : undefined,
      unchangedSecondsAgo: taken && secondsSince(taken.seenAt),
      records: staged.map(({ preview }) => ({
        subsystem: preview.subsystem,
        id: preview.id,
        recordHash: preview.recordHash,
        revision: revision(preview),
      })),
    });
    const reply = await connection.post("/profiles", report);
    const { profileId, wantedContents, wantedPreviews } = parseOrRefuse(profileReplySchema, reply);
    if (report.files) this.#taken = { signature: scan.signature, seenAt: scan.at };

    const tracked = new Map(scan.files?.map((file) => [file.sha256, file]));
    const fromFiles: Reader = (hash) => {
      const file = tracked.get(hash);
      return file && (file.content ?? readTracked(bounds, file));
    };
    await sendContents(connection, wantedContents, fromFiles);

    const names = new Set(wantedPreviews.map(({ subsystem, id }) => `${subsystem}/${id}`));
    const wanted = staged.filter(({ preview }) => names.has(`${preview.subsystem}/${preview.id}`));
    const contents = new Map(wanted.flatMap((each) => [...each.contents]));
    const fromPreviews: Reader = (hash) => contents.get(hash);
    const untracked = [...contents.keys()].filter((hash) => !tracked.has(hash));
    await sendContents(connection, untracked, fromPreviews);
    const previews = wanted.map(({ preview }) => preview);
    for (const batch of batches(previews, 100)) {
      const missing = await sendNaming(connection, `/profiles/${profileId}/previews`, { previews: batch });
      if (missing.length === 0) continue;
      await sendContents(connection, missing, fromPreviews);
      await sendNaming(connection, `/profiles/${profileId}/previews`, { previews: batch });
    }

    for (const batch of batches(ledger.entries, 100)) {
      const named = new Set(
        batch.flatMap(({ files }) => files.flatMap(({ before, after }) => [before, after])),
      );
      const lacking = await sendNaming(connection, `/profiles/${profileId}/ledger`, { entries: batch });
      const missing = lacking.filter((hash) => named.has(hash));
      await sendContents(connection, missing, (hash) => readBlob(bounds, profile.path, hash));
    }
    // A console that does not know the profile by the same id has not seen the earlier part of the ledger.
    this.#ledgerMark = (this.#profileId ?? profileId) === profileId ? ledger.mark : undefined;
    this.#profileId = profileId;
    return report.problems;
  }

  #listed(file: TrackedFile): NonNullable<ProfileReport["files"]>[number] {
    const { path, sha256, mode, bytes } = file;
    return { path, sha256, mode, bytes, bundled: this.#bundled.has(file) || undefined };
  }

  #readFacts(signature: string): HostFacts {
    if (this.#facts?.signature !== signature || performance.now() - this.#facts.at > FACTS_MS) {
      const facts = readHostFacts(this.profile.path, (path) => this.#isInBounds(path));
      this.#facts = { facts, signature, at: performance.now() };
    }
    return this.#facts.facts;
  }

  /** The config names hook scripts, and what it names must not widen what the companion reads. */
  #isInBounds(path: string): boolean {
    try {
      if (dirname(path) === this.profile.plugin) this.bounds.locate(path);
      else this.bounds.locateContent(path);
      return true;
    } catch {
      return false;
    }
  }

  #readStaged(problems: string[]): Staged[] {
    const read = readPreviews(this.profile.path);
    problems.unshift(...read.problems);
    return read.items.map((item) => {
      const full = confine(this.bounds, this.profile.path, item.preview);
      const preview = byHash(full);
      const contents = new Map<string, Uint8Array>(item.record ? [[preview.recordHash, item.record]] : []);
      for (const [index, file] of full.files.entries()) {
        for (const side of ["before", "after"] as const) {
          const [hash, content] = [preview.files[index]?.[side], file[side]];
          if (hash && content) contents.set(hash, content);
        }
      }
      return { preview, contents };
    });
  }

  #readLedger(problems: string[]): ReturnType<typeof readLedger> {
    try {
      const ledger = readLedger(this.bounds, this.profile.path, this.#ledgerMark);
      if (ledger.mark?.unread)
        problems.push(`${countOf(ledger.mark.unread, "line")} of the curator's ledger could not be read.`);
      return ledger;
    } catch (error) {
      problems.push(messageOf(error));
      return { entries: [] };
    }
  }
}
