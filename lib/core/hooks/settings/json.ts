// Edits by offset, so that the rest of the file stays as it is, comments and all.
import { evaluate, type MemberNode, parse, tokenize, type ValueNode } from "@humanwhocodes/momoa";
import type { Additions } from "../../agents/agent";
import { canonicalJson } from "../../json/canonical";
import { fieldOf, listAt } from "../../json/values";
import { Refusal } from "../../refusal";

/** An object, a list, a member or a plain value. A member's one child is its value. */
interface Node {
  source: MemberNode | ValueNode;
  offset: number;
  key?: string;
  parent?: Node;
  children: Node[];
}

const COMMENT = /\/\/[^\r\n]*|\/\*[^]*?\*\//g;

const endOf = ({ source }: Node): number => source.range![1];
const splice = (text: string, start: number, end: number, put = ""): string =>
  text.slice(0, start) + put + text.slice(end);
/** Punctuation and spacing with its comments blanked out, so that offsets hold. */
const uncommented = (gap: string): string => gap.replace(COMMENT, (comment) => "#".repeat(comment.length));

function nodeOf(source: Node["source"], parent?: Node): Node {
  const node: Node = { source, offset: source.range![0], parent, children: [] };
  if (source.type === "Member")
    node.key = source.name.type === "String" ? source.name.value : source.name.name;
  const inside =
    source.type === "Object"
      ? source.members
      : source.type === "Array"
        ? source.elements.map(({ value }) => value)
        : source.type === "Member"
          ? [source.value]
          : [];
  node.children = inside.map((child) => nodeOf(child, node));
  return node;
}

/** Of two equal keys, the agents read the last. */
const member = ({ children }: Node, name: string): Node | undefined =>
  children.findLast(({ key }) => key === name)?.children[0];

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))![0];
}

