import type { Environment } from "../../evidence/exported";
import type { Judgement, Place } from "../judgement";
import { exportsOf, inherit } from "./exports";
import { Inspection } from "./inspection";

function walk(inspection: Inspection, command: string, environment?: Environment): Judgement {
  const { machine } = inspection;
  if (environment) inherit(machine.scope, environment);
  return inspection.judge(() => {
    const nul = command.indexOf("\0");
    // No shell can be handed a NUL: some stop at it and some drop it.
    if (nul >= 0) inspection.problem("unparseable", [nul, nul + 1], 0);
    machine.whole(command);
  });
}

const scoreOf = ({ hits }: Judgement): number => hits[0]?.score ?? 0;

function stricter(first: Judgement, second: Judgement): Judgement {
  return {
    ...(scoreOf(second) > scoreOf(first) ? second : first),
    readOnly: first.readOnly && second.readOnly,
    parts: [...first.parts, ...second.parts],
    contacts: [...first.contacts, ...second.contacts],
    changedPaths: [...new Set([...first.changedPaths, ...second.changedPaths])],
  };
}

/** Judges every command that a line of shell would run. It runs nothing and never throws. */
export function judgeShell(command: string, place: Place): Judgement {
  const inspection = new Inspection(place, command.length);
  let judgement = walk(inspection, command);
  // Some agents keep one shell and some start one for each call, so earlier exports can only make a verdict stricter.
  for (const environment of inspection.exported ?? [])
    judgement = stricter(judgement, walk(new Inspection(place, command.length), command, environment));
  judgement.exports = exportsOf(inspection.machine.scope);
  return judgement;
}
