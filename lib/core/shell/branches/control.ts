// The shell's control structures, in a file: a branch that is sure to be skipped is skipped, and any other is taken.
import type { AndOr, Case, CompoundList, For, If, Select, SyntaxNode, While } from "unbash";
import { concat, type Data, isSingle, NOTHING, unknownData } from "../data";
import { expandPattern, expandSingle, expandWord } from "../expand";
import type { Machine } from "../machine";
import { type Outcome, UNSURE } from "../scope";
import type { Frame } from "../step";
import { anyOf, isSameValue } from "./choices";
import { either, forEachChoice, landing, variablesIn } from "./paths";
import { fitsPattern } from "./patterns";

const MOST_ROUNDS = 200;
/** What a loop over options moves along. */
const PROGRESS = ["@", "OPTIND", "getopts letter"];

export const negated = ({ ok, ifOk, ifFailed }: Outcome): Outcome => ({
  ok: ok === undefined ? ok : !ok,
  ifOk: ifFailed,
  ifFailed: ifOk,
});

type Branch = (frame: Frame) => Data;

/** Goes one way or the other by how the last command ended. */
function decide(machine: Machine, outer: Frame, yes: Branch, no: Branch, isCheck = true): Data {
  const { scope } = machine;
  const { ok, ifOk = [], ifFailed = [] } = scope.outcome;
  if (scope.ended) return NOTHING;
  if (ok !== undefined) return ok ? yes(outer) : no(outer);
  const frame = { ...outer, conditional: true, isOptional: outer.isOptional || isCheck };
  const given = (facts: typeof ifOk, branch: Branch) => (): Data => {
    for (const [name, values] of facts) scope.set(name, values);
    scope.outcome = { ok: branch === yes };
    return branch(frame);
  };
  return either(machine, frame, [given(ifOk, yes), given(ifFailed, no)]);
}

function ending(machine: Machine, ok: boolean): Data {
  machine.scope.outcome = { ok };
  return NOTHING;
}

export function followIf(machine: Machine, node: If, outer: Frame): Data {
  const arms = [node, ...node.elif];
  const from = (index: number, frame: Frame): Data => {
    const arm = arms[index];
    if (!arm) return node.else ? machine.node(node.else, frame) : ending(machine, true);
    machine.node(arm.clause, frame);
    return decide(
      machine,
      frame,
      (inner) => machine.node(arm.then, inner),
      (inner) => from(index + 1, inner),
    );
  };
  return from(0, outer);
}

