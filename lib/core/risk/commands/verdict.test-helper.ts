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

/** The lines of a table that is written as text. */
export const linesOf = (text: string): string[] =>
  text
    .trim()
    .split("\n")
    .map((line) => line.trim());

/** The commands whose worst rule is not this one, each with what it got. `passes` expects none. */
export function misjudged(rule: string, commands: string): string[] {
  return linesOf(commands).flatMap((command) => {
    const got = judgeShell(command, SHOP).hits.find(({ score }) => score >= HOLD_SCORE)?.rule ?? "passes";
    return got === rule ? [] : [`${command} => ${got}`];
  });
}
