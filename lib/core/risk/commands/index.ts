import type { Judgement, Place } from "../judgement";
import { Inspection } from "./inspection";

/** Judges every command that a line of shell would run. It runs nothing and never throws. */
export function judgeShell(command: string, place: Place): Judgement {
  const inspection = new Inspection(place, command.length);
  const { machine } = inspection;
  return inspection.judge(() => {
    const nul = command.indexOf("\0");
    // No shell can be handed a NUL: some stop at it and some drop it.
    if (nul >= 0) inspection.problem("unparseable", [nul, nul + 1], 0);
    machine.whole(command);
  });
}
