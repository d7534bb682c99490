// Edits by offset, since the library's own `modify` lays out the lines round an edit afresh.
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { Refusal } from "../refusal";
import { type Entries, isOurs } from "./entries";

const COMMENT = /\/\/[^\r\n]*|\/\*[^]*?\*\//g;

const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, start: number, end: number, put = ""): string =>
  text.slice(0, start) + put + text.slice(end);
/** Punctuation and spacing with its comments blanked out, so that offsets hold. */
const uncommented = (gap: string): string => gap.replace(COMMENT, (comment) => "#".repeat(comment.length));

function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const root = parseTree(text.replace(/^\uFEFF/, " "), errors, options);
  const [fault] = errors;
  if (fault) {
    const line = text.slice(0, fault.offset).split("\n").length;
    throw new Refusal(
      "invalid",
      `It is not valid JSON (${printParseErrorCode(fault.error)} on line ${line}).`,
    );
  }
  if (root && root.type !== "object") throw new Refusal("invalid", "It does not hold a JSON object.");
  return root;
}

/** Of two equal keys, the agents read the last. */
function member(object: Node | undefined, key: string): Node | undefined {
  if (object?.type !== "object") return undefined;
  return object.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
}

export function readJson(text: string): unknown {
  const root = treeOf(text);
  return root ? JSON.parse(JSON.stringify(getNodeValue(root))) : {};
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))![0];
}

/** Adds a last item or member, laid out as its neighbours are. */
function append(text: string, parent: Node, value: unknown, key?: string): string {
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const last = parent.children?.at(-1);
  const from = last ? endOf(last) : parent.offset + 1;
  const gap = uncommented(text.slice(from, endOf(parent) - 1));
  const at = from + gap.trimEnd().length;
  const hasComma = gap.includes(",");
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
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
  const index = parent.children!.indexOf(node);
  const [previous, next] = [parent.children![index - 1], parent.children![index + 1]];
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

export function addToJson(original: string, entries: Entries): string {
  let text = treeOf(original) ? original : `${original.replace(/(?<=[^\s\uFEFF])$/, "\n")}{}\n`;
  for (const [event, handler] of Object.entries(entries)) {
    const root = treeOf(text)!;
    const hooks = member(root, "hooks");
    const groups = member(hooks, event);
    const group = { hooks: [handler] };
    if (!hooks) text = append(text, root, { [event]: [group] }, "hooks");
    else if (hooks.type !== "object") throw new Refusal("invalid", "Its hooks is not an object.");
    else if (!groups) text = append(text, hooks, [group], event);
    else if (groups.type !== "array") throw new Refusal("invalid", `Its hooks.${event} is not a list.`);
    else text = append(text, groups, group);
  }
  return text;
}

/** One of our handlers, or the group, event or `hooks` member that holds nothing else. */
function firstOfOurs(text: string): Node | undefined {
  const hooks = member(treeOf(text), "hooks");
  for (const event of hooks?.children ?? []) {
    for (const group of event.children?.[1]?.children ?? []) {
      const handler = member(group, "hooks")?.children?.find((node) => isOurs(getNodeValue(node)));
      if (!handler) continue;
      const isAlone = ({ parent }: Node): boolean => parent!.children!.length === 1;
      return [handler, group, event].find((node) => !isAlone(node)) ?? hooks!.parent;
    }
  }
  return undefined;
}

export function removeFromJson(original: string): string {
  let text = original;
  for (let node = firstOfOurs(text); node; node = firstOfOurs(text)) text = remove(text, node);
  return text;
}
