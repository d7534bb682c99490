// The one small language that Python and JavaScript are both translated into.

export type Language = "python" | "javascript";

/** An argument, an element, an entry or a parameter. In a pattern, `value` is what gets assigned. */
export interface Item {
  value: Node;
  key?: Node;
  /** `*` spreads or gathers elements, and `**` entries. */
  spread?: "*" | "**";
  fallback?: Node;
}

export interface FunctionNode {
  type: "function";
  name?: string;
  parameters: Item[];
  /** Translated on first use, since most of an imported file never runs. */
  body(): Node;
  /** It has no `this` of its own. */
  isArrow?: boolean;
}

export interface AssignNode {
  type: "assign";
  target: Node;
  value: Node;
  /** Where a new variable lives. Without it, the nearest variable of that name changes. */
  declares?: "block" | "function";
  imports?: boolean;
}

export interface CallNode {
  type: "call";
  callee: Node;
  args: Item[];
  from: number;
  to: number;
  decorates?: boolean;
  /** Its arguments are the texts and the values of a template. */
  isTag?: boolean;
}

export type Leaving = "continue" | "break" | "return" | "throw" | "exit";

export type Node =
  | { type: "literal"; value: string | number | boolean | null }
  | { type: "name"; name: string }
  | { type: "template"; parts: Node[] }
  | { type: "list" | "record"; items: Item[] }
  | { type: "member"; object: Node; key: Node; isIndex?: boolean }
  | { type: "operator"; operator: string; operands: Node[] }
  | { type: "class"; bases: Node[]; body: Node }
  | { type: "if"; test: Node; then: Node; otherwise: Node }
  | { type: "for"; target: Node; over: Node; body: Node }
  | { type: "while"; test: Node; body: Node; next?: Node }
  | { type: "try"; body: Node; handlers: Node[]; cleanup: Node }
  | { type: "block"; body: Node[]; isScope?: boolean }
  | { type: "leave"; how: Leaving; value: Node }
  | { type: "yield"; value: Node; spreads: boolean }
  /** Python's `from` takes some names out of the module, or all. */
  | { type: "import"; module: string; takes?: "some" | "all" }
  | { type: "global"; names: string[] }
  /** Its parts run, and nothing is known of its result. */
  | { type: "unknown"; parts: Node[] }
  | FunctionNode
  | AssignNode
  | CallNode;

export const literal = (value: string | number | boolean | null): Node => ({ type: "literal", value });
export const named = (name: string): Node => ({ type: "name", name });
export const unknown = (...parts: Node[]): Node => ({ type: "unknown", parts });
export const block = (body: Node[]): Node => ({ type: "block", body });
export const member = (object: Node, key: string): Node => ({ type: "member", object, key: literal(key) });
export const operator = (sign: string, ...operands: Node[]): Node => ({
  type: "operator",
  operator: sign,
  operands,
});
export const when = (test: Node, then: Node, otherwise: Node = NONE): Node => ({
  type: "if",
  test,
  then,
  otherwise,
});
export const assign = (target: Node, value: Node, declares?: AssignNode["declares"]): AssignNode => ({
  type: "assign",
  target,
  value,
  declares,
});

export const NONE = literal(null);

/** The variables that a pattern sets. */
export function namesIn(pattern: Node): string[] {
  if (pattern.type === "name") return [pattern.name];
  return "items" in pattern ? pattern.items.flatMap(({ value }) => namesIn(value)) : [];
}
