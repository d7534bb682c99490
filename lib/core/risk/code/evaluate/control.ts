// Branches and loops. A condition that is not known takes every branch.
import { UNKNOWN } from "../../../shell/data";
import type { Node } from "../syntax/tree";
import { assignTo } from "./functions";
import { truthOf } from "./operators";
import type { Run } from "./run";
import type { Scope } from "./scope";
import {
  constant,
  either,
  elementsOf,
  isListed,
  isWhole,
  NONE,
  opaque,
  optionsOf,
  type Value,
} from "./values";

type Of<T extends Node["type"]> = Extract<Node, { type: T }>;

function decide(test: Value, run: Run): boolean | undefined {
  const truth = run.start.counts === "everything" ? undefined : truthOf(test, run);
  if (truth !== undefined) run.choices++;
  return truth;
}

/** Inside `if name.endswith(".log")`, a listed file is one of the logs. */
function narrow({ narrows }: Value, outcome: boolean, scope: Scope, run: Run): void {
  if (narrows?.when !== outcome) return;
  for (let each: Scope | undefined = scope; each; each = each === scope.frame ? undefined : each.parent) {
    for (const [name, value] of each.variables) {
      if (value === narrows.file) run.memory.set(each.variables, name, narrows.to);
    }
  }
}

export function runIf(node: Of<"if">, scope: Scope, run: Run): Value {
  const test = run.evaluate(node.test, scope);
  if (run.leaving) return NONE;
  const truth = decide(test, run);
  if (truth !== undefined) return run.evaluate(truth ? node.then : node.otherwise, scope);
  return run.oneOf(
    [true, false].map((outcome) => () => {
      narrow(test, outcome, scope, run);
      return run.evaluate(outcome ? node.then : node.otherwise, scope);
    }),
  );
}

/** `and`, `or` and `??`. */
export function runLogic(
  { operator, operands: [first, second] }: Of<"operator">,
  scope: Scope,
  run: Run,
): Value {
  const left = run.evaluate(first!, scope);
  const isAnd = operator === "and";
  const stops = (value: Value): boolean | undefined => {
    const truth = decide(value, run);
    if (operator === "??") return value.constant === null ? false : truth === undefined ? undefined : true;
    return truth === undefined ? undefined : truth !== isAnd;
  };
  const kept = optionsOf(left).filter((each) => stops(each) !== false);
  if (optionsOf(left).every(stops)) return left;
  if (kept.length === 0) return run.evaluate(second!, scope);
  const right = run.perhaps(() => run.evaluate(second!, scope));
  // A variable that the command does not set is taken to be unset, so its default counts.
  if (!isAnd && left.setting && left.value === UNKNOWN && right.constant !== null)
    return { ...right, setting: left.setting };
  if (operator !== "??" && truthOf(right, run) === !isAnd && (isAnd || right.constant !== undefined))
    return right;
  const [one, other] = [left.narrows, right.narrows];
  if (!one && !other) return either([...(isAnd ? [constant(false)] : kept), right]);
  const both =
    one && one.file === other?.file && one.when === other.when
      ? { ...one, to: either([one.to, other.to]) }
      : undefined;
  return { ...opaque(), narrows: [one, other].find((each) => each?.when === isAnd) ?? both };
}

/** Returns whether the loop goes on. */
function turn(body: Node, scope: Scope, run: Run): boolean {
  run.evaluate(body, scope);
  const goesOn = !run.leaving || run.leaving === "continue";
  if (run.leaving === "continue" || run.leaving === "break") run.leaving = undefined;
  return goesOn;
}

/** Any number of turns. If the first made a choice and changed what was known, a second may choose otherwise. */
function repeat(once: () => unknown, run: Run): void {
  const branches = [() => void once(), () => NONE];
  const { choices } = run;
  if (run.fork(branches) && run.choices > choices && !run.isThrifty) run.fork(branches);
}

export function runFor({ target, over, body }: Of<"for">, scope: Scope, run: Run): void {
  const whole = run.evaluate(over, scope);
  // Where the list is uncertain anyway, each listed file gets its own turn, so that a test can narrow it.
  const elements = elementsOf(whole).flatMap((each) =>
    !isWhole(whole) && isListed(each) ? optionsOf(each) : each,
  );
  const step = (element: Value): boolean => {
    assignTo(target, element, run.isPython ? "function" : "block", scope, run);
    return turn(body, scope, run);
  };
  const isSure = isWhole(whole) || (whole.fields && !whole.isOpen && !whole.bases);
  for (const [index, element] of elements.entries()) {
    if (run.leaving) return;
    if (run.isThrifty && index < elements.length - 1)
      return repeat(() => step(either(elements.slice(index))), run);
    if (!isSure) repeat(() => step(element), run);
    else if (!step(element)) return;
  }
}

export function runWhile({ test, body, next }: Of<"while">, scope: Scope, run: Run): void {
  const step = (): boolean => turn(body, scope, run) && Boolean(next ? run.evaluate(next, scope) : true);
  const isEndless = Number(
    test.type === "literal" || (test.type === "block" && test.body[0]?.type === "literal"),
  );
  // Enough turns, one by one, for a script to go through its own arguments.
  let turns = isEndless || run.isThrifty ? 0 : (run.argv.items?.length ?? 0);
  for (;;) {
    const truth = decide(run.evaluate(test, scope), run);
    if (truth === false) return;
    if (truth === undefined || turns-- <= 0) break;
    if (!step()) return;
  }
  run.endlessLoops += isEndless;
  repeat(step, run);
  run.endlessLoops -= isEndless;
}

export function runTry({ body, handlers, cleanup }: Of<"try">, scope: Scope, run: Run): void {
  // A `with` block is one of these, and its mocks end with it.
  const { mocks } = run;
  run.evaluate(body, scope);
  run.mocks = mocks;
  const left = run.leaving;
  run.leaving = undefined;
  const branches = handlers.map((handler) => () => run.evaluate(handler, scope));
  run.oneOf(left === "throw" ? branches : [() => ((run.leaving = left), NONE), ...branches]);
  const leaving = run.leaving;
  run.leaving = undefined;
  run.evaluate(cleanup, scope);
  run.leaving ??= leaving;
}
