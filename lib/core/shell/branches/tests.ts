// `test`, `[ ]` and `[[ ]]`. Each answer is true, false, or nothing when only running the script would tell.
import type { TestExpression } from "unbash";
import { type Data, isKnown, isSingle, isSure, joinPath, ORIGIN, UNKNOWN } from "../data";
import { expandPattern, expandSingle } from "../expand";
import type { Machine } from "../machine";
import { UNSURE_FOLDER } from "../scope";
import type { Frame, Site } from "../step";
import { compare } from "./arithmetic";
import { expressionOf, fitsPattern, escaped } from "./patterns";

type Truth = boolean | undefined;

const COMPARISONS = new Map(
  Object.entries({ "-eq": "==", "-ne": "!=", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">=" }),
);

const not = (truth: Truth): Truth => (truth === undefined ? truth : !truth);
const all = (truths: Truth[]): Truth =>
  truths.includes(false) ? false : truths.includes(undefined) ? undefined : true;
const any = (truths: Truth[]): Truth => not(all(truths.map(not)));

export function isFilled({ value, origin }: Data): Truth {
  if (origin & ORIGIN.guessed) return undefined;
  return value.replaceAll(UNKNOWN, "") ? true : value ? undefined : false;
}

/** The disk answers only while no earlier step can have changed it. */
function exists(machine: Machine, operator: string, file: Data, site: Site): Truth {
  if (!isSure(file) || site.frame.remote) return undefined;
  if (file.value === "") return false;
  if (machine.scope.get(UNSURE_FOLDER) || machine.disk.mayHaveLost) return undefined;
  const matches = machine.observer.matches?.(joinPath(site.cwd, file.value));
  const [match] = matches ?? [];
  if (!match) return matches && !machine.disk.mayHaveGained ? false : undefined;
  if (operator === "-d" || operator === "-f") return match.isFolder === (operator === "-d");
  if (operator === "-h" || operator === "-L") return match.realPath !== undefined;
  return operator === "-e" ? true : undefined;
}

function unary(machine: Machine, operator: string, operand: Data, site: Site): Truth {
  if (operator === "-n") return isFilled(operand);
  if (operator === "-z") return not(isFilled(operand));
  return /^-[defhLrsx]$/.test(operator) ? exists(machine, operator, operand, site) : undefined;
}

/** `right` is a pattern. */
function binary(left: Data, operator: string, right: Data): Truth {
  if (operator === "=" || operator === "==") return fitsPattern(right, left);
  if (operator === "!=") return not(fitsPattern(right, left));
  if (!isSure(left) || !isKnown(right.value) || right.origin & ORIGIN.guessed) return undefined;
  if (operator === "=~") return expressionOf(right.value)?.matcher(left.value).find();
  const comparison = COMPARISONS.get(operator);
  if (!comparison || ![left, right].every(({ value }) => /^-?\d+$/.test(value))) return undefined;
  return compare(Number(left.value), comparison, Number(right.value));
}

function splitAt(words: readonly Data[], operator: string): Data[][] {
  const groups: Data[][] = [[]];
  for (const word of words) {
    if (word.value === operator) groups.push([]);
    else groups.at(-1)!.push(word);
  }
  return groups;
}

/** The arguments of `test`. */
export function testWords(machine: Machine, words: readonly Data[], site: Site): Truth {
  const [first, second, third] = words;
  if (!first) return false;
  if (!second) return isFilled(first);
  if (words.length === 3 && /^(?:[=!]?=|-[a-z]{2})$/.test(second.value)) {
    const isText = second.value.endsWith("=");
    return binary(first, second.value, isText ? { ...third!, value: escaped(third!.value) } : third!);
  }
  if (words.length > 3 && words.length < 32 && !words.some(({ value }) => value === "(")) {
    for (const [operator, join] of [["-o", any] as const, ["-a", all] as const]) {
      const groups = splitAt(words, operator);
      if (groups.length === 1) continue;
      // An operand may be spelled like the operator.
      if (groups.some((group) => group.length < 2 || group.at(-1)!.value.endsWith("="))) return undefined;
      return join(groups.map((group) => testWords(machine, group, site)));
    }
  }
  if (first.value === "!" && words.length <= 4) return not(testWords(machine, words.slice(1), site));
  return !third && isSingle(second) ? unary(machine, first.value, second, site) : undefined;
}

/** Nothing for a test of more than one word. */
export function plainTest(node: TestExpression): string[] {
  if (node.type === "TestNot") return node.negations.map(() => "!").concat(plainTest(node.operand));
  return node.type === "TestUnary" ? [node.operator, node.operand.value] : [];
}

export function testExpression(machine: Machine, node: TestExpression, site: Site): Truth {
  const frame: Frame = site.frame;
  machine.spend(1);
  switch (node.type) {
    case "TestGroup":
      return testExpression(machine, node.expression, site);
    case "TestNot": {
      const truth = testExpression(machine, node.operand, site);
      return node.negations.length % 2 === 1 ? not(truth) : truth;
    }
    case "TestLogical":
      return (node.operator === "&&" ? all : any)(
        node.operands.map((each) => testExpression(machine, each, site)),
      );
    case "TestUnary":
      return unary(machine, node.operator, expandSingle(machine, node.operand, frame), site);
    case "TestBinary":
      return binary(
        expandSingle(machine, node.left, frame),
        node.operator,
        expandPattern(machine, node.right, frame),
      );
  }
}
