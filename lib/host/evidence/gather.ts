// Judges a call beside the disk, to learn what the console will ask about it.
import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { gatheredSchema, isLocalBackend, type SentEvidence } from "@/lib/core/evidence/sent";
import type { Gathered } from "@/lib/core/evidence/topics";
import { assessNotingUnseen } from "@/lib/core/evidence/unseen";
import { hasTooManyValues } from "@/lib/core/gate/call-size";
import { LIMITS } from "@/lib/core/limits";
import { DEFAULT_POLICY, type Policy } from "@/lib/core/policy";
import { assessUnlessPlainRead } from "@/lib/core/risk/assess";
import type { Assessment, Call } from "@/lib/core/risk/types";
import { isFolder } from "../paths";
import { DiskEvidence } from "./disk";
import type { Downloads } from "./downloads";
import type { SessionExports } from "./exports";

/** What is known of the calls before this one. */
interface Past {
  /** When its session began. */
  since?: number;
  /** The project that its working folder lies in. */
  workspace?: string;
  downloads: Downloads;
  exports?: SessionExports;
}

/** For the fields that an adapter adds. A conversation that does not fit is left out. */
const REST_OF_REQUEST_BYTES = 4096;

/** Undefined where the call cannot be seen: in a container, or in a folder that is not on this machine. */
export function diskFor(
  { cwd, home = homedir(), backend, args }: Call,
  past?: Past,
): DiskEvidence | undefined {
  const isHere = isLocalBackend(backend) && cwd !== undefined && isAbsolute(cwd) && isFolder(cwd);
  if (!isHere) return undefined;
  // Most calls start at the top of their project, and then send nothing about it.
  const workspace = past?.workspace === cwd && !args.workdir ? undefined : past?.workspace;
  return new DiskEvidence({ cwd, home, ...past, workspace });
}

function noteEffects(assessment: Assessment, { downloads, exports }: Past): void {
  if (assessment.blockedBy) return;
  if (!assessment.readOnly) downloads.note(assessment);
  exports?.note(assessment);
}

/** `gathered` is undefined where the call cannot be seen. */
export function judgeOnDisk(
  call: Call,
  policy: Policy,
  past: Past,
): { assessment: Assessment; gathered?: Gathered } {
  const disk = diskFor(call, past);
  const { assessment } = assessNotingUnseen(call, policy, { evidence: disk });
  if (disk) noteEffects(assessment, past);
  return { assessment, gathered: disk?.gathered };
}

/** As `judgeOnDisk`, for the companion, which needs no verdict. Undefined where the call cannot be seen. */
export function gather(call: Call, past: Past): { gathered: Gathered; readOnly: boolean } | undefined {
  const disk = diskFor(call, past);
  if (!disk) return undefined;
  const assessment = assessUnlessPlainRead(call, DEFAULT_POLICY, { evidence: disk });
  if (assessment) noteEffects(assessment, past);
  return { gathered: disk.gathered, readOnly: assessment?.readOnly ?? true };
}

/** The console refuses a request with a NUL or half a surrogate pair in it. A shell skips a NUL too. */
const storable = (_key: string, value: unknown): unknown =>
  typeof value === "string" ? value.replaceAll("\0", "").toWellFormed() : value;

/** As JSON spells them. Most evidence has neither, and is then spared the look at each value. */
const MAYBE_UNSTORABLE = /\\u(?:0000|d[89a-f])/;

/** Never more than the console takes, so that a call is held for its size, and not refused. */
export function toSend(gathered: Gathered, call: Call): SentEvidence {
  if (Object.keys(gathered).length === 0) return { evidence: {} };
  const plain = JSON.stringify(gathered);
  const text = MAYBE_UNSTORABLE.test(plain) ? JSON.stringify(gathered, storable) : plain;
  const bytes = Buffer.byteLength(text) + Buffer.byteLength(JSON.stringify(call)) + REST_OF_REQUEST_BYTES;
  const fits = bytes <= LIMITS.requestBytes && !hasTooManyValues(gathered);
  const evidence = fits
    ? gatheredSchema.safeParse(text === plain ? gathered : JSON.parse(text)).data
    : undefined;
  return evidence ? { evidence } : { evidenceFailed: "too_large" };
}
