// Shared by the files of which only the commands leave the machine.
import { recordOf, UNFAMILIAR } from "@/lib/core/risk/programs";
import { judgeScript } from "@/lib/core/risk/script";
import { launcherFor } from "@/lib/core/shell/launchers";
import { programName } from "@/lib/core/shell/step";
import { applyEdits } from "@/lib/core/text/edits";

const SCRIPT_PATH =
  /^"?(?:(?:\.\.?|~|\$\{?[A-Z_]+\}?|\/(?:tmp|usr|bin|home|Users|opt|var|srv|root|etc))\/|[\w/-]+\.sh$)/;
/** Taken out of their branches, these would end the script or move it. */
const STEERS = /^(?:exit|return|break|continue|shift|set|alias)$/;

/** A word that is surely meant as a command, and so is not a stray piece of a password. */
export function isProgram(name: string): boolean {
  const program = programName(name);
  if (STEERS.test(name)) return false;
  return (
    SCRIPT_PATH.test(name) ||
    (name === program && (recordOf(program) !== UNFAMILIAR || !!launcherFor(program)))
  );
}

/** A command with its secrets masked, and whether any rule meets it. */
export function examine(command: string): { masked: string; isRisky: boolean } {
  const { judgement, masks } = judgeScript(command, "shell", { trustedHosts: [] });
  const isRisky = judgement.hits.some(({ rule }) => rule !== "unknown_command" && rule !== "unparseable");
  return { masked: applyEdits(command, masks), isRisky };
}

/** Puts each piece, given in order with its offset in `text`, on the line that it came from. */
export function onTheirLines(text: string, pieces: [offset: number, piece: string][]): string {
  let [result, from, owed] = ["", 0, 0];
  for (const [offset, piece] of pieces) {
    owed += text.slice(from, offset).split("\n").length - 1;
    result += (owed > 0 ? "\n".repeat(owed) : result && "; ") + piece;
    [from, owed] = [Math.max(from, offset), Math.min(owed, 0) + 1 - piece.split("\n").length];
  }
  return `${result}\n`;
}
