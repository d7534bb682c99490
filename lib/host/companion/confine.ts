import { resolve } from "node:path";
import { messageOf } from "@/lib/core/errors";
import type { Preview } from "@/lib/core/staged/types";
import type { Bounds } from "./bounds";

/** Hermes's config can put skills anywhere. A write beyond the companion's folders is invalid, and shows no file. */
export function confine(bounds: Bounds, profile: string, preview: Preview): Preview {
  try {
    for (const { path } of preview.files) bounds.locateContent(resolve(profile, path));
    return preview;
  } catch (error) {
    return { ...preview, status: "invalid", cause: messageOf(error).slice(0, 2000), files: [] };
  }
}
