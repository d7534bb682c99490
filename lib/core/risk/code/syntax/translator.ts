import type { SyntaxNode } from "@lezer/common";
import { type CallNode, type FunctionNode, type Item, literal, type Node } from "./tree";

const ESCAPE =
  /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{([\da-fA-F]{1,4})\}|([0-7]{1,3})|(\r\n|[ntr\n\\'"`$/]))/g;
const ESCAPED: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\n": "", "\r\n": "" };

export function unescape(text: string): string {
  return text.replace(
    ESCAPE,
    (_, byte?: string, unit?: string, point?: string, octal?: string, char?: string) =>
      char
        ? (ESCAPED[char] ?? char)
        : String.fromCharCode(octal ? parseInt(octal, 8) : parseInt((byte ?? unit ?? point)!, 16)),
  );
}

export function childrenOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) {
    const isGap = child.type.isError && !child.firstChild;
    if (!isGap && !child.type.isSkipped) children.push(child);
  }
  return children;
}

/** The runs of nodes between separators, empty ones included. */
export function splitAt(nodes: SyntaxNode[], ...separators: string[]): SyntaxNode[][] {
  const runs: SyntaxNode[][] = [[]];
  for (const node of nodes) {
    if (separators.includes(node.name)) runs.push([]);
    else runs.at(-1)!.push(node);
  }
  return runs;
}

/** What stands between a node's brackets. */
export const inside = (node: SyntaxNode | null | undefined): SyntaxNode[] =>
  childrenOf(node).filter(
    ({ name }, index, all) => !(index === 0 ? "([{" : index === all.length - 1 ? ")]}" : "").includes(name),
  );

export const commaSeparated = (nodes: SyntaxNode[]): SyntaxNode[][] =>
  splitAt(nodes, ",").filter((run) => run.length > 0);

/** What the translations of both languages share. Any child may be missing, since broken code has a tree too. */
export abstract class Translator {
  constructor(
    private readonly source: string,
    /** Where the parsed text starts in the source. */
    private readonly offset: number,
    /** Statements that a broken one swallowed, by where that one starts. */
    private readonly swallowed: Map<number, Node>,
  ) {}

  abstract node(node: SyntaxNode | null | undefined): Node;

  statements(nodes: SyntaxNode[]): Node[] {
    return nodes.flatMap((node) => {
      const rest = this.swallowed.get(node.from);
      return rest ? [this.node(node), rest] : this.node(node);
    });
  }

  protected text(node: { from: number; to: number } | null | undefined): string {
    return node ? this.source.slice(this.offset + node.from, this.offset + node.to) : "";
  }

  protected call({ from, to }: SyntaxNode, callee: Node, args: Item[]): CallNode {
    return { type: "call", callee, args, from: this.offset + from, to: this.offset + to };
  }

  protected function(parameters: Item[], translate: () => Node, isArrow = false): FunctionNode {
    let body: Node | undefined;
    return { type: "function", parameters, isArrow, body: () => (body ??= translate()) };
  }

  /** Text and expressions in turn, starting and ending with text. */
  protected pieces(from: number, to: number, holes: SyntaxNode[], decode: (text: string) => string): Node[] {
    const parts = holes.flatMap((hole, index) => [
      literal(decode(this.text({ from: holes[index - 1]?.to ?? from, to: hole.from }))),
      this.node(childrenOf(hole)[1]),
    ]);
    return [...parts, literal(decode(this.text({ from: holes.at(-1)?.to ?? from, to })))];
  }
}
