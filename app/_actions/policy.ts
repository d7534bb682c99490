"use server";

import { asPerson, type Attempt } from "@/app/_server/attempt";
import type { PolicyError } from "@/lib/core/policy";
import { addBoundariesToDraft, checkDraft } from "@/lib/features/policy/draft";
import { replayDraft, type Replay } from "@/lib/features/policy/replay";
import { savePolicy, type PolicyDraft } from "@/lib/features/policy/save";
import { classifyUnknownTool } from "@/lib/features/policy/unknown-tools";

export async function check(text: string): Promise<Attempt<PolicyError[]>> {
  return asPerson((person) => checkDraft(person, text));
}

export async function replay(text: string): Promise<Attempt<Replay>> {
  return asPerson((person) => replayDraft(person, text));
}

export async function save(draft: PolicyDraft): Promise<Attempt<number>> {
  return asPerson((person) => savePolicy(person, draft));
}

export async function classify(name: string, score: number): Promise<Attempt<number>> {
  return asPerson((person) => classifyUnknownTool(person, { name, score }));
}

export async function addBoundaries(
  text: string,
  agentsMd: string,
): Promise<Attempt<{ text: string; names: string[] }>> {
  return asPerson((person) => addBoundariesToDraft(person, { text, agentsMd }));
}
