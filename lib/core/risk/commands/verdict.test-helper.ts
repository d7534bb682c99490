import type { Judgement, Place } from "../judgement";
import { HOLD_SCORE } from "../types";
import { judgeShell } from ".";

export const VERDICTS = ["allow", "hold", "block"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const NOWHERE: Place = { trustedHosts: [] };
export const SHOP: Place = {
  cwd: "/home/dana/shop",
  home: "/home/dana",
  agentHome: "/home/dana/.hermes",
  trustedHosts: [],
};

export function verdictOf({ hits }: Judgement): Verdict {
  if (hits.some(({ floor }) => floor)) return "block";
  return hits.some(({ score }) => score >= HOLD_SCORE) ? "hold" : "allow";
}

export const verdictFor = (command: string, place = NOWHERE): Verdict =>
  verdictOf(judgeShell(command, place));
