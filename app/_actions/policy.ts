"use server";

import { personAction } from "@/app/_server/attempt";
import { addBoundariesToDraft, checkDraft } from "@/lib/features/policy/draft";
import { replayDraft } from "@/lib/features/policy/replay";
import { savePolicy, type PolicyDraft } from "@/lib/features/policy/save";
import { classifyName, type UnclassifiedKind } from "@/lib/features/policy/unclassified";

export const check = personAction(checkDraft);

export const replay = personAction(replayDraft);

export const save = personAction((person, draft: PolicyDraft) => savePolicy(person, draft));

export const classify = personAction((person, kind: UnclassifiedKind, name: string, score: number) =>
  classifyName(person, { kind, name, score }),
);

export const addBoundaries = personAction((person, text: string, agentsMd: string) =>
  addBoundariesToDraft(person, { text, agentsMd }),
);
