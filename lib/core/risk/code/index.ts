import { Inspection } from "../commands/inspection";
import { WEIGHT } from "../commands/ledger";
import type { Judgement, Place, Range } from "../judgement";
import type { Language } from "./tokens";

const NAMES: Record<Language, string> = {
  python: "Python",
  javascript: "JavaScript",
  perl: "Perl",
  ruby: "Ruby",
};

/** Judges a script by what it calls. It runs nothing and never throws. */
export function judgeCode(code: string, language: Language, place: Place): Judgement {
  const inspection = new Inspection(place, code.length);
  const { machine, ledger } = inspection;
  const range: Range = [0, code.length];
  return inspection.judge(() => {
    const reads = inspection.inspectCode(
      { value: code, origin: 0, range, at: 0 },
      language,
      machine.site(machine.top, range),
    );
    ledger.suggestHeadline(WEIGHT.change, () => `Run a ${NAMES[language]} script`);
    if (reads) return;
    ledger.readOnly = false;
    ledger.programs.add(language === "javascript" ? "node" : language);
  });
}
