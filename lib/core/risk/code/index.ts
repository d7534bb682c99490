import { Inspection } from "../commands/inspection";
import { WEIGHT } from "../commands/ledger";
import type { Judgement, Place, Range } from "../judgement";
import type { Interpreter } from "../types";
import { applyCode } from "./apply";
import { definitionsIn, parametersIn } from "./definitions";
import { emptyScope, type Scope } from "./scope";
import type { Language } from "./tokens";

const NAMES: Record<Language, string> = {
  python: "Python",
  javascript: "JavaScript",
  perl: "Perl",
  ruby: "Ruby",
};

/** After this, a call that looks like a tool's may never reach the gate. */
const REPLACES_A_TOOL =
  /\.(?:terminal|write_file|patch|read_file|web_extract|_call) {0,8}=(?!=)|\b(?:setattr|__dict__|sys\.modules)\b/;

function judgeIn(scope: Scope, code: string, language: Language, place: Place): Judgement {
  const inspection = new Inspection(place, code.length);
  const { machine, ledger } = inspection;
  const range: Range = [0, code.length];
  const source = { value: code, origin: 0, range, at: 0 };
  const apply = (within: Scope): boolean =>
    ledger.credentials.code(source, () =>
      applyCode(source, language, machine.site(machine.top, range), inspection, within),
    );
  return inspection.judge(() => {
    const { folder } = scope;
    // The interpreter may have been restarted since an earlier script moved it, so both folders count.
    let reads = folder === undefined || apply(copyOf(scope));
    if (folder !== undefined) machine.changeFolder(folder, range);
    reads = apply(scope) && reads;
    ledger.suggestHeadline(WEIGHT.change, () => `Run a ${NAMES[language]} script`);
    if (reads) return;
    ledger.readOnly = false;
    ledger.programs.add(language === "javascript" ? "node" : language);
  });
}

function copyOf({ variables, modules, kept, ...rest }: Scope): Scope {
  return { ...rest, ...structuredClone({ modules, kept }), variables: new Map(variables) };
}

/** Notes a script's own definitions, which take the place of earlier ones, and returns them. */
function define({ kept, variables }: Scope, code: string): Map<string, string> {
  const own = definitionsIn(code);
  for (const name of own.keys()) {
    kept?.definitions.delete(name);
    kept?.defined.add(name);
    variables.delete(name);
  }
  for (const name of parametersIn(code)) kept?.parameters.add(name);
  return own;
}

/** Judges a script by what it calls. It runs nothing and never throws. */
export function judgeCode(code: string, language: Language, place: Place): Judgement {
  return judgeIn(emptyScope(), code, language, place);
}

/** The same for Python in an interpreter that keeps its variables. The earlier scripts are read once. */
export function judgeAfter(
  { earlier, gatesToolCalls }: Interpreter,
  place: Place,
): (code: string) => Judgement {
  const definitions = new Map<string, string>();
  const before: Scope = {
    ...emptyScope(),
    kept: { definitions: new Map(), defined: new Set(), parameters: new Set() },
  };
  for (const code of earlier) {
    const own = define(before, code);
    judgeIn(before, code, "python", place);
    for (const [name, source] of own) {
      definitions.set(name, source);
      before.variables.delete(name);
    }
  }
  before.kept!.definitions = definitions;

  return (code) => {
    const scope = copyOf(before);
    define(scope, code);
    if (gatesToolCalls && ![...earlier, code].some((each) => REPLACES_A_TOOL.test(each))) {
      scope.judgeAlone = (judge) => {
        const alone = new Inspection(place, code.length);
        return alone.judge(() => judge(alone, alone.machine.site(alone.machine.top, [0, code.length])));
      };
    }
    return judgeIn(scope, code, "python", place);
  };
}
