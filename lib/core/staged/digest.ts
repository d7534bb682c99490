import { canonicalJson } from "../json/canonical";
import { sha256 } from "../sha256";
import type { Preview } from "./types";

/** A preview as it travels: each content replaced by its SHA-256. */
export function byHash(preview: Preview): Preview<string> {
  const files = preview.files.map(({ path, before, after }) => ({
    path,
    before: before && sha256(before),
    after: after && sha256(after),
  }));
  return { ...preview, files };
}

/** What an approval is bound to: this record, these befores and these afters. */
export function changeDigest({ subsystem, id, recordHash, status, files }: Preview<string>): string {
  return sha256(canonicalJson({ subsystem, id, recordHash, status, files }));
}

/** Differs whenever anything about the preview does, so that only changed ones are sent again. */
export function revision(preview: Preview<string>): string {
  return sha256(canonicalJson(preview)).slice(0, 32);
}
