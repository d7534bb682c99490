import type { ArithmeticExpression } from "unbash";
import { type Data, isSure, SOME_NUMBER } from "../data";
import { lookUp } from "../parameters";
import type { Scope } from "../scope";

const WORD = /^(?:\$?(\w+|[#?])|\$\{(\w+|#)(?::-(\d+))?\})$/;
const ASSIGNS = /^(?:[-+*/%&|^]|<<|>>)?=$/;

export function compare(left: number, operator: string, right: number): boolean | undefined {
  if (operator === "==" || operator === "!=") return (left === right) === (operator === "==");
  if (operator === "<" || operator === ">=") return left < right === (operator === "<");
  if (operator === ">" || operator === "<=") return left > right === (operator === ">");
  return undefined;
}

function apply(left: number, operator: string, right: number): number {
  if (operator === "&&" && (left === 0 || right === 0)) return 0;
  if (operator === "||" && (left || right)) return 1;
  if (Number.isNaN(left + right)) return NaN;
  if (operator === "+") return left + right;
  if (operator === "-") return left - right;
  if (operator === "*") return left * right;
  if (operator === "&&" || operator === "||") return Number(operator === "&&");
  return Number(compare(left, operator, right));
}

export const numberData = (value: number): Data =>
  Number.isSafeInteger(value) ? { value: String(value), origin: 0 } : SOME_NUMBER;

/** Its value, or NaN. It makes the assignments, but does not walk the substitutions. */
export function calculate(node: ArithmeticExpression | undefined, scope: Scope, isSkippable = false): number {
  const store = (target: ArithmeticExpression, value: number): void => {
    const name = target.type === "ArithmeticWord" && /^\w+/.exec(target.value)?.[0];
    if (name) scope.set(name, [numberData(isSkippable ? NaN : value)]);
  };
  switch (node?.type) {
    case "ArithmeticWord": {
      if (/^(?:0|[1-9]\d*)$/.test(node.value)) return Number(node.value);
      const [, bare, braced, fallback] = WORD.exec(node.value) ?? [];
      const [data] = lookUp(scope, bare ?? braced ?? "", true) ?? [];
      return data && isSure(data) && /^(?:-?[1-9]\d*|0|)$/.test(data.value)
        ? Number(data.value || (fallback ?? 0))
        : NaN;
    }
    case "ArithmeticGroup":
      return calculate(node.expression, scope, isSkippable);
    case "ArithmeticUnary": {
      const value = calculate(node.operand, scope, isSkippable);
      if (node.operator === "!") return Number.isNaN(value) ? NaN : Number(value === 0);
      if (node.operator.length === 1) return apply(0, node.operator, value);
      const changed = apply(value, node.operator[0]!, 1);
      store(node.operand, changed);
      return node.prefix ? changed : value;
    }
    case "ArithmeticBinary": {
      const left = calculate(node.left, scope, isSkippable);
      const right = calculate(
        node.right,
        scope,
        isSkippable || node.operator === "&&" || node.operator === "||",
      );
      if (!ASSIGNS.test(node.operator)) return apply(left, node.operator, right);
      const value = node.operator === "=" ? right : apply(left, node.operator.slice(0, -1), right);
      store(node.left, value);
      return value;
    }
    case "ArithmeticTernary":
      for (const part of [node.test, node.consequent, node.alternate]) calculate(part, scope, true);
      return NaN;
    default:
      return NaN;
  }
}
