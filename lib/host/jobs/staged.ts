import fs from "node:fs";
import { basename, join } from "node:path";
import type { JobOutcome, StagedRecord, WireJob } from "@/lib/core/api/companion-jobs";
import { messageOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { byHash, changeDigest } from "@/lib/core/staged/digest";
import type { Bounds } from "../companion/bounds";
import { confine } from "../companion/confine";
import { assertConfigInside, belongsToHome, profileAt } from "../companion/profiles";
import { entryAt } from "../files";
import type { HermesHome } from "../hermes/home";
import { readPreview, type StagedItem } from "../staged/read-previews";
import { planApply } from "./plan";
import type { Writer } from "./writer";

const RECORD_CHANGED = "The staged record changed after it was reviewed.";

function stale(cause: string): Refusal {
  return new Refusal("conflict", cause, { stale: true });
}

export function outcomeOf(error: unknown): JobOutcome {
  const status = error instanceof Refusal && error.details.stale ? "stale" : "failed";
  return { status, reason: `Nothing was changed. ${messageOf(error)}` };
}

/** Carries out the decision on a staged write. */
export async function applyOrDiscard(
  writer: Writer,
  bounds: Bounds,
  { id, home, body }: WireJob<"apply" | "discard">,
): Promise<JobOutcome> {
  if (belongsToHome(bounds, home) && !entryAt(home))
    return { status: "gone", reason: "Nothing was changed. The profile has been removed." };
  const profile = profileAt(bounds, home);
  assertConfigInside(bounds, profile);
  if (body.kind === "discard") return discard(bounds, profile, body);

  // Hermes locks a memory file while it rewrites it, and has no lock for a skill.
  const locked = body.subsystem === "memory" ? asApproved(bounds, profile, body).preview.files : [];
  const { keepSeconds } = body;
  return writer.write({
    id,
    profile,
    paths: locked.map(({ path }) => bounds.locateContent(join(profile.path, path))),
    plan: () => planApply(bounds, profile.path, asApproved(bounds, profile, body)),
    keep: keepSeconds === undefined ? undefined : { snapshotId: id, keepSeconds },
  });
}

/** The record as it would apply now, if that is what was approved. */
function asApproved(bounds: Bounds, profile: HermesHome, record: StagedRecord): StagedItem {
  const item = readPreview(profile.path, record.subsystem, record.id);
  if (!item) throw stale("The staged record is gone.");
  const preview = confine(bounds, profile.path, item.preview);
  if (preview.recordHash !== record.recordHash) throw stale(RECORD_CHANGED);
  if (preview.status !== "ready") throw stale(preview.cause ?? "The write is not ready.");
  if (changeDigest(byHash(preview)) !== record.changeDigest)
    throw stale("A file changed after it was reviewed.");
  return item;
}

/** Needs no journal: done again after a crash, it finds the record gone. */
function discard(bounds: Bounds, profile: HermesHome, record: StagedRecord): JobOutcome {
  const folder = bounds.locate(join(profile.path, "pending", record.subsystem));
  const item = readPreview(profile.path, record.subsystem, record.id);
  if (!item) return { status: "gone" };
  if (item.preview.recordHash !== record.recordHash) throw stale(RECORD_CHANGED);
  bounds.inFolder(folder, (named, sync) => {
    fs.unlinkSync(named(basename(item.recordPath)));
    sync();
  });
  return { status: "done" };
}
