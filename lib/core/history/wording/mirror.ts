import type { Wording } from "./wording";

export const MIRROR_WORDING = {
  "mirror.started": "File versions are mirrored to {place}",
  "mirror.failing": "The git mirror could not push: {cause}",
  "mirror.recovered": "The git mirror is pushing again",
} satisfies Record<string, Wording>;
