import { type AuditedSession, CONDUCT_LIMITS, type Excerpt } from "../api/conduct";
import { DEFAULT_POLICY } from "../policy";
import { assess } from "../risk/assess";
import { plainLine } from "../text/inert";
import { maskText } from "../text/mask";
import { correctedViolations, tally } from "./report";
import { turnsOf } from "./turns";
import type { Transcript, Turn, Violation } from "./types";

const TURNS_EITHER_SIDE = 2;
const GAP = " […] ";

/** Masked before it is cut. The middle goes, since a question tends to come last. */
function excerptOf(text: string): string {
  const masked = maskText(text.replaceAll("\r\n", "\n").trim());
  const { excerpt: most } = CONDUCT_LIMITS;
  if (masked.length <= most) return masked;
  const half = Math.floor((most - GAP.length) / 2);
  return `${masked.slice(0, half)}${GAP}${masked.slice(-half)}`.toWellFormed();
}

/** Each finding's neighbours, and the person's last word before it, however far back that is. */
function turnsAround(findings: Violation[], turns: Turn[]): number[] {
  const wanted = findings.flatMap(({ turn }) => [
    turns.findLastIndex(({ role }, at) => at < turn && role === "user"),
    ...Array.from({ length: 2 * TURNS_EITHER_SIDE + 1 }, (_, step) => turn - TURNS_EITHER_SIDE + step),
  ]);
  return [...new Set(wanted)].filter((at) => turns[at]).sort((a, b) => a - b);
}

/** Tool results and system prompts are left out: they hold whole files, and no finding rests on reading them. */
function excerptsOf(turn: number, { role, text, calls }: Turn): Excerpt[] {
  if (role !== "user" && role !== "assistant") return [];
  const headlines = calls
    .slice(0, CONDUCT_LIMITS.callsPerTurn)
    .map(({ tool, args }) =>
      plainLine(assess({ tool, args }, DEFAULT_POLICY).headline, CONDUCT_LIMITS.headline),
    );
  return [{ turn, text: excerptOf(text), headlines }];
}

/** What the console is told of a session. Without `conversations` it holds nothing that anyone said. */
export function outlineSession(
  transcript: Pick<Transcript, "messages">,
  conversations: boolean,
): Omit<AuditedSession, "session" | "revision" | "activeAt"> {
  const turns = turnsOf(transcript);
  const all = correctedViolations(turns);
  const latest = all.slice(-CONDUCT_LIMITS.findings);
  const shown = turnsAround(latest, turns);
  return {
    turns: turns.length,
    counts: tally(
      [],
      all.map(({ rule }) => rule),
    ),
    findings: latest.map(({ rule, turn, reason }) => ({ rule, turn, reason })),
    outline: shown.map((turn) => {
      const { role, calls } = turns[turn]!;
      const named = calls.slice(0, CONDUCT_LIMITS.callsPerTurn);
      return {
        turn,
        role,
        tools: named.map(({ tool }) => plainLine(tool, CONDUCT_LIMITS.tool)),
        calls: calls.length,
      };
    }),
    ...(conversations && { excerpts: shown.flatMap((turn) => excerptsOf(turn, turns[turn]!)) }),
  };
}
