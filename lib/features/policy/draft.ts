import { z } from "zod";
import { importBoundaries, parsePolicy, type PolicyError } from "@/lib/core/policy";
import { parseOrRefuse } from "@/lib/core/refusal";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { refuseErrors } from "./save";

export function checkDraft(actor: Actor, text: unknown): PolicyError[] {
  requireAbility(actor, "secure");
  const parsed = parsePolicy(parseOrRefuse(z.string(), text));
  return parsed.ok ? [] : parsed.errors;
}

/** Adds an AGENTS.md's boundaries to a draft. Nothing is in force until the draft is saved. */
export function addBoundariesToDraft(actor: Actor, input: unknown): { text: string; names: string[] } {
  requireAbility(actor, "secure");
  const { text, agentsMd } = parseOrRefuse(z.object({ text: z.string(), agentsMd: z.string() }), input);
  const imported = importBoundaries(text, agentsMd);
  if (!imported.ok) throw refuseErrors(imported.errors, "The file");
  return { text: imported.text, names: imported.names };
}
