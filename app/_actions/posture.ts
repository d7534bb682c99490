"use server";

import { personAction } from "@/app/_server/attempt";
import { applyFix, previewFix } from "@/lib/features/posture/fix";
import { chooseBaseline, markReviewed } from "@/lib/features/posture/review";

export const preview = personAction((person, profileId: string, finding: string) =>
  previewFix(person, { profileId, finding }),
);

export const fix = personAction((person, profileId: string, finding: string, version: string) =>
  applyFix(person, { profileId, finding, version }),
);

export const review = personAction((person, profileId: string, seen: string[]) =>
  markReviewed(person, { profileId, seen }),
);

export const setBaseline = personAction((person, profileId: string, baseline: string) =>
  chooseBaseline(person, { profileId, baseline }),
);