function isCheck(node: SyntaxNode): boolean {
  if (node.type === "Pipeline") return node.prefixes.length > 0 || isCheck(node.commands.at(-1)!);
  if (node.type === "Command")
    return /^(?:\[|test|command|which|type|hash|grep)$/.test(node.name?.text ?? "");
  return node.type === "TestCommand" || node.type === "ArithmeticCommand";
}

export function followAndOr(machine: Machine, { commands, operators }: AndOr, outer: Frame): Data {
  let frame = { ...outer, chain: { depth: outer.depth } };
  const { scope } = machine;
  const start = scope.cwd;
  let output = machine.node(commands[0]!, frame);
  for (let index = 1; index < commands.length && !scope.ended; index++) {
    const isAnd = operators[index - 1] === "&&";
    if (!isAnd) frame = { ...frame, chain: { depth: outer.depth } };
    // Put this way round, success means that the next command runs.
    const turn = (outcome: Outcome): Outcome => (isAnd ? outcome : negated(outcome));
    const before = turn(scope.outcome);
    const { cwd } = scope;
    let after = UNSURE;
    let ran: ReturnType<typeof scope.since> | undefined;
    scope.outcome = before;
    const printed = decide(
      machine,
      frame,
      (inner) =>
        scope.journalled((mark) => {
          scope.outcome = { ok: isAnd };
          const result = machine.node(commands[index]!, inner);
          if (!scope.ended) [after, ran] = [turn(scope.outcome), scope.since(mark)];
          return result;
        }),
      () => ending(machine, !isAnd),
      !isAnd || commands.slice(Math.max(0, index - 8), index).some(isCheck),
    );
    // What the next command of the same kind can rely on: this one ran, and the one before it led here.
    if (ran && before.ok === undefined && scope.outcome.ok === undefined)
      scope.outcome = turn({
        ok: undefined,
        ifOk: [...(before.ifOk ?? []), ...ran.changes, ...(after.ifOk ?? [])],
      });
    // In `cd a || cd b` the first is the likely one.
    if (!isAnd && cwd !== start && scope.cwd !== cwd) scope.moveTo(cwd);
    const isInstead = !isAnd && frame.captured && before.ok === undefined;
    output = isInstead ? either(machine, frame, [() => output, () => printed]) : concat(output, printed);
  }
  return output;
}

export function followCase(machine: Machine, node: Case, outer: Frame): Data {
  const chosen = new Set<number>();
  const NO_ITEM = node.items.length;
  forEachChoice(machine, outer, variablesIn(node.word.text), () => {
    const subject = expandSingle(machine, node.word, outer);
    const sure = node.items.findIndex(({ pattern, terminator }, index) => {
      const fits = pattern.map((word) => fitsPattern(expandPattern(machine, word, outer), subject));
      if (fits.some((each) => each !== false)) chosen.add(index);
      return fits.includes(true) && terminator !== ";;&";
    });
    if (sure < 0) chosen.add(NO_ITEM);
    return NOTHING;
  });
  if (machine.scope.ended) return NOTHING;
  const frame = chosen.size > 1 ? { ...outer, conditional: true, isOptional: true } : outer;
  const from = (index: number): Data => {
    const item = node.items[index];
    if (!item || machine.scope.ended) return ending(machine, true);
    ending(machine, true);
    const output = machine.node(item.body, frame);
    return item.terminator === ";&" ? concat(output, from(index + 1)) : output;
  };
  const branches = [...chosen].map((index) => () => from(index));
  return either(machine, frame, branches);
}

const round = (machine: Machine, body: SyntaxNode, frame: Frame): Data =>
  landing(machine, "continue", () => machine.node(body, frame));

/**
 * A round that runs any number of times. A later one may go another way, so it is walked again with the
 * variables that changed, and once more without those that keep changing.
 */
function repeatedly(machine: Machine, outer: Frame, once: Branch): Data {
  const { scope } = machine;
  const frame = { ...outer, conditional: true };
  let output = NOTHING;
  for (let pass = 0; pass < 3 && !scope.ended; pass++) {
    const before = new Map(scope.variables);
    machine.spend(before.size / 16);
    const { cwd } = scope;
    const printed = either(machine, frame, [() => once(frame), () => NOTHING]);
    if (pass === 0) output = printed;
    const changed = [...before].filter(([name, values]) => values && !isSameValue(values, scope.get(name)));
    if (changed.length === 0 || scope.cwd !== cwd) break;
    if (pass === 1) for (const [name] of changed) scope.set(name, [anyOf(scope.get(name))]);
  }
  scope.outcome = UNSURE;
  return output;
}

export const followRounds = (machine: Machine, body: SyntaxNode, outer: Frame): Data =>
  landing(machine, "break", () => repeatedly(machine, outer, (frame) => round(machine, body, frame)));

export function followWhile(machine: Machine, { kind, clause, body }: While, outer: Frame): Data {
  const { scope } = machine;
  const test = (condition: CompoundList, frame: Frame): boolean | undefined => {
    machine.node(condition, frame);
    if (kind === "until") scope.outcome = negated(scope.outcome);
    return scope.ended ? false : scope.outcome.ok;
  };
  const printed = landing(machine, "break", () => {
    let output = NOTHING;
    const progress = (): string =>
      PROGRESS.map((name) => `${scope.get(name)?.length} ${scope.text(name)}`).join();
    for (let count = 0; count < MOST_ROUNDS; count++) {
      const before = progress();
      const goesOn = test(clause, outer);
      if (goesOn === false) return output;
      if (goesOn) output = concat(output, round(machine, body, outer));
      if (scope.ended) return output;
      if (goesOn && progress() !== before) continue;
      if (goesOn && test(clause, outer) === false) return output;
      break;
    }
    const rest = repeatedly(machine, outer, (frame) => {
      const result = round(machine, body, frame);
      if (!scope.ended) test(clause, frame);
      return result;
    });
    return concat(output, rest);
  });
  scope.outcome = UNSURE;
  return printed;
}

export function followFor(machine: Machine, node: For | Select, outer: Frame): Data {
  const { scope } = machine;
  const names = node.wordlist?.flatMap(({ text }) => variablesIn(text)) ?? ["@"];
  const lists: (readonly Data[])[] = [];
  forEachChoice(machine, outer, names, () => {
    const listed = node.wordlist?.flatMap((word) => expandWord(machine, word, outer));
    lists.push(listed ?? scope.get("@") ?? [unknownData()]);
    return NOTHING;
  });
  const isSure = lists.length === 1 && node.type === "For" && lists[0]!.length <= MOST_ROUNDS;
  const values = isSure ? lists[0]! : new Map(lists.flat().map((each) => [each.value, each])).values();
  const printed = landing(machine, "break", () => {
    let output = NOTHING;
    for (const value of values) {
      if (scope.ended) break;
      const once = (frame: Frame): Data => {
        scope.set(node.name.value, [value]);
        return round(machine, node.body, frame);
      };
      if (isSure && isSingle(value)) output = concat(output, once(outer));
      else {
        scope.set(node.name.value, [value]);
        output = concat(output, repeatedly(machine, outer, once));
      }
    }
    return output;
  });
  scope.outcome = UNSURE;
  return printed;
}
