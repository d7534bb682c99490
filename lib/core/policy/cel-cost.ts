import type { ASTNode } from "@marcbachmann/cel-js";

const LOOPS = new Set(["all", "exists", "exists_one", "filter", "map"]);
/** With an agent's text on both sides, these take the product of the two lengths. */
const NEED_FIXED_ARGUMENT = new Set(["contains", "indexOf", "lastIndexOf", "split", "join"]);
const ARITHMETIC = new Set(["-", "*", "/", "%"]);
const ORDERINGS = new Set(["<", "<=", ">", ">="]);

interface Scope {
  /** The variable of the innermost loop over a call's data. Reading any other data there is repeated work. */
  item?: string;
  /** The variable of a loop over a list written in the policy. */
  fixed?: string;
}

export function childrenOf(node: ASTNode): ASTNode[] {
  if (node.op === "value" || node.op === "id") return [];
  return [node.args].flat(3).filter((child): child is ASTNode => typeof child === "object");
}

function isFixed(node: ASTNode, scope: Scope): boolean {
  if (node.op === "id") return node.args === scope.fixed;
  return childrenOf(node).every((child) => isFixed(child, scope));
}

function isOuterField(node: ASTNode, scope: Scope): boolean {
  if (node.op === ".") return isOuterField(node.args[0], scope);
  return node.op === "id" && node.args !== scope.item && node.args !== scope.fixed;
}

function checkLoop(receiver: ASTNode, [variable, ...body]: ASTNode[], scope: Scope): void {
  const name = variable?.op === "id" ? variable.args : "";
  const overFixedList = isFixed(receiver, scope);
  if (overFixedList && scope.fixed) throw new Error("loops over written-out lists cannot be nested");
  check(receiver, scope);
  const inner = overFixedList
    ? { ...scope, fixed: name }
    : { item: name, fixed: scope.fixed === name ? undefined : scope.fixed };
  for (const node of body) check(node, inner);
}

function check(node: ASTNode, scope: Scope): void {
  if (node.op === "id" && scope.item && isOuterField(node, scope)) {
    throw new Error(
      `inside the loop over ${scope.item}, a field of ${node.args} may only be used with <, <=, >, >=, -, *, / or %`,
    );
  }
  if (node.op === "call" && node.args[0] === "duration" && !isFixed(node, scope))
    throw new Error("duration() takes only a text written in the policy");
  if (node.op === "rcall") {
    const [name, receiver, parameters] = node.args;
    if (name === "bind") throw new Error("cel.bind() is not available");
    if (LOOPS.has(name)) return checkLoop(receiver, parameters, scope);
    if (NEED_FIXED_ARGUMENT.has(name) && !parameters.every((parameter) => isFixed(parameter, scope)))
      throw new Error(`${name}() takes only a text written in the policy`);
  }
  const children = childrenOf(node);
  const others = children.filter((child) => !isOuterField(child, scope));
  const isCheap = ARITHMETIC.has(node.op) || (ORDERINGS.has(node.op) && others.length > 0);
  for (const child of isCheap ? others : children) check(child, scope);
}

function countMaps(node: ASTNode): number {
  const own = node.op === "rcall" && node.args[0] === "map" ? 1 : 0;
  return childrenOf(node).reduce((sum, child) => sum + countMaps(child), own);
}

/** Throws, saying why, unless the expression's time grows at most linearly with its input. */
export function requireLinearTime(ast: ASTNode): void {
  // Each map() can multiply the size of what the next one reads.
  if (countMaps(ast) > 1) throw new Error("an expression may use map() only once");
  check(ast, {});
}
