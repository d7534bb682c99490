import { Inspection } from "../commands/inspection";
import { WEIGHT } from "../commands/ledger";
import type { Judgement, Place, Range } from "../judgement";
import type { Interpreter } from "../types";
import { applyCode, type Start } from "./apply";
import { Session } from "./evaluate/run";
import { judgeForeignCode } from "./foreign";

const NAMES = { python: "Python", javascript: "JavaScript", perl: "Perl", ruby: "Ruby" };
type Language = keyof typeof NAMES;

function judgeIn(code: string, language: Language, place: Place, start: Omit<Start, "language">): Judgement {
  const inspection = new Inspection(place, code.length);
  const { machine, ledger } = inspection;
  const range: Range = [0, code.length];
  const source = { value: code, origin: 0, range, at: 0 };
  const apply = (): boolean => {
    const site = machine.site(machine.top, range);
    if (language === "python" || language === "javascript")
      return applyCode(source, { ...start, language }, site, inspection).reads;
    judgeForeignCode(source, language, site, inspection, false);
    return false;
  };
  return inspection.judge(() => {
    const { session } = start;
    const folder = session?.notes.get("folder")?.value;
    // The interpreter may have been restarted since an earlier script moved it, so both folders count.
    let reads = folder === undefined || session!.memory.trial(apply);
    if (folder !== undefined) machine.changeFolder(folder, range);
    reads = apply() && reads;
    ledger.suggestHeadline(WEIGHT.change, () => `Run a ${NAMES[language]} script`);
    if (reads) return;
    ledger.readOnly = false;
    ledger.programs.add(language === "javascript" ? "node" : language);
  });
}

/** Judges all that a script could do, however it were started. It runs nothing and never throws. */
export function judgeCode(code: string, language: Language, place: Place): Judgement {
  return judgeIn(code, language, place, { counts: "everything" });
}

/**
 * Judges Python in an interpreter that keeps its variables. The earlier scripts are read once. A function counts
 * where it is defined as well, since the script that calls it may come after this one is forgotten.
 */
export function judgeAfter(
  { earlier, gatesToolCalls }: Interpreter,
  place: Place,
): (code: string) => Judgement {
  const session = new Session(true);
  for (const code of earlier) judgeIn(code, "python", place, { session, args: [] });

  return (code) => {
    const judgeAlone: Start["judgeAlone"] = (judge) => {
      const alone = new Inspection(place, code.length);
      return alone.judge(() => judge(alone, alone.machine.site(alone.machine.top, [0, code.length])));
    };
    const start = {
      session,
      args: [],
      counts: "uncalled" as const,
      judgeAlone: gatesToolCalls ? judgeAlone : undefined,
    };
    return session.memory.trial(() => judgeIn(code, "python", place, start));
  };
}
