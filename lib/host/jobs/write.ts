// A person's change to a profile's skills, memory or config.
import type { JobAnswer, JobBody, JobOutcome } from "@/lib/core/api/companion-jobs";
import { Refusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import { STAGED_LIMITS } from "@/lib/core/staged/types";
import type { Bounds } from "../companion/bounds";
import { assertConfigInside } from "../companion/profiles";
import { CONFIG_FILE, Reported } from "../companion/reported";
import { entryAt } from "../files";
import type { HermesHome } from "../hermes/home";
import type { Writer } from "./writer";

type Body = Extract<JobBody, { kind: "write" }>;

/** On the console's word nothing becomes setuid, setgid, sticky or writable by everyone. */
const WIDEST_MODE = 0o775;
const OWNER_MAY_READ = 0o400;

export function answerOf({ status, reason = "", kept }: JobOutcome): JobAnswer<"write"> {
  if (status === "done") return { status, kept: kept ?? { whyNot: "No copy was kept." } };
  return { status: status === "unknown" ? status : "refused", reason };
}

export async function write(
  writer: Writer,
  bounds: Bounds,
  profile: HermesHome,
  id: string,
  { files: given, snapshotId, keepSeconds }: Body,
): Promise<JobAnswer<"write">> {
  assertConfigInside(bounds, profile);
  const reported = new Reported(bounds, profile);
  const names = given.map(({ path }) => path);
  const files = given.map(({ path: name, before, content, mode: asked }) => {
    const after = content === null ? null : Buffer.from(content, "base64");
    if (after && after.length > STAGED_LIMITS.fileBytes) {
      throw new Refusal("too_large", `${name} would be over the limit of 1 MiB.`);
    }
    const isSet = asked !== undefined && after !== null && name !== CONFIG_FILE;
    const mode = isSet ? (asked & WIDEST_MODE) | OWNER_MAY_READ : undefined;
    return { name, path: reported.locate(name, names), before, after, mode };
  });
  const paths = files.map(({ path }) => path);
  if (new Set(paths).size < paths.length) throw new Refusal("invalid", "The write names one file twice.");

  const plan = () => {
    for (const { name, path, before } of files) {
      const found = bounds.read(path);
      if ((found ? sha256(found) : null) !== before) {
        throw new Refusal("conflict", `${name} has changed since the console last saw it.`);
      }
    }
    return files.filter(
      ({ path, before, after, mode }) =>
        before !== (after && sha256(after)) ||
        (mode !== undefined && mode !== (entryAt(path)!.mode & 0o7777)),
    );
  };
  return answerOf(await writer.write({ id, profile, paths, plan, keep: { snapshotId, keepSeconds } }));
}
