import { forEachChild, type SyntaxNode } from "unbash";
import { parseShell } from "./parse";

/** Nodes that only hold or quote text. */
const TEXT = new Set(["Literal", "SingleQuoted", "DoubleQuoted", "AnsiCQuoted", "LocaleString", "Glob"]);

function label(node: SyntaxNode): string {
  if (node.type === "Script" && node.errors?.length) return "Script!";
  if (node.type === "Statement" && node.background) return "Statement&";
  if ("operators" in node) return `${node.type}:${node.operators.join(",")}`;
  return "operator" in node ? `${node.type}:${node.operator}` : node.type;
}

/** The structure of a command without its text: two commands that differ only in literals have one shape. */
export function shellShape(command: string): string {
  const shape: string[] = [];
  try {
    const script = parseShell(command);
    if (typeof script === "string") return script;
    const pending: (SyntaxNode | ")")[] = [script];
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (node === ")") {
        shape.push(node);
        continue;
      }
      if (!TEXT.has(node.type)) {
        shape.push(`${label(node)}(`);
        pending.push(")");
      }
      const children: SyntaxNode[] = [];
      forEachChild(node, (child) => children.push(child));
      for (const child of children.reverse()) pending.push(child);
    }
  } catch {
    return "Script!";
  }
  return shape.join("");
}
