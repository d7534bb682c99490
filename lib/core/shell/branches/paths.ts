// Splits a walk into the paths that a script could take, and joins them again.
import { concat, type Data, NOTHING } from "../data";
import type { Machine } from "../machine";
import type { Landing, Outcome, State, Values } from "../scope";
import type { Frame } from "../step";
import { choiceOf, choicesOf, COMPILER_FLAGS } from "./choices";

const MOST_COMBINATIONS = 16;
const MENTION = /\$\{?[#!]?([A-Za-z_]\w*|[@*#\d])/g;

const agreed = (paths: { ok: boolean | undefined }[]): Outcome => ({
  ok: paths.every(({ ok }) => ok === paths[0]!.ok) ? paths[0]?.ok : undefined,
});

function stateSince(machine: Machine, mark: number): State {
  const state = machine.scope.since(mark);
  machine.spend(1 + state.changes.size / 4);
  return state;
}

/** What one of several paths prints. A pipe is given all of it, so that whatever runs it is judged on all. */
function printedByOne(outputs: Data[], frame: Frame): Data {
  if (!frame.captured) return outputs.reduce(concat, NOTHING);
  const options = outputs.map((output) => (output.value ? [output] : undefined));
  return choiceOf(options)?.[0] ?? NOTHING;
}

/** Walks each branch from where the script is now. */
export function either(machine: Machine, frame: Frame, branches: (() => Data)[]): Data {
  if (branches.length === 1) return branches[0]!();
  const { scope } = machine;
  const { cwd, outcome } = scope;
  const paths = branches.map((branch) =>
    scope.journalled((mark) => {
      [scope.ended, scope.outcome] = [false, outcome];
      const output = branch();
      const path = { output, state: stateSince(machine, mark), ended: scope.ended, ok: scope.outcome.ok };
      scope.rollBack(mark, cwd);
      return path;
    }),
  );
  const goingOn = paths.filter(({ ended }) => !ended);
  scope.ended = goingOn.length === 0;
  scope.merge((scope.ended ? paths : goingOn).map(({ state }) => state));
  scope.outcome = agreed(goingOn);
  return printedByOne(
    paths.map(({ output }) => output),
    frame,
  );
}

/** Walks `body`, after which the paths that jumped out of it go on too. */
export function landing(machine: Machine, kind: Landing["kind"], body: () => Data): Data {
  const { scope } = machine;
  const { cwd, landings } = scope;
  return scope.journalled((mark) => {
    const arrivals: Landing["arrivals"] = [];
    scope.landings = [...landings, { kind, mark, arrivals }];
    let output: Data;
    try {
      output = body();
    } finally {
      scope.landings = landings;
    }
    if (arrivals.length === 0) return output;
    if (!scope.ended) arrivals.push({ state: stateSince(machine, mark), ok: scope.outcome.ok });
    scope.rollBack(mark, cwd);
    scope.merge(arrivals.map(({ state }) => state));
    [scope.ended, scope.outcome] = [false, agreed(arrivals)];
    return output;
  });
}

/** With nowhere to land, the shell only complains and goes on, unless it was told to exit. */
export function jump(machine: Machine, kind: Landing["kind"], levels: number, ok: boolean | undefined): void {
  const { scope } = machine;
  const start = Math.max(
    0,
    scope.landings.findLastIndex((each) => each.kind === "return"),
  );
  const open = scope.landings.slice(kind === "exit" ? 0 : start).filter((each) => each.kind === kind);
  const target = open[Math.max(0, open.length - levels)];
  target?.arrivals.push({ state: stateSince(machine, target.mark), ok });
  if (target || kind === "exit") scope.ended = true;
}

/** Some path has left early and content, as after `command -v tool && exit 0`. */
export const mayBeDone = ({ scope }: Machine): boolean =>
  scope.landings.some(({ arrivals }) => arrivals.some(({ ok }) => ok));

export function variablesIn(text: string): string[] {
  if (!text.includes("$")) return [];
  return [...text.matchAll(MENTION)].map(([, name]) => (/^(?:[@*#]|[1-9])$/.test(name!) ? "@" : name!));
}

/** Walks `body` once for each value that these variables may have. */
export function forEachChoice(
  machine: Machine,
  frame: Frame,
  names: string[],
  body: () => Data,
  room = MOST_COMBINATIONS,
): Data {
  const { scope } = machine;
  const name = names.find(
    (each) => (choicesOf(scope.get(each))?.length ?? Infinity) <= room && !COMPILER_FLAGS.test(each),
  );
  if (name === undefined) return body();
  const choices = choicesOf(scope.get(name))!;
  const [ifOk, ifFailed]: Values[][] = [[], []];
  const output = either(
    machine,
    frame,
    choices.map((choice) => () => {
      scope.set(name, choice);
      const printed = forEachChoice(machine, frame, names, body, room / choices.length);
      if (scope.outcome.ok !== false) ifOk!.push(scope.get(name));
      if (scope.outcome.ok !== true) ifFailed!.push(scope.get(name));
      return printed;
    }),
  );
  if (scope.outcome.ok === undefined && ifOk!.length > 0 && ifFailed!.length > 0)
    scope.outcome = {
      ok: undefined,
      ifOk: [[name, choiceOf(ifOk!)]],
      ifFailed: [[name, choiceOf(ifFailed!)]],
    };
  return output;
}