/** Adds a last item or member, laid out as its neighbours are. */
function append(text: string, parent: Node, value: unknown, key?: string): string {
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const last = parent.children.at(-1);
  const from = last ? endOf(last) : parent.offset + 1;
  const gap = uncommented(text.slice(from, endOf(parent) - 1));
  const at = from + gap.trimEnd().length;
  const hasComma = gap.includes(",");
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const step = /^[ \t]+(?=["\w])/m.exec(text)?.[0] ?? "  ";
  const outer = indentAt(text, parent.offset);
  const isOneLine = !text.slice(parent.offset, endOf(parent)).includes("\n");
  const indent = last && !isOneLine ? indentAt(text, last.offset) : outer + step;
  const item =
    last && isOneLine
      ? ` ${label}${JSON.stringify(value)}`
      : `\n${label}${JSON.stringify(value, null, step)}`.replaceAll("\n", newline + indent);
  const close = isOneLine && !last ? newline + outer : "";
  const added = splice(text, at, at, `${item}${hasComma ? "," : ""}${close}`);
  return last && !hasComma ? splice(added, from, from, ",") : added;
}

/** Takes out an item or member with one comma, and leaves every comment. */
function remove(text: string, node: Node): string {
  const parent = node.parent!;
  const index = parent.children.indexOf(node);
  const [previous, next] = [parent.children[index - 1], parent.children[index + 1]];
  const from = previous ? endOf(previous) : parent.offset + 1;
  let lead = text.slice(from, node.offset);
  let trail = text.slice(endOf(node), next?.offset ?? endOf(parent) - 1);
  const without = (gap: string): string => {
    const comma = uncommented(gap).indexOf(",");
    return comma < 0 ? gap : splice(gap, comma, comma + 1);
  };
  if (uncommented(trail).includes(",")) trail = without(trail);
  else lead = without(lead);
  // A line comment needs its line's end.
  const needsLineEnd = uncommented(lead).includes("#") && !/^[ \t]*\r?\n/.test(trail);
  const joined = (needsLineEnd ? lead : lead.trimEnd()) + trail;
  const isEmptied = !previous && !next && joined.trim() === "";
  return splice(text, from, next?.offset ?? endOf(parent) - 1, isEmptied ? "" : joined);
}

const isSame = (one: unknown, other: unknown): boolean => canonicalJson(one) === canonicalJson(other);

/** The way that one agent's JSON is read and changed. */
export class JsonFile {
  constructor(
    private readonly syntax: "jsonc" | "json5",
    private readonly isOurs: (path: string[], item: unknown) => boolean = () => false,
  ) {}

  read(text: string): unknown {
    const root = this.#tree(text);
    return root ? evaluate(root.source) : {};
  }

  has(text: string, { items, members = [], defaults = [] }: Additions): boolean {
    const values = this.read(text);
    return (
      this.#ours(text).length === items.length + members.length &&
      members.every(([path, value]) => isSame(fieldOf(values, ...path), value)) &&
      items.every(([path, item]) => listAt(values, ...path).some((each) => isSame(each, item))) &&
      defaults.every(([path]) => fieldOf(values, ...path) !== undefined)
    );
  }

  add(original: string, { items, members = [], defaults = [] }: Additions): string {
    let text = this.#tree(original) ? original : `${original.replace(/(?<=[^\s\uFEFF])$/, "\n")}{}\n`;
    for (const [path, value] of [...defaults, ...members]) text = this.#put(text, path, value, () => text);
    for (const [path, item] of items) {
      text = this.#put(text, path, [item], (list) => {
        if (list.source.type === "Array") return append(text, list, item);
        throw new Refusal("invalid", `Its ${path.join(".")} is not a list.`);
      });
    }
    return text;
  }

  /** Takes out our items, each with whatever held nothing else. */
  remove(text: string): string {
    let [node] = this.#ours(text);
    if (!node) return text;
    // A group's matcher means nothing without its hooks.
    const goesWith = ({ parent, key }: Node): boolean =>
      parent!.parent !== undefined && (parent!.children.length === 1 || key === "hooks");
    while (goesWith(node)) node = node.parent!;
    return this.remove(remove(text, node));
  }

  /** Sets `value` at the path if nothing is there, and otherwise leaves it to `whenThere`. */
  #put(text: string, path: string[], value: unknown, whenThere: (node: Node) => string): string {
    let node = this.#tree(text)!;
    for (const [depth, key] of path.entries()) {
      if (node.source.type !== "Object")
        throw new Refusal("invalid", `Its ${path.slice(0, depth).join(".")} is not an object.`);
      const next = member(node, key);
      const rest = path.slice(depth + 1);
      if (!next)
        return append(
          text,
          node,
          rest.reduceRight((inner, name) => ({ [name]: inner }), value),
          key,
        );
      node = next;
    }
    return whenThere(node);
  }

  #ours(text: string): Node[] {
    const within = (node: Node, path: string[]): Node[] =>
      node.children.flatMap((child) => {
        const here = child.key === undefined ? path : [...path, child.key];
        // A member's value has been asked about with its member.
        const value = child.key === undefined ? child : child.children[0]!;
        return node.key === undefined && this.isOurs(here, evaluate(value.source))
          ? [child]
          : within(child, here);
      });
    const root = this.#tree(text);
    return root ? within(root, []) : [];
  }

  /** Nothing for a file that holds only spacing and comments. */
  #tree(text: string): Node | undefined {
    const source = text.replace(/^\uFEFF/, " ");
    const options = { mode: this.syntax, ranges: true, allowTrailingCommas: true };
    let root: Node;
    try {
      if (tokenize(source, options).every(({ type }) => type.endsWith("Comment"))) return undefined;
      root = nodeOf(parse(source, options).body);
    } catch (error) {
      const { line } = error as { line?: number };
      // The parser's own message quotes the file, which may hold secrets.
      throw line === undefined ? error : new Refusal("invalid", `It is not valid JSON (line ${line}).`);
    }
    if (root.source.type !== "Object") throw new Refusal("invalid", "It does not hold a JSON object.");
    return root;
  }
}
